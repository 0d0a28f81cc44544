"""Liquids, taps and drains in scene files, and what is said about them."""

import json

import numpy as np
import pytest
from running import flue, result, sets, simulate

GRID = "[grid]\ncells = 32 32\n"
POOL = "[liquid pool]\nshape = box\ncenter = 0.5 0.125\nsize = 1 0.25\n"
OIL = "[liquid oil]\nshape = box\ncenter = 0.25 0.25\nsize = 0.5 0.25\ndensity = 800\n"
BLOCK = "[obstacle block]\nshape = box\ncenter = 0.5 0.125\nsize = 0.25 0.5\n"
TAP = "[tap hose]\ncenter = 0.3 0.8\nradius = 0.06\nvelocity = 0 -2\n"
PER_SQUARE_METRE = 4 * 32 * 32  # particles


@pytest.fixture
def scene(tmp_path):
    def write(text):
        (tmp_path / "a.ini").write_text(GRID + text)
        return tmp_path / "a.ini"

    return write


def particles(run):
    return {liquid["name"]: liquid["particles"] for liquid in run["liquids"]}


def test_a_liquid_is_poured_round_an_obstacle_that_comes_later_in_the_file(scene):
    run = result(scene(POOL + BLOCK), "", "--frames=0")
    assert run["particles"] == 0.75 * 0.25 * PER_SQUARE_METRE
    assert run["liquids"][0]["volume"] == pytest.approx(0.75 * 0.25, rel=0.01)


def test_a_later_liquid_replaces_an_earlier_one(scene):
    run = result(scene(POOL + OIL), "", "--frames=0")
    areas = {"pool": 0.25 - 0.5 * 0.125, "oil": 0.5 * 0.25}
    assert particles(run) == {name: area * PER_SQUARE_METRE for name, area in areas.items()}
    for liquid in run["liquids"]:
        assert liquid["volume"] == pytest.approx(areas[liquid["name"]], rel=0.02)


def test_sections_with_equal_materials_are_one_liquid(scene):
    more = "[liquid drop]\ncenter = 0.5 0.7\ndensity = 1000\n"
    run = result(scene(POOL + TAP + more + OIL), "", "--frames=0")
    assert list(particles(run)) == ["pool", "oil"]


def test_a_liquid_comes_at_its_time_and_every_frame_has_its_files(scene):
    late = OIL + "time = 2e-6\nvelocity = 3 0\n"
    run = simulate("time.dt=1e-6", 4, every=1, scene=scene(POOL + late))
    assert run["liquid"].sum(axis=(1, 2)) / 32**2 == pytest.approx(
        [0.25, 0.25, 0.3125, 0.3125], rel=0.01
    )
    assert [(frame < 0).sum() for frame in run["surface1"]] == [0, 0, 16 * 8, 16 * 8]
    assert [(frame < 0).sum() for frame in run["surface0"]] == [256, 256, 192, 192]
    assert run["surface"][0, 6, 20] == pytest.approx(-1.5 / 32, rel=0.1)
    assert run["u"][3, 10, 4:12].mean() > 0.5


def test_a_liquid_takes_its_shape_from_a_file(scene, tmp_path):
    height = (np.arange(64)[:, None] + 0.5) / 64
    np.save(tmp_path / "level.npy", np.broadcast_to(height - 0.375, (64, 64)))
    run = result(scene("[liquid]\nfile = level.npy\n"), "", "--frames=0")
    assert run["particles"] == 0.375 * PER_SQUARE_METRE


def test_a_stroke_pours_water_or_the_liquid_of_its_number(scene):
    stroke = "[stroke]\nbrush = pour\nfrom = 0.2 0.7\nto = 0.8 0.7\nradius = 0.1\n"
    area = 0.6 * 0.2 + np.pi * 0.1**2
    alone = result(scene(stroke), "", "--frames=1")
    assert alone["particles"] == pytest.approx(area * PER_SQUARE_METRE, rel=0.03)
    run = result(scene(stroke + "liquid = 1\n" + POOL + OIL), "", "--frames=1")
    assert particles(run)["oil"] == 0.125 * PER_SQUARE_METRE + alone["particles"]


def test_taps_and_drains_can_be_moved(scene):
    moves = "[move a]\ntarget = tap hose\nto = 0.8 0.8\n[move b]\ntarget = drain hole\nto = 0.5 0\n"
    drain = "[drain hole]\ncenter = 0.5 2\nradius = 0.2\n"
    run = simulate("", 3, scene=scene(POOL + TAP + "start = 0.02\n" + drain + moves))
    stream, pool = run["liquid"][0, 20:], run["liquid"][0, :8]
    assert stream[:, 22:].sum() > 2 and stream[:, :20].sum() == 0
    assert pool[:3, 14:18].max() < 0.1 and pool[:3, :4].min() > 0.9


def test_a_run_resumes_across_a_new_liquid_and_a_change_of_method(scene, tmp_path):
    events = OIL + "time = 0.06\n[change]\ntime = 0.1\nliquids.method = sph\n"
    path, checkpoint = scene(POOL + TAP + events), tmp_path / "state"
    result(path, "", "--frames=2", f"--checkpoint={checkpoint}")
    resumed = result(path, "", "--frames=9", f"--resume={checkpoint}")
    assert resumed["state_hash"] == result(path, "", "--frames=9")["state_hash"]
    words = [f"--resume={checkpoint}", "--write=none", *sets("liquid oil.density=700")]
    assert "'density = 800'" in flue("run", path, *words, status=2).stderr


NINE_LIQUIDS = "".join(f"[tap t{n}]\ndensity = {1000 + n}\ncenter = 0.5 0.5\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POOL + "density = 0\n", "a.ini:7: [liquid pool] density: "),
        (POOL + "[liquids]\nmax_particles = 100\n", "[liquid pool]: the liquids would have more"),
        (NINE_LIQUIDS, "[tap t8]: a scene may have 8 different liquids"),
        (POOL + "time = 1\n[boundary]\nall = periodic\n", "[liquid pool]: liquids need sides"),
        (
            POOL + "[stroke s]\nbrush = pour\nliquid = 1\n",
            "[stroke s] liquid: the scene has only 1",
        ),
        (TAP + "start = 2\nstop = 1\n", "[tap hose] stop: stop comes before start"),
        (POOL + "method = sph\n", "it belongs in [liquids]"),
        (POOL + "[move m]\ntarget = liquid pool\n", "a force, a tap or a drain"),
    ],
)
def test_a_wrong_liquid_is_named_and_an_earlier_bake_is_kept(scene, tmp_path, text, message):
    (tmp_path / "liquid_0001.npy").write_text("earlier")
    words = [f"--out={tmp_path}", "--overwrite", "--write=npy"]
    assert message in flue("run", scene(text), *words, status=2).stderr
    assert (tmp_path / "liquid_0001.npy").read_text() == "earlier"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("[liquid far]\ncenter = 3 0.5\n", "[liquid far] center: it is outside the grid"),
        (BLOCK + "[liquid in]\ncenter = 0.5 0.2\n", "[liquid in]: it is wholly inside obstacles"),
        (BLOCK + "[tap in]\ncenter = 0.5 0.2\n", "[tap in]: it is inside [obstacle block]"),
        (
            POOL.replace("1 0.25", "1 0.01"),
            "[liquid pool] center: its part in the grid is too thin",
        ),
        (POOL + "[boundary]\nall = open\n", "[liquid pool]: it will drain through the open bottom"),
        (POOL + "[boundary]\nright = open\n", "through the open right"),
        (POOL + "[liquids]\nconfinement = 2\n", "[liquids] confinement: it has no effect"),
        (POOL + "elasticity = 9\n[liquids]\nmethod = sph\n", "[liquid pool] elasticity: it has no"),
        (POOL + "relaxation = 2\n", "[liquid pool] relaxation: it has no effect"),
        (POOL + "[fluid]\nviscosity = 0.1\n", "[fluid] viscosity: this is the air's"),
        ("[drain d]\ncenter = 0.5 0.5\n", "[drain d]: the scene has no liquid"),
        ("[liquids]\nmethod = sph\n", "[liquids]: the scene has no liquid"),
    ],
)
def test_what_will_do_nothing_gets_one_note(scene, text, note):
    (line,) = flue("run", scene(text), "--frames=0", "--write=none").stderr.split("note: ")[1:]
    assert note in line


def test_a_sound_scene_gets_no_note(scene):
    change = "[change]\ntime = 1\nliquids.method = sph\n[liquids]\nconfinement = 2\n"
    text = POOL + OIL + BLOCK + TAP + change + "[boundary]\ntop = open\n"
    assert "note" not in flue("run", scene(text), "--frames=1", "--write=none").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POOL + "[liquids]\nmax_particles = 1100\n", "max_particles"),
        (POOL.replace("1 0.25", "1 2"), "is full"),
    ],
)
def test_a_tap_that_is_held_back_is_named_once_and_the_run_goes_on(scene, tmp_path, text, cause):
    words = ["--frames=20", "--write=npy", "--every=20", f"--out={tmp_path}", "--json"]
    done = flue("run", scene(text + TAP), *words)
    (warning,) = [line for line in done.stderr.splitlines() if "[tap hose]" in line]
    assert cause in warning
    assert any(warning.endswith(text) for text in json.loads(done.stdout)["warnings"])
    assert (tmp_path / "liquid_0020.npy").exists()


def test_a_later_liquid_with_too_many_particles_is_left_out_with_a_warning(scene):
    path = scene(POOL + OIL + "time = 0.02\n[liquids]\nmax_particles = 1100\n")
    run = result(path, "", "--frames=4")
    assert particles(run) == {"pool": 1024, "oil": 0}
    assert "[liquid oil]: liquid is held back" in run["warnings"][0]
    assert "[liquid oil]: it may be left out" in flue("check", path).stderr


def test_any_name_of_a_liquid_stays_text_in_the_results(scene):
    name = '"é\\ ' + "é" * 60
    run = result(scene(POOL.replace("pool", name)), "", "--frames=0")
    assert list(particles(run)) == [name]
