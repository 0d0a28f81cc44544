"""Scene files, the arrays that they name, the command line, and the manuals of both."""

import json
import re
import resource

import numpy as np
import pytest
from PIL import Image
from running import ROOT, flue, result, sets, simulate

CLEAN = """[grid]
cells = 24 16
[fluid]
density_buoyancy = 1.5
[solver]
advection = semi-lagrangian
[emitter café one]
center = 0.5 0.25
density = 1
"""
# The same scene, as editors and people might write it.
SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": CLEAN.encode("utf-16-be"),
    "windows": CLEAN.encode("cp1252"),
    "upper": CLEAN.upper().encode(),
    "indented": CLEAN.replace("\n", "\n \t").encode(),
    "long": (";" + "x" * 5000 + "\n" + CLEAN.replace("= ", "=" + " " * 900)).encode(),
    "comments": CLEAN.replace("\n", " ; 2 notes # more\n").encode(),
    "quotes": re.sub("= (.*)", r'= "\1"', CLEAN).encode(),
    "separators": CLEAN.replace("24 16", "24x16")
    .replace("0.5 0.25", "(0.5, 0.25)")
    .rstrip()
    .encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_scene_as_people_save_it_gives_the_same_result(spelling, tmp_path):
    def run(text):
        path = tmp_path / "é %s.ini"
        path.write_bytes(text)
        return result(path, "", "--frames=3")

    clean = run(CLEAN.encode())
    assert clean["cfl"] > 0  # the smoke rises, so the keys were read
    assert run(SPELLINGS[spelling])["state_hash"] == clean["state_hash"]


# The lines after a valid [grid], and a pattern for the message that they get.
MISTAKES = {
    "[fluid]\nconfinment = 1": r"bad.ini:4: \[fluid\] confinment: .*did you mean 'confinement'",
    "[fluid]\nfps = 1": r"belongs in \[time\]",
    "detail = 4": r"did you mean \[detail\] factor",
    "[flud]": "bad.ini:3: .*did you mean 'fluid'",
    "[fluid]\nviscosity = 0,5": "bad.ini:4: .*decimal comma",
    "[emitter a]\ncenter = 0,5 0,2": "decimal comma",
    "[fluid]\nviscosity = -1": "viscosity: .*out of range",
    "[fluid]\ncooling = nan": "cooling: .*finite",
    "[fluid]\ncooling = %n%s": "'%n%s'",
    "[grid]\nCells = 9 9": "bad.ini:4: Cells is given twice.*line 2",
    "[time]\ndt = 1\nfps = 1": "not both",
    "[boundary]\nleft = periodic": "bad.ini:4: .*right must be too",
    "[obstacle a]\nsize = 1 1": "name the shape",
    "[obstacle a]\nposition = 1 1": "did you mean 'center'",
    "[emitter a]\ncolor = #ff0000": "a colour is numbers",
    "[springs a]": "needs `from` and `to`",
    "[springs a]\ncenter = 1 1": "bad.ini:4: .*name the form",
    "[balls a]\nmass = 0": "mass",
    "[springs a]\nstiffness = -1": "stiffness",
    "[springs a]\nform = custom\npoints = 0 0 | 1 1\nlinks = 0 2": "point 2, which is missing",
    "[scene]\nversion = 3\n[future]": "newer Flue",
    "[initial]\nu = gone.npy": "bad.ini:4: .*gone.npy: No such file",
    "words": "bad.ini:3: expected KEY = VALUE",
    "height ; = 2": "bad.ini:3: expected KEY = VALUE",
    "  # a = 1\n\t; b\n  cells: 9 9 ; c": "bad.ini:5: cells is given twice",
    "= 1\n: 2": "bad.ini:4:  is given twice",
    "k" * 195 + "= 1": "bad.ini:3: .grid. kkk",
    "k" * 196 + "= 1": "bad.ini:3: expected KEY = VALUE",
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_named_with_its_place(text, tmp_path):
    (tmp_path / "bad.ini").write_text(f"[grid]\ncells = 8 8\n{text}\n")
    assert re.search(MISTAKES[text], flue("check", tmp_path / "bad.ini", status=2).stderr)


@pytest.mark.parametrize("name", ["a #1", "a ;1", "a[1]", "a[1] #2", "a[1];2", "a'] #"])
def test_a_quoted_name_may_hold_brackets_and_comment_marks(name, tmp_path):
    header = f'[ emitter "{name}" ] ; not ["b"]'
    (tmp_path / "named.ini").write_text(f"[grid]\ncells = 8 8\n{header}\nradius = -1\n")
    assert f"[emitter {name}] radius" in flue("check", tmp_path / "named.ini", status=2).stderr


# A key that is valid but probably not meant, and part of the note that it gets.
NOTES = {
    "emitter sorce.radius=0.2": "did you mean 'source'",
    "emitter source.center=0.5 50": "outside the grid, whose y is 0 to 1 m",
    "emitter source.fuel=1": "will not burn",
    "particles a.center=0.5 0.5": "none are born",
    "wind.velocity=1 0": "a wall stops it along x",
    "change c.time=1;change c.wind.velocity=0 1": "a wall stops it along y",
    "boundary.all=periodic;change c.time=1;change c.wind.velocity=1 0": "only wind.drag",
    "boundary.left=inflow;boundary.right=open;wind.velocity=1 0": "no velocity of its own",
}


@pytest.mark.parametrize("key", NOTES)
def test_a_likely_slip_gets_a_note(key):
    assert NOTES[key] in flue("check", "plume2d", *sets("grid.cells=8 8;" + key)).stderr


def test_set_reaches_the_keys_of_a_change():
    def hash_with(keys):
        return result("plume2d", "grid.cells=16 16;" + keys, "--frames=3")["state_hash"]

    changed_at_once = hash_with("change a.time=0;change.a.fluid.density_decay=4")
    assert changed_at_once == hash_with("fluid.density_decay=4")
    assert changed_at_once != hash_with("")


def test_the_manual_s_scene_runs(tmp_path):
    blocks = re.findall("```ini\n(.*?)```", (ROOT / "docs/scenes.md").read_text(), re.DOTALL)
    assert blocks
    (tmp_path / "all.ini").write_text("".join(blocks))
    assert not flue("check", tmp_path / "all.ini").stderr
    run = result(tmp_path / "all.ini", "grid.cells=32 48", "--frames=130", "--out", tmp_path)
    assert run["warnings"] == []


def test_the_manual_s_fire_gets_no_note_and_gives_its_power(tmp_path):
    page = (ROOT / "docs/fire.md").read_text()
    (tmp_path / "fire.ini").write_text(re.findall("```ini\n(.*?)```", page, re.DOTALL)[0])
    assert not flue("check", tmp_path / "fire.ini").stderr
    coarse = result(tmp_path / "fire.ini", "grid.cells=15 24 15;time.fps=24", "--frames=72")
    assert coarse["warnings"] == []
    assert coarse["heat_released"] == pytest.approx(50 * 3, rel=0.05)  # some fuel is still unburnt


@pytest.mark.parametrize(
    "words",
    [
        "",
        "walk",
        "run",
        "run nowhere",
        "run ink --frame 3",
        "run ink --frames -1",
        "run ink --write jpg",
        "run ink --set x",
        "run ink --threads 0",
    ],
)
def test_wrong_usage_exits_2(words):
    assert flue(*words.split(), status=2).stderr


@pytest.mark.parametrize("cells", ["65537 1", "9000 9000 9000", "900 900 900"])
def test_a_grid_past_a_limit_is_refused_within_1_gb_and_2_seconds(cells):
    def limit_resources():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    done = flue("run", "plume3d", f"--set=grid.cells={cells}", status=2, preexec_fn=limit_resources)
    assert "cells" in done.stderr


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize(
    "dtype, order",
    [("<f8", "C"), (">f4", "F"), ("<f2", "C"), (">i8", "C"), ("i1", "F"), ("<u2", "C"), ("?", "C")],
)
def test_arrays_load_as_numpy_writes_them(dtype, order, version, tmp_path):
    lowest = 0 if "u" in dtype else -9
    values = np.asarray(lowest + np.arange(60).reshape(3, 4, 5), dtype, order)
    with open(tmp_path / "t.npy", "wb") as file:
        np.lib.format.write_array(file, values, (version, 0))
    run = simulate(f"grid.cells=5 4 3;initial.temperature={tmp_path}/t.npy", 1)
    assert np.array_equal(run["temperature"][0], values)


@pytest.mark.parametrize(
    "values, cause",
    [
        (np.zeros((8, 8)), r"\(8, 8\).*\(8, 9\)"),
        (np.full((8, 9), np.inf), "finite"),
        (np.zeros((8, 9), complex), "dtype"),
    ],
)
def test_a_wrong_array_is_refused(values, cause, tmp_path):
    np.save(tmp_path / "u.npy", values)
    keys = sets(f"grid.cells=8 8;initial.u={tmp_path}/u.npy")
    assert re.search(cause, flue("check", "plume2d", *keys, status=2).stderr)


BUILT_IN_SCENES = [scene["name"] for scene in json.loads(flue("scenes", "--json").stdout)]


def test_every_scene_in_the_source_is_built_in():
    """The next test would be skipped for any that the list left out."""
    in_source = [path.stem for path in (ROOT / "tools/builtin_scenes").glob("*.ini")]
    assert in_source
    assert sorted(BUILT_IN_SCENES) == sorted(in_source)


@pytest.mark.parametrize("name", BUILT_IN_SCENES)
def test_each_built_in_scene_runs_and_draws(name, tmp_path):
    assert not flue("check", name).stderr
    words = ["--frames=2", "--every=2", "--write=png", f"--out={tmp_path}"]
    assert result(name, "render.width=48;render.height=40", *words)["warnings"] == []
    assert Image.open(tmp_path / "frame_0002.png").size == (48, 40)


def test_a_blown_up_body_is_reset_and_the_air_is_unharmed():
    run = simulate("grid.cells=64 36;bodies.integrator=euler", 60, scene="springs")
    assert "blew up" in run["warnings"][0]
    assert np.abs(run["u"]).max() < 10


def test_integrators_measure_their_orders():
    orders = [method["order"] for method in json.loads(flue("integrators", "--json").stdout)]
    assert orders == pytest.approx([1, 1, 2, 2, 4, 2, 2, 2, 2, 4], abs=0.35)


def test_the_reference_page_is_current():
    page = (ROOT / "docs/keys.md").read_text()
    assert flue("keys").stdout == page, "run: flue keys > docs/keys.md"


def test_the_keys_as_json_are_those_of_the_reference():
    printed = json.loads(flue("keys", "--json").stdout)["sections"]
    keys = {(each["name"], key["name"]): key for each in printed for key in each["keys"]}
    rows = [line for line in flue("keys").stdout.splitlines() if line.startswith("| `")]
    assert len(rows) == len(keys)
    for row, key in zip(rows, keys.values(), strict=True):
        assert row.startswith(f"| `{key['name']}` | {key.get('default', '')} | ")
    noise, collide = keys["emitter", "noise"], keys["emitter", "collide"]
    assert (noise["type"], noise["min"], noise["max"], noise["keyframes"]) == ("number", 0, 1, True)
    assert (collide["choices"], collide["keyframes"]) == (["off", "on"], False)
    flue("keys", "grid", status=2)


def test_the_man_page_has_every_option():
    def options_in(text):
        return set(re.findall(r"--[a-z-]+", text))

    in_help = options_in(flue("run", "--help").stdout)
    assert "--frames" in in_help
    assert in_help <= options_in((ROOT / "docs/man/flue.1").read_text().replace("\\-", "-"))
