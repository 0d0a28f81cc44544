"""`flue check` predicts the peak resident memory of a run."""

import json
import re

import pytest
from running import flue, peak_of_run, sets

FIRE = """
[grid]
cells = 80 80 80
[time]
frames = 3
[boundary]
all = open
[combustion]
burn_rate = 8
[emitter fire]
center = 0.5 0.15 0.5
fuel = 1
temperature = 600
"""
SMALL = "[grid]\ncells = 32 32\n[time]\nframes = 30\n[emitter puff]\ndensity = 1\n"
PEBBLE = "[obstacle pebble]\ncenter = 0.3 0.5 0.3\nradius = 0.01\n"
FAN = "[obstacle fan]\nshape = box\nsize = 0.6 0.05 0.1\nspin = 100 200 300\n"
COLOR = "[stroke red]\ndensity = 1\ncolor = 1 0 0\ntime = {}\n"
WALL = "[stroke wall]\nbrush = wall\nfrom = 0.1 0.1 0.1\nto = 0.9 0.9 0.9\ntime = 0.02\n"
DROPS = "[particles rain]\nkind = drops\ncapacity = 200000\nrate = 1e6\ngravity = 0\n"

SCENES = {
    "small": SMALL,
    "fire": FIRE,
    "detail": FIRE.replace("80 80 80", "32 32 32") + "[detail]\nfactor = 3\n",
    "pebble": FIRE + PEBBLE,
    "fan": FIRE + FAN,
    "late colour and wall": FIRE + COLOR.format(0.02) + WALL,
    "colour after the last frame": FIRE + COLOR.format(100),
    "particles": SMALL + DROPS,
    "particles with a history": SMALL + DROPS + "[bodies]\nintegrator = abm4\n",
}


def predicted(*words):
    return json.loads(flue("check", "--json", *words).stdout)


@pytest.mark.parametrize("name", SCENES)
def test_check_gives_the_peak_of_a_run(name, tmp_path):
    scene = tmp_path / "scene.ini"
    scene.write_text(SCENES[name])
    frames = ["--frames=3000"] if name == "small" else []  # so that it lasts long enough to watch
    peak = peak_of_run(scene, "--write=none", *frames)
    assert predicted(scene)["bytes"] == pytest.approx(peak, rel=0.1)


@pytest.mark.parametrize("scene", ["campfire", "campfire3d"])
def test_check_gives_the_peak_with_pictures(scene, tmp_path):
    keys = sets("time.frames=6")
    peak = peak_of_run(scene, *keys, f"--out={tmp_path}")
    assert predicted(scene, *keys)["bytes_with_png"] == pytest.approx(peak, rel=0.2)


def test_the_summary_gives_the_same_peaks_in_megabytes():
    found = re.search(r"([\d.]+) MB, or about (\d+) MB with", flue("check", "campfire3d").stdout)
    wanted = predicted("campfire3d")
    assert 1e6 * float(found[1]) == pytest.approx(wanted["bytes"], rel=0.05)
    assert 1e6 * float(found[2]) == pytest.approx(wanted["bytes_with_png"], rel=0.05)


def test_a_window_starts_small_and_may_grow_to_the_memory_of_a_fixed_grid(tmp_path):
    (tmp_path / "scene.ini").write_text(FIRE)
    words = [tmp_path / "scene.ini", *sets("grid.cells=96 96 96;render.width=16;render.height=16")]
    fixed, following = predicted(*words), predicted(*words, "--set=grid.follow=on")
    assert following["cells"] == fixed["cells"]
    assert following["bytes"] < fixed["bytes"] / 2
    assert following["bytes_with_full_window"] == pytest.approx(fixed["bytes"], rel=0.2)


def test_check_counts_the_copy_that_slow_motion_needs(tmp_path):
    (tmp_path / "scene.ini").write_text(FIRE)
    words = [tmp_path / "scene.ini", *sets("time.speed=0.4;render.width=16;render.height=16")]
    peak = peak_of_run(*words, f"--out={tmp_path}")
    assert predicted(*words)["bytes_with_png"] == pytest.approx(peak, rel=0.15)
