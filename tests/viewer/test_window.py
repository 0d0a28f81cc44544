"""A real mouse and keyboard, through a real window under Xvfb.

The mouse goes to pixels (x, y) from the top left, and the screen is indexed [y, x, channel].
"""

import contextlib
import os
import re
import subprocess
import time

import numpy as np
import pytest
from PIL import ImageGrab
from running import BIN, centers, cpu_ticks, result, simulate, virtual_display, wait_for

LEFT_BUTTON, MIDDLE_BUTTON, RIGHT_BUTTON, WHEEL_UP = 1, 2, 3, 4
RED, GREEN, BLUE = 0, 1, 2


@pytest.fixture(scope="module")
def display():
    yield from virtual_display()


class Viewer:
    """The window of a running flue-view."""

    def __init__(self, display, process):
        self.display = display
        self.process = process
        self.quit_key = "q"
        found = self.xdotool("search", "--sync", "--onlyvisible", "--name", "Flue - ")
        self.window = found.split()[0]
        self.resize(640, 480)

    def xdotool(self, *words):
        return subprocess.check_output(
            ["xdotool", *map(str, words)],
            env={**os.environ, "DISPLAY": self.display},
            text=True,
            timeout=30,
        )

    def press(self, *keys, then_wait=0):
        self.xdotool("key", *keys, "sleep", then_wait)

    def resize(self, width, height):
        self.size = width, height
        words = ["windowmove", self.window, 0, 0]
        words += ["windowsize", self.window, width, height]
        words += ["windowfocus", self.window]
        self.xdotool(*words, "mousemove", 5, 60)
        middle_of_toolbar = np.s_[height - 15, width // 2 - 30 : width // 2 + 30]
        wait_for(lambda: self.screen()[middle_of_toolbar].max() > 150)

    def drag(self, start, *points, button=LEFT_BUTTON):
        """Presses at `start` and lets go at the last point. With no points it is a click."""
        words = ["mousemove", *start, "sleep", 0.05, "mousedown", button]
        for point in points:
            words += ["mousemove", *point, "sleep", 0.05]
        self.xdotool(*words, "mouseup", button)

    def screen(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size), xdisplay=self.display), int)


@contextlib.contextmanager
def viewing(display, folder, *words):
    """Runs flue-view in `folder`, recording to made.ini, and checks that it quits cleanly."""
    with subprocess.Popen(
        [BIN / "flue-view", *words, "--record=made.ini"],
        cwd=folder,
        env={**os.environ, "DISPLAY": display},
    ) as process:
        try:
            viewer = Viewer(display, process)
            yield viewer
            assert process.poll() is None, "the viewer left before it was told to"
            viewer.press(viewer.quit_key)
            assert process.wait(30) == 0
        finally:
            process.kill()


def assert_replays_exactly(recording):
    replay = result(recording)
    assert replay["frames"] > 0
    assert replay["state_hash"] == re.search(r"hash (\w+)", recording.read_text())[1]


def test_smoke_lands_where_the_mouse_went_at_any_window_size(display, tmp_path):
    (tmp_path / "empty.ini").write_text("[grid]\ncells = 96 96\n[fluid]\nvelocity_decay = 1000\n")
    with viewing(display, tmp_path, "empty.ini") as viewer:
        viewer.drag((176, 120), (464, 120))  # smoke in one jump, from 0.2 to 0.8 at 0.75 m up
        wait_for(lambda: viewer.screen()[120, 180:460].min() > 90)
        assert viewer.screen()[200:400].max() < 40
        viewer.resize(800, 800)
        viewer.drag((160, 600), (400, 600), button=RIGHT_BUTTON)  # fire, from 0.2 to 0.5 at 0.25
        wait_for(lambda: viewer.screen()[600, 170:390, RED].min() > 150)
        wait_for(lambda: viewer.screen()[200, 170:630].min() > 90)
    recording = tmp_path / "made.ini"
    assert_replays_exactly(recording)

    run = simulate("grid.cells=192 192", result(recording)["frames"], scene=recording)
    x, y = centers(192, 192)
    is_smoky = run["density"][0] > 0.5
    is_hot = run["temperature"][0] > 800
    assert (x[is_smoky].mean(), y[is_smoky].mean()) == pytest.approx((0.5, 0.75), abs=0.02)
    assert (x[is_hot].mean(), y[is_hot].mean()) == pytest.approx((0.35, 0.25), abs=0.02)


def test_a_recording_far_from_the_origin_is_in_the_world_and_replays(display, tmp_path):
    (tmp_path / "far.ini").write_text("[grid]\ncells = 32 32\norigin = 10000.1 -250.3\n")
    with viewing(display, tmp_path, "far.ini", "--threads=1") as viewer:
        viewer.drag((176, 120), (300, 120))
        wait_for(lambda: viewer.screen()[120, 200:280].min() > 50)
        viewer.press(9)
        for x in 160, 300, 440:  # a blob, a jelly and a rope
            viewer.drag((x, 60))
    text = (tmp_path / "made.ini").read_text()
    assert "from = 10000.3" in text and "pin = start" in text
    assert_replays_exactly(tmp_path / "made.ini")


def test_a_window_is_outlined_and_grows_to_hold_fine_smoke_painted_outside_it(display, tmp_path):
    scene = "[grid]\ncells = 64 64\nfollow = on\nfollow_margin = 4\n[detail]\nfactor = 2\n"
    (tmp_path / "empty.ini").write_text(scene + "[fluid]\nvelocity_decay = 1000\n")

    def is_outlined_round_the_stroke():
        row = viewer.screen()[140]
        columns = np.flatnonzero(row[:, BLUE] > row[:, RED] + 25)
        return len(columns) == 2 and 200 < columns[0] < 380 and 420 < columns[1] < 559

    with viewing(display, tmp_path, "empty.ini", "--threads=1") as viewer:
        assert not is_outlined_round_the_stroke()
        viewer.drag((380, 140), (420, 140))
        viewer.xdotool("mousemove", 5, 400)
        wait_for(lambda: viewer.screen()[140, 385:415].min() > 90)
        wait_for(is_outlined_round_the_stroke)
    assert_replays_exactly(tmp_path / "made.ini")


def test_liquids_are_poured_stirred_and_switched_in_a_scene_that_had_none(display, tmp_path):
    paddle = "[obstacle paddle]\ncenter = 0.5 0.25\nradius = 0.08\n"
    (tmp_path / "empty.ini").write_text("[grid]\ncells = 24 24\n" + paddle)
    with viewing(display, tmp_path, "empty.ini", "--threads=1") as viewer:
        viewer.press(0)
        viewer.drag((150, 200), (200, 200), (250, 200))
        viewer.press("l", "m")
        viewer.drag((450, 200), (400, 200))
        for tool in 5, 7, 8:  # stir, erase, and drag the paddle
            viewer.press(tool)
            viewer.drag((320, 360), (260, 440))
    recording = tmp_path / "made.ini"
    for part in "liquids.method = sph", "liquid = 1", "brush = erase", "target = obstacle paddle":
        assert part in recording.read_text()
    assert_replays_exactly(recording)
    moves = np.array(re.findall(r"paddle\nto = (\S+) (\S+)", recording.read_text()), float)
    assert np.hypot(*np.diff([(0.5, 0.25), *moves], axis=0).T).max() < 1.001 * 9.81**0.5 / 60
    water, oil = result(recording)["liquids"]
    assert water["particles"] > 0 and oil["particles"] > 0


def test_a_click_on_waves_makes_a_ripple_there(display, tmp_path):
    (tmp_path / "pond.ini").write_text("[grid]\ncells = 48 48\n[waves]\ndepth = 0.1\n")
    with viewing(display, tmp_path, "pond.ini", "--threads=1") as viewer:
        viewer.press("space")
        viewer.drag((200, 120))  # at 0.25 0.75
    assert_replays_exactly(tmp_path / "made.ini")
    frames = result(tmp_path / "made.ini")["frames"]
    strength = simulate("", frames, scene=tmp_path / "made.ini")["height"][0] ** 2
    middle = [np.average(axis, weights=strength) for axis in centers(48, 48)]
    assert middle == pytest.approx([0.25, 0.75], abs=0.03)


def test_every_tool_and_switch_replays_exactly(display, tmp_path):
    with viewing(display, tmp_path, "springs", "--set=grid.cells=64 48") as viewer:
        for tool in range(2, 8):
            viewer.xdotool("key", tool, "click", WHEEL_UP)
            viewer.drag((60 * tool, 250), (60 * tool + 40, 220))
        viewer.press(8)
        viewer.drag((106, 154), (120, 100))  # the mast
        viewer.press(9, "space")
        viewer.drag((400, 120))
        viewer.drag((476, 120), (500, 200))  # the new blob's edge
        viewer.press(*"period space Up j a b i t c v Tab".split(), then_wait=0.3)
        viewer.drag((60, 76), (150, 76))  # the second slider
        viewer.press("x", "h", "p", "s", then_wait=0.3)
    text = (tmp_path / "made.ini").read_text()
    for part in (
        "brush = wall",
        "target = obstacle mast",
        "form = blob",
        "[grab",
        "[stiffen",
        "solver.pressure",
        "fluid.confinement",
    ):
        assert part in text
    assert_replays_exactly(tmp_path / "made.ini")
    assert_replays_exactly(tmp_path / "recording-001.ini")
    assert (tmp_path / "flue-001.png").exists()


def test_every_advection_scheme_replays_exactly_and_split_has_no_backtrace(display, tmp_path):
    with viewing(display, tmp_path, "campfire", "--set=grid.cells=32 32") as viewer:
        viewer.press(*"space b period a period a b period a period".split(), then_wait=0.3)
    text = (tmp_path / "made.ini").read_text()
    assert re.findall(r"(?:advection|backtrace) = (.*)", text) == [
        "split",
        "semi-lagrangian",
        "maccormack",
        "rk4",
        "split",
    ]
    assert_replays_exactly(tmp_path / "made.ini")


def test_a_recording_of_a_version_1_scene_keeps_maccormack(display, tmp_path):
    words = ["campfire", "--set=grid.cells=32 32", "--set=scene.version=1"]
    with viewing(display, tmp_path, *words) as viewer:
        viewer.press("space", *["period"] * 4, then_wait=0.3)
    assert "advection = maccormack" in (tmp_path / "made.ini").read_text()
    assert_replays_exactly(tmp_path / "made.ini")


def test_painting_after_a_run_up_replays_exactly_at_any_speed(display, tmp_path):
    keys = ["--set=grid.cells=32 32", "--set=time.run_up=0.2", "--set=time.speed=0.3"]
    with viewing(display, tmp_path, "campfire", *keys) as viewer:
        viewer.drag((200, 250), (260, 220))
    text = (tmp_path / "made.ini").read_text()
    assert "run_up = 0.2" in text and "[stroke" in text
    assert_replays_exactly(tmp_path / "made.ini")


def test_the_camera_orbits_and_the_brush_faces_it(display, tmp_path):
    words = ["plume3d", "--set=grid.cells=16 16 16", "--set=camera.azimuth=0"]
    with viewing(display, tmp_path, *words) as viewer:
        viewer.drag((400, 240), (184, 240), button=MIDDLE_BUTTON)  # a quarter turn
        viewer.drag((420, 240))  # 100 pixels right of the middle
    painted_at = re.search(r"from = (.*)", (tmp_path / "made.ini").read_text())[1]
    x, _, z = map(float, painted_at.split())
    metres_per_pixel = 1.1 / 480
    assert x == pytest.approx(0.5, abs=0.01)
    assert z == pytest.approx(0.5 - 100 * metres_per_pixel, abs=0.01)


def test_a_saved_scene_reloads_and_an_error_shows(display, tmp_path):
    scene = tmp_path / "a.ini"
    scene.write_text("[grid]\ncells = 32 24\n")
    with viewing(display, tmp_path, "a.ini") as viewer:

        def shows_smoke():
            return viewer.screen()[240, 320].min() > 90

        def shows_red_banner():
            banner = viewer.screen()[420:445]
            return (banner[..., RED] > banner[..., GREEN] + 60).sum() > 1000

        assert not shows_smoke()
        scene.write_text("[grid]\ncells = 32 24\n[emitter a]\ncenter = 0.67 0.5\ndensity = 1\n")
        wait_for(shows_smoke)
        assert not shows_red_banner()
        scene.write_text("[grid]\ncels = 32 24\n")
        wait_for(shows_red_banner)
        assert shows_smoke()  # the last good scene is still there


TORCH = """[grid]
cells = 32 24
origin = 10 0
[emitter my.torch = "1"]
center = 10.8 0.5
density = 1
temperature = 0: 0 | 1: 500
"""


def panel_row(row, fraction):
    """The pixel that lies a fraction of the way along a row of the panel. Row 0 has the tabs."""
    return 17 + round(204 * fraction), 42 + 17 * row


def test_tunings_replay_survive_a_reset_and_are_saved_without_the_painting(display, tmp_path):
    (tmp_path / "a.ini").write_text(TORCH)
    with viewing(display, tmp_path, "a.ini", "--threads=1") as viewer:
        viewer.press("Tab", then_wait=0.2)
        viewer.drag(panel_row(2, 0.5))  # confinement, from 0 to 30
        viewer.press("e", then_wait=0.2)
        viewer.drag(panel_row(2, 0.8))  # the torch's density, from 0 to 5
        viewer.drag(panel_row(5, 0.5))  # its radius, from 0 to a quarter of the grid
        viewer.drag((500, 100))
        viewer.press("s", "r", "w", then_wait=0.2)
        viewer.drag(panel_row(3, 0.4))  # its keyframed temperature, which starts it again
        viewer.press("w", "d", "w")
    recording = tmp_path / "recording-001.ini"
    assert "[adjust" in recording.read_text()
    assert_replays_exactly(recording)

    def saved(number):
        return (tmp_path / f"scene-00{number}.ini").read_text()

    tuned = dict(re.findall(r"(?m)^(\w+) = (.*)", saved(1)))
    assert list(tuned) == "cells origin center density temperature radius confinement".split()
    assert tuned["temperature"] == "0: 0 | 1: 500"
    numbers = [float(tuned[key]) for key in ("confinement", "density", "radius")]
    assert numbers == pytest.approx([15, 4, 0.125], rel=0.02)
    run = simulate("", 1, scene=tmp_path / "scene-002.ini")
    assert run["density"].max() == pytest.approx(4, rel=0.02)
    assert run["temperature"].max() == pytest.approx(1000, rel=0.02)
    assert saved(3).split("\n", 1)[1].split() == TORCH.split()


def test_a_physical_fire_is_painted_and_tuned_by_its_own_keys_and_replays(display, tmp_path):
    burner = "[combustion]\nmodel = physical\n[emitter b]\ncenter = 0.5 0\npower = 1\nstop = 0.01\n"
    (tmp_path / "a.ini").write_text("[grid]\ncells = 16 12\n[boundary]\ntop = open\n" + burner)
    with viewing(display, tmp_path, "a.ini", "--threads=1") as viewer:
        viewer.press("Tab", "3", then_wait=0.2)
        viewer.drag(panel_row(1, 0.5))  # the fuel after propane
        viewer.drag((500, 300))
        viewer.press("e", then_wait=0.2)
        viewer.drag(panel_row(2, 0.5))  # its power, from 0 to 100
        viewer.press("w")
    tuned = dict(re.findall(r"(?m)^(\w+) = (.*)", (tmp_path / "scene-001.ini").read_text()))
    assert tuned["fuel"] == "heptane" and float(tuned["power"]) == pytest.approx(50, rel=0.02)
    assert_replays_exactly(tmp_path / "made.ini")
    assert result(tmp_path / "made.ini")["heat_released"] > 1  # kJ; the emitter gave 0.01


def test_a_force_steps_past_a_curve_and_a_refused_value_is_not_kept(display, tmp_path):
    force = "[force f]\nkind = repel\nstrength = -1\n"
    (tmp_path / "a.ini").write_text("[grid]\ncells = 16 12\n" + force)
    with viewing(display, tmp_path, "a.ini", "--threads=1") as viewer:
        viewer.press("space", "e", then_wait=0.2)
        viewer.drag(panel_row(2, 0.5))  # to a drag, which cannot be negative
        viewer.press("w")
        viewer.drag(panel_row(3, 0.75))  # its strength
        viewer.drag(panel_row(2, 0.5))
        viewer.press("w")
    assert force in (tmp_path / "scene-001.ini").read_text()
    assert "kind = drag" in (tmp_path / "scene-002.ini").read_text()


def test_pouring_before_a_liquid_with_keyframes_replays_exactly(display, tmp_path):
    late = "[liquid late]\ntime = 0.05\ncenter = 1 0.6\ndensity = 0: 500 | 1: 900\n"
    (tmp_path / "a.ini").write_text("[grid]\ncells = 16 12\n" + late)
    with viewing(display, tmp_path, "a.ini", "--threads=1") as viewer:
        viewer.press("space", "r", "l")
        viewer.drag((200, 200))
        viewer.press(*["period"] * 5, *"llll")  # round to the scene's own
        viewer.drag((350, 200))
    assert_replays_exactly(tmp_path / "made.ini")
    water, late = result(tmp_path / "made.ini")["liquids"]
    assert late["name"] == "late" and late["particles"] > water["particles"] > 0


def test_an_edit_of_the_file_replaces_only_that_key_s_tuning(display, tmp_path):
    scene = tmp_path / "a.ini"
    scene.write_text(TORCH)
    with viewing(display, tmp_path, "a.ini", "--threads=1") as viewer:
        viewer.press("Tab", then_wait=0.2)
        viewer.drag(panel_row(2, 0.5))
        viewer.drag(panel_row(3, 0.5))  # cooling
        scene.write_text(TORCH + "[fluid]\ncooling = 9\n[render]\nbackground_top = 1\n")
        wait_for(lambda: viewer.screen()[40, 400].min() > 150)
    keys = dict(re.findall(r"(?m)^(\w+) = (.*)", (tmp_path / "made.ini").read_text()))
    assert (float(keys["confinement"]), keys["cooling"]) == (pytest.approx(15, abs=0.2), "9")


def test_guides_outline_emitters_and_forces_where_they_are(display, tmp_path):
    forces = "[force up]\ncenter = 10.3 0.5\nshape = box\nsize = 0.2 0.4\nstrength = 0\n"
    (tmp_path / "a.ini").write_text(TORCH.replace("density = 1", "radius = 0.2") + forces)

    def edges(channel):
        row = viewer.screen()[240]
        return np.flatnonzero((row.argmax(axis=1) == channel) & (np.ptp(row, axis=1) > 25))

    words = ["a.ini", "--set=render.flame=0"]
    with viewing(display, tmp_path, *words) as viewer:
        assert len(edges(RED)) == len(edges(GREEN)) == 0
        viewer.press("g")
        wait_for(lambda: len(edges(RED)) > 0)
        assert edges(RED)[[0, -1]] / 480 == pytest.approx([0.6, 1], abs=0.01)
        assert edges(GREEN)[[0, -1]] / 480 == pytest.approx([0.2, 0.4], abs=0.01)


def test_a_held_key_saves_once_but_steps_again_and_again(display, tmp_path):
    hold = 1  # s; the server starts to repeat after 0.66
    with viewing(display, tmp_path, "plume2d", "--set=grid.cells=16 16") as viewer:
        viewer.press("space")
        viewer.xdotool("keydown", "s", "sleep", hold, "keyup", "s")
        viewer.xdotool("keydown", "period", "sleep", hold, "keyup", "period")
    assert [path.name for path in tmp_path.glob("recording*")] == ["recording-001.ini"]
    stepped = (
        result(tmp_path / "made.ini")["frames"] - result(tmp_path / "recording-001.ini")["frames"]
    )
    assert stepped > 2


# X's numbers for keys, by what a US keyboard has printed on them.
US_KEYS = {"6": 15, "q": 24, "a": 38, "s": 39, ";": 47}


@pytest.mark.parametrize(
    "layout, advection_key, save_key",
    [("ru", "a", "s"), ("fr", "q", "s"), ("us(dvorak)", "a", ";")],
)
def test_keys_go_by_their_latin_letters_or_else_by_their_place(
    layout, advection_key, save_key, display, tmp_path
):
    def set_layout(name):
        subprocess.run(["setxkbmap", "-display", display, name], check=True)

    set_layout(layout)
    try:
        with viewing(display, tmp_path, "campfire", "--set=grid.cells=16 16") as viewer:
            viewer.press(US_KEYS["6"], US_KEYS[advection_key])  # the wall tool, and the next scheme
            viewer.drag((320, 240))
            viewer.press(US_KEYS[save_key])
            wait_for((tmp_path / "recording-001.ini").exists)
            viewer.quit_key = "Escape"
    finally:
        set_layout("us")
    text = (tmp_path / "made.ini").read_text()
    assert "brush = wall" in text
    assert "advection = semi-lagrangian" in text


def test_a_paused_viewer_sleeps(display, tmp_path):
    with viewing(display, tmp_path) as viewer:

        def is_idle():
            before = cpu_ticks(viewer.process.pid)
            time.sleep(0.5)
            return cpu_ticks(viewer.process.pid) - before <= 1

        wait_for(lambda: not is_idle())
        viewer.press("space")
        wait_for(is_idle)


def test_with_no_display_the_viewer_says_so():
    done = subprocess.run([BIN / "flue-view"], env={}, capture_output=True, text=True, timeout=30)
    assert done.returncode == 1
    assert "no display" in done.stderr
