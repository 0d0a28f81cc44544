"""Things that do nothing because of where they are get a note, and right scenes get none."""

import os
import subprocess

import numpy as np
import pytest
from meshes import box, obj_text
from PIL import Image
from running import BIN, ROOT, flue, result, wait_for

FLAT = "[grid]\ncells = 16 16\n"
DEEP = "[grid]\ncells = 16 16 16\n"
FOLLOWING = "[grid]\ncells = 64 64\nfollow = on\n"
ROCK = "[obstacle rock]\ncenter = 0.5 0.5\nradius = 0.3\n"
SMOKE = "[emitter a]\ndensity = 1\n"
MESH = DEEP + "[obstacle a]\nfile = cube.obj\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    (folder / "cube.obj").write_text(obj_text(box(0.25, 0.75)))
    (folder / "room.obj").write_text(obj_text(box(0.1, 0.9) + box(0.2, 0.8)))
    (folder / "hall.obj").write_text(obj_text(box(-900, 900) + box(-800, 800)))
    (folder / "ground.obj").write_text(obj_text(box((-99, -1, -99), (99, 0.1, 99))))
    np.save(folder / "air.npy", np.ones((4, 4)))
    picture = np.full((160, 160), 255, np.uint8)
    Image.fromarray(picture).save(folder / "white.png")
    picture[20:140, 10] = 0
    Image.fromarray(picture).save(folder / "hair.png")
    return folder


def notes(text, folder, command=("run", "--frames=0", "--write=none")):
    (folder / "a.ini").write_text(text)
    lines = flue(*command, folder / "a.ini", "--threads=1").stderr.splitlines()
    return [line for line in lines if line.startswith("note: ")]


SPARKS = "[particles a]\nrate = 9\ncenter = 0.5 0.5\n"
OUTSIDE = "it is outside the grid"
BURIED = "it is inside [obstacle rock]"

MISTAKES = {
    FLAT + ROCK + "start = 1\nstop = 1": "it is never there",
    MESH + "center = 0.5 3 0.5": "whose y is 0 to 1 m; its own is 2.75 to 3.25 m",
    MESH + "path = 0: 2 0 0 | 1: 3 1 1 @ 90": OUTSIDE,
    MESH + "scale = 3\ncenter = 0.5 0.5 0.5": "it fills the whole grid",
    MESH + "up = z": "up says whether y or z is vertical",
    MESH + "scale = 0.001": "it is only 0.0005 m long",
    DEEP + "[obstacle a]\nfile = hall.obj": "no part of it comes within a cell",
    FLAT + "[obstacle a]\nshape = box\nsize = 0.1 5\nrotation = 90\ncenter = 0.5 1.2": OUTSIDE,
    FLAT + "[obstacle a]\ncenter = -0.4 -0.4\nradius = 0.45": OUTSIDE,
    FLAT + SMOKE + "center = 2 0\n[move]\ntarget = emitter a\nto = 3 1": OUTSIDE,
    FLAT + "[particles a]\nrate = 9\ncenter = 0.5 1.5": OUTSIDE,
    FLAT + "[stroke a]\ndensity = 1\nfrom = 0 2\nto = 9 2": OUTSIDE,
    FLAT + "[obstacle a]\nfile = hair.png\ncenter = 0.3 0.5": OUTSIDE,
    FLAT + "[obstacle a]\nfile = white.png": "it has no solid in it: the inside is what is dark",
    FLAT + "[obstacle a]\nfile = white.png\ninvert = on": "it fills the whole grid",
    FLAT + "[obstacle a]\nfile = air.npy": "none of its distances is negative",
    FLAT + SMOKE + "file = hair.png": "too thin to cover the centre of any cell",
    FLAT + ROCK + SMOKE + "center = 0.5 0.5": BURIED,
    FLAT
    + "[emitter log]\ncollide = on\ncenter = 0.5 0.5\nradius = 0.3\n"
    + SMOKE
    + "center = 0.5 0.5": "inside [emitter log]",
    FLAT + SMOKE + "center = 0.5 0.5\nthickness = 0.1": "does nothing without emit_from",
    FLAT + SPARKS + "trail_radius = 0.1": "they leave no trail",
    FLAT + SPARKS + "trail_density = 1\ntrail_taper = 1": "nothing without a lifetime",
    FLAT + SPARKS + "trail_fuel = 1": "its fuel will not burn",
    FLAT + ROCK + SMOKE + "center = 0.5 0.74": "it is mostly inside [obstacle rock]",
    FLAT + ROCK + SMOKE + "center = 0.5 0.5\nradius = 0.001": BURIED,
    FLAT + ROCK + "[particles a]\nrate = 9\ncenter = 0.5 0.5": BURIED,
    FLAT + ROCK + "[stroke a]\ndensity = 1\nfrom = 0.4 0.4\nto = 0.6 0.6": BURIED,
    MESH + SMOKE + "center = 0.5 0.5 0.5": "it is inside [obstacle a]",
    MESH + SMOKE + "file = cube.obj": "inside [obstacle a]",
    FLAT + "[detail]\nstrength = 2": "strength: it has no effect without a [detail] factor",
    FLAT + "[change]\ntime = 1\ndetail.seed = 2": "no effect without a [detail] factor",
    FLAT + "follow_margin = 8": "follow_margin: it has no effect without [grid] follow",
    FLAT + "follow = on": "the window will fill the box: follow_margin is",
    FOLLOWING + "[boundary]\nall = periodic": "the window will fill the box: it spans periodic",
    FOLLOWING + "[boundary]\nleft = inflow\nbottom = inflow\nright = open": "each side that is an",
    FOLLOWING + ROCK: "follow: the scene has no smoke, heat or fuel to follow",
    FLAT + "[detail]\nfactor = 2": "factor: the scene has no smoke",
    FOLLOWING + "[emitter a]\ntemperature = 0.5": "follow_threshold to well under 0.0005",
}

RIGHT = [
    FLAT + ROCK + "stop = 1\n" + SMOKE + "center = 0.5 0.5",
    FLAT + "[obstacle lid]\nradius = 9\nstart = 1",
    FLAT + "follow = off\nfollow_margin = 8\n[detail]\nfactor = 1\nstrength = 2",
    FOLLOWING + "[boundary]\nleft = periodic\nright = periodic\n" + SMOKE,
    FOLLOWING + "[boundary]\nleft = inflow\nleft_density = 1\nright = open",
    FOLLOWING + "[emitter a]\ntemperature = 0.5\ndensity_rate = 1\n[fluid]\nheat_buoyancy = 1",
    MESH + "center = 0.5 1.2 0.5",
    MESH + "path = 0: -2 0.5 0.5 | 1: 3 0.5 0.5",
    MESH + "center = 9 9 9\npath = 0: 0.5 0.5 0.5",
    DEEP + "[obstacle a]\nfile = ground.obj",
    DEEP + "[obstacle a]\nfile = room.obj\n" + SMOKE + "center = 0.5 0.5 0.5",
    FLAT + "[obstacle a]\nshape = box\nsize = 5 0.1\nrotation = 90\ncenter = 0.5 1.2",
    FLAT + "[obstacle a]\nshape = box\nsize = 5 0.1\nspin = 90\ncenter = 0.5 1.2",
    FLAT + "[obstacle floor]\nshape = box\nsize = 1 0.2\ncenter = 0.5 -0.1",
    FLAT + SMOKE + "center = 2 0\n[move]\ntime = 1\ntarget = emitter a\nto = 0.5 0.5",
    FLAT + "[particles a]\nrate = 9\nsource = flames\ncenter = 9 9",
    FLAT + "[stroke a]\ntime = 0\nto = 2 2\n[stroke b]\ntime = 0.1\nfrom = 2 2\nto = 3 3",
    FLAT + "[obstacle a]\nfile = hair.png",
    FLAT + SMOKE + "file = hair.png\ndensity_rate = 1",
    FLAT + ROCK + SMOKE + "center = 0.5 0.8",
    FLAT + ROCK + SMOKE + "center = 0.5 0.5\nradius = 0.33",
    FLAT + ROCK + SMOKE + "path = 0: 0.5 0.5 | 1: 0.5 0.9",
    FLAT + ROCK + "path = 0: 0.5 0.5 | 1: 2 0.5\n" + SMOKE + "center = 0.5 0.5",
    FLAT + ROCK + SMOKE + "center = 0.5 0.5\n[move]\ntime = 1\ntarget = obstacle rock\nto = 0 0",
    FLAT + ROCK + "[stroke a]\nbrush = erase\nfrom = 0.4 0.4\nto = 0.6 0.6",
]


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_of_place_gets_a_note(text, folder):
    assert MISTAKES[text] in "\n".join(notes(text, folder))


@pytest.mark.parametrize("text", RIGHT)
def test_a_right_scene_gets_none(text, folder):
    assert notes(text, folder) == []


def test_check_prints_the_notes_that_run_does(folder):
    text = FLAT + ROCK + SMOKE + "center = 0.5 0.5\n[obstacle b]\nfile = white.png"
    assert len(notes(text, folder)) == 2
    assert notes(text, folder, ["check"]) == notes(text, folder)


@pytest.mark.skipif(not (BIN / "flue-view").exists(), reason="this build has no viewer")
def test_the_viewer_prints_them_too(tmp_path):
    (tmp_path / "a.ini").write_text(FLAT + ROCK + SMOKE + "center = 0.5 0.5")
    command = [BIN / "flue-view", tmp_path / "a.ini", "--threads=1"]
    with (tmp_path / "log").open("w") as log:
        viewer = subprocess.Popen(
            command, stderr=log, env={**os.environ, "SDL_VIDEODRIVER": "dummy"}
        )
    try:
        wait_for(lambda: BURIED in (tmp_path / "log").read_text())
    finally:
        viewer.kill()
        viewer.wait()


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tools/builtin_scenes/*.ini")), ids=lambda p: p.stem
)
def test_a_built_in_scene_gets_none(path):
    assert (
        flue("run", path.stem, "--frames=0", "--write=none", "--threads=1").stderr.count("note: ")
        == 0
    )


def test_a_long_element_of_points_or_links_is_read_whole():
    def hash_with(gap):
        keys = (
            f"springs a.form=custom;springs a.points=0.5 0.5|0.25{gap}0.75;springs a.links=0{gap}1"
        )
        return result(os.devnull, "grid.cells=8 8;" + keys, "--frames=1")["state_hash"]

    assert hash_with(" " * 191) == hash_with(" " * 300) == hash_with(" ")
