"""Ramps and a flame's cover, from the scene's text to pictures, flipbooks and Blender's files."""

import json

import numpy as np
import pytest
from PIL import Image
from running import flue, sets
from small_scenes import needs_vdb

# A ball of air is held hot, and nothing moves.
BALL = """
[fluid]
heat_buoyancy = 0
[emitter hot]
center = 0.5 0.5 0.5
radius = 0.25
temperature = 1400
[render]
width = 32
height = 32
background = 0
background_top = 0
[flipbook]
columns = 1
rows = 1
tile_width = 32
tile_height = 32
margin = 0
"""
GRIDS = ["grid.cells=16 16", "grid.cells=12 12 12"]
GREEN = "render.flame_color_ramp=0.1 1 0.1"
SKY = "render.background=0.3 0.5 0.9;render.background_top=0.3 0.5 0.9"


def run(folder, keys, *words, more="", status=0):
    (folder / "a.ini").write_text(BALL + more)
    words = ["--frames=1", "--threads=1", "--overwrite", f"--out={folder}/out", *words]
    return flue("run", folder / "a.ini", *sets(keys), *words, status=status)


def read(folder, name="frame_0001.png"):
    return np.asarray(Image.open(folder / "out" / name), int)


def draw(folder, keys):
    run(folder, keys)
    return read(folder)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_flame_covers_daylight_and_is_no_darker_over_black(grid, tmp_path):
    over_black = draw(tmp_path, grid)
    red, green, blue = over_black[16, 16]
    assert red > 200 and red > green + 40 and green > blue + 60
    assert draw(tmp_path, f"{grid};{SKY}")[16, 16, 2] < 64  # a twentieth of the sky's blue
    clear = f"{grid};render.flame_opacity=0"
    assert np.abs(draw(tmp_path, clear) - over_black).max() <= 1
    assert draw(tmp_path, f"{clear};{SKY}")[16, 16, 2] > 240


def test_a_faint_flame_draws_no_dark_outline_on_bright_smoke(tmp_path):
    keys = f"{GRIDS[0]};emitter fog.center=0.5 0.5;emitter fog.radius=2;emitter fog.density=9"
    keys += ";render.ambient=4;render.firelight=0;render.glow=0;render.flame_opacity=1000"
    keys += ";emitter hot.temperature=600"
    without = draw(tmp_path, f"{keys};render.flame=0")
    with_flame = draw(tmp_path, keys)
    assert (with_flame - without)[..., 0].min() >= -1
    assert draw(tmp_path, f"{keys};render.smoke_color=0")[16, 16, 0] > 5  # there is a flame


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("color, channel", [("0 1 0", 1), ("0 0 1", 2)])
def test_one_key_colors_a_flame_its_glow_and_its_light(grid, color, channel, tmp_path):
    dark = "render.light_color=0;render.ambient=0;render.ground=0.5;render.flame=6"
    picture = draw(tmp_path, f"{grid};{dark};render.flame_color_ramp={color}")
    assert picture[16, 16, channel] > 200
    assert picture[28, 16, channel] > 10  # under the flame
    assert np.delete(picture, channel, axis=2).max() <= 1


@pytest.mark.parametrize("keys", ["", "detail.factor=2;grid.follow=on"])
def test_a_blue_flame_reaches_every_sheet(keys, tmp_path):
    keys += f";{GRIDS[1]};flipbook.emission=on;flipbook.six_way=on;flipbook.motion=on"
    keys += ";emitter hot.velocity=0.5 0 0;render.flame_color_ramp=500: 0 0 0.5 | 900: 0 0 1"
    run(tmp_path, keys, "--write=flipbook")
    assert read(tmp_path, "flipbook_emission.png")[16, 16].tolist()[:2] == [0, 0]
    assert read(tmp_path, "flipbook_emission.png")[16, 16, 2] > 200
    for name in ("flipbook.png", "flipbook_light_1.png", "flipbook_light_2.png"):
        assert read(tmp_path, name)[16, 16, 3] > 150
    assert read(tmp_path, "flipbook_motion.png")[16, 16, 0] > 160
    book = json.loads((tmp_path / "out/flipbook.json").read_text())
    assert book["emission_color"] == [0, 0, 1]
    assert book["flame_color_ramp"] == [[500, 0, 0, 0.5], [900, 0, 0, 1]]


def test_the_longest_ramp_can_change_during_a_resumed_run(tmp_path):
    stops = [f"{100 * k}.123456: 1.23456789e-05 1.23456789e-05 0.987654321" for k in range(16)]
    more = f"[change blue]\ntime = 0.01\nrender.flame_color_ramp = {' | '.join(stops)}\n"
    saved = tmp_path / "a.flue"
    run(tmp_path, f"{GRIDS[0]};{GREEN}", f"--checkpoint={saved}", more=more)
    assert read(tmp_path)[16, 16].argmax() == 1
    run(tmp_path, GRIDS[0], f"--resume={saved}", "--frames=3", more=more)
    assert read(tmp_path, "frame_0003.png")[16, 16].argmax() == 2


@needs_vdb
def test_blender_gets_one_script_and_the_look_in_metres(tmp_path):
    keys = "grid.height=2;render.reaction=3;render.blue=2;render.smoke_opacity_ramp=0:0|0.5:1"
    run(tmp_path, f"{GRIDS[1]};{keys};camera.azimuth=90;camera.elevation=0", "--write=vdb")
    bake = json.loads((tmp_path / "out/smoke.json").read_text())
    assert (bake["reaction"], bake["blue"]) == pytest.approx((6, 4))
    assert bake["smoke_opacity_ramp"] == [[0, 0], [0.5, 1]]
    assert bake["camera_target"] == pytest.approx([1, -1, 1])
    assert bake["camera_back"] == pytest.approx([1, 0, 0], abs=1e-6)
    script = (tmp_path / "out/open_in_blender.py").read_text()
    compile(script, "open_in_blender.py", "exec")
    assert "def set_stage" in script and "from blender_" not in script


@pytest.mark.parametrize(
    "value, message",
    [
        ("color_ramp=500: 1 0 0 | 400: 0 1 0", "stop 2: positions must increase"),
        ("color_ramp=500: 1 0 0 | 0 1 0", "stop 2: expected POSITION: RED GREEN BLUE"),
        ("color_ramp=500: 1 0 0 900: 0 1 0", "with | between stops"),
        ("color_ramp=500: 1 0", "one number or three"),
        ("color_ramp=hot: 1 0 0", "stop 1: its position"),
        ("opacity_ramp=500: 2", "stop 1: its factor"),
        ("opacity_ramp=" + "|".join(f"{k}:1" for k in range(17)), "at most 16 stops"),
    ],
)
def test_a_wrong_ramp_is_refused_with_its_stop(value, message, tmp_path):
    assert message in run(tmp_path, f"{GRIDS[0]};render.flame_{value}", status=2).stderr


def test_a_flame_ramp_from_0_to_1_gets_a_note(tmp_path):
    note = "no flame is that cool"
    assert note in run(tmp_path, f"{GRIDS[0]};render.flame_color_ramp=0: 1 0 0 | 1: 0 1 0").stderr
    assert note not in run(tmp_path, f"{GRIDS[0]};{GREEN}").stderr
