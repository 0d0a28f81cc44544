"""A real mouse and keyboard, through a real window under Xvfb."""

import contextlib
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab
from running import BIN, centers, result, simulate


@pytest.fixture(scope="module")
def display():
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x900x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Viewer:
    def __init__(self, display, process):
        self.display, self.process = display, process
        self.window = self.do("search", "--sync", "--onlyvisible", "--name", "Flue - ").split()[0]
        self.resize(640, 480)

    def do(self, *words):
        return subprocess.check_output(
            ["xdotool", *map(str, words)],
            env={**os.environ, "DISPLAY": self.display},
            text=True,
            timeout=30,
        )

    def resize(self, width, height):
        self.size = width, height
        self.do(
            "windowmove",
            self.window,
            0,
            0,
            "windowsize",
            self.window,
            width,
            height,
            "windowfocus",
            self.window,
            "mousemove",
            5,
            60,
        )
        wait_for(
            lambda: self.screen()[height - 15, width // 2 - 30 : width // 2 + 30].max() > 150
        )  # the toolbar

    def drag(self, *points, button=1):
        moves = [word for point in points for word in ("mousemove", *point, "sleep", 0.05)]
        self.do(*moves[:5], "mousedown", button, *moves[5:], "mouseup", button)

    def screen(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size), xdisplay=self.display), int)


@contextlib.contextmanager
def viewing(display, folder, *words):
    with subprocess.Popen(
        [BIN / "flue-view", *words, "--record=made.ini"],
        cwd=folder,
        env={**os.environ, "DISPLAY": display},
    ) as process:
        try:
            viewer = Viewer(display, process)
            yield viewer
            viewer.do("key", "q")
            assert process.wait(30) == 0
        finally:
            process.kill()


def replays_exactly(path):
    return result(path)["state_hash"] == re.search(r"hash (\w+)", path.read_text())[1]


def test_smoke_lands_where_the_mouse_went_at_any_window_size(display, tmp_path):
    (tmp_path / "empty.ini").write_text("[grid]\ncells = 96 96\n[fluid]\nvelocity_decay = 1000\n")
    with viewing(display, tmp_path, "empty.ini") as viewer:
        viewer.drag((176, 120), (464, 120))  # one jump, from 0.2 to 0.8 at a height of 0.75
        wait_for(lambda: viewer.screen()[120, 180:460].min() > 90)
        assert viewer.screen()[200:400].max() < 40
        viewer.resize(800, 800)
        viewer.drag((160, 600), (400, 600), button=3)
        wait_for(
            lambda: (
                viewer.screen()[600, 170:390, 0].min() > 150
                and viewer.screen()[200, 170:630].min() > 90
            )
        )
    made = tmp_path / "made.ini"
    assert replays_exactly(made)
    run, (x, y) = (
        simulate("grid.cells=192 192", result(made)["frames"], scene=made),
        centers(192, 192),
    )
    smoke, heat = run["density"][0] > 0.5, run["temperature"][0] > 800
    assert [x[smoke].mean(), y[smoke].mean(), x[heat].mean(), y[heat].mean()] == pytest.approx(
        [0.5, 0.75, 0.35, 0.25], abs=0.02
    )


def test_every_tool_and_switch_replays_exactly(display, tmp_path):
    with viewing(display, tmp_path, "springs", "--set=grid.cells=64 48") as viewer:
        for tool in range(2, 8):
            viewer.do("key", tool, "click", 4)
            viewer.drag((60 * tool, 250), (60 * tool + 40, 220))
        viewer.do("key", 8)
        viewer.drag((106, 154), (120, 100))  # the mast
        viewer.do("key", 9, "space")
        viewer.drag((400, 120))
        viewer.drag((476, 120), (500, 200))  # the new blob's edge
        viewer.do(
            "key", "period", "space", "Up", "j", "a", "b", "i", "t", "c", "v", "Tab", "sleep", 0.3
        )
        viewer.drag((60, 76), (150, 76))  # the third slider
        viewer.do("key", "x", "h", "p", "s", "sleep", 0.3)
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
    assert replays_exactly(tmp_path / "made.ini") and replays_exactly(
        tmp_path / "recording-001.ini"
    )
    assert (tmp_path / "flue-001.png").exists()


def test_the_camera_orbits_and_the_brush_faces_it(display, tmp_path):
    with viewing(
        display, tmp_path, "plume3d", "--set=grid.cells=16 16 16", "--set=camera.azimuth=0"
    ) as viewer:
        viewer.drag((400, 240), (184, 240), button=2)  # a quarter turn
        viewer.drag((420, 240))
    x, _, z = map(float, re.search(r"from = (.*)", (tmp_path / "made.ini").read_text())[1].split())
    assert x == pytest.approx(0.5, abs=0.01) and z == pytest.approx(0.5 - 100 * 1.1 / 480, abs=0.01)


def test_a_saved_scene_reloads_and_an_error_shows(display, tmp_path):
    scene = tmp_path / "a.ini"
    scene.write_text("[grid]\ncells = 32 24\n")
    with viewing(display, tmp_path, "a.ini") as viewer:
        scene.write_text("[grid]\ncells = 32 24\n[emitter a]\ncenter = 0.67 0.5\ndensity = 1\n")
        wait_for(lambda: viewer.screen()[240, 320].min() > 90)
        scene.write_text("[grid]\ncels = 32 24\n")
        wait_for(
            lambda: (
                (viewer.screen()[420:445, :, 0] > viewer.screen()[420:445, :, 1] + 60).sum() > 1000
            )
        )
        assert viewer.screen()[240, 320].min() > 90


def test_a_paused_viewer_sleeps(display, tmp_path):
    with viewing(display, tmp_path) as viewer:
        viewer.do("key", "space")

        def is_idle():
            ticks = []
            for _ in range(2):
                time.sleep(0.5)
                ticks.append(
                    sum(
                        map(
                            int, Path(f"/proc/{viewer.process.pid}/stat").read_text().split()[13:15]
                        )
                    )
                )
            return ticks[1] - ticks[0] <= 1

        wait_for(is_idle)


def test_with_no_display_it_says_so():
    done = subprocess.run([BIN / "flue-view"], env={}, capture_output=True, text=True, timeout=30)
    assert done.returncode == 1 and "no display" in done.stderr
