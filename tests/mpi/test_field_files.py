"""Field files on ranks: those that a bake writes, and those of [initial]."""

import numpy as np
import pytest
from mpi_support import flue_mpi
from running import BIN, flue, sets

HAS_VDB = (BIN.parent / "lib/flue/vdb.so").exists()
FORMATS = "--write=npy,vti" + (",vdb" if HAS_VDB else "")
VDB_HEADER_BYTES = 57  # it ends with a random identifier
BRIEF_STEP = "time.fps=1000;solver.max_iterations=1"


def write_scene(folder, **fields):
    """A scene file that has nothing but these initial fields."""
    for name, values in fields.items():
        np.save(folder / f"{name}.npy", values)
    scene = folder / "scene.ini"
    scene.write_text("[initial]\n" + "".join(f"{name} = {name}.npy\n" for name in fields))
    return scene


def stored_in_many_ways(cells):
    """Random fields in both orders of axes and of bytes. The smoke leaves some slabs empty."""
    random = np.random.default_rng(1)
    shape = np.array(cells[::-1])
    faces = [random.normal(0, 0.2, shape + more) for more in np.eye(len(cells), dtype=int)[::-1]]
    density = random.random(shape)
    density[: len(density) // 2] = 0
    fields = {
        "u": faces[0].astype(">f8"),
        "v": np.asfortranarray(faces[1], "<f2"),
        "density": np.asfortranarray(density, ">f4"),
        "temperature": (300 * (density > 0.9)).astype("<i2"),
        "fuel": np.asfortranarray(density > 0.95),
    }
    return fields | ({"w": np.asfortranarray(faces[2])} if len(cells) == 3 else {})


def files_in(folder):
    return {
        path.name: path.read_bytes()[VDB_HEADER_BYTES if path.suffix == ".vdb" else 0 :]
        for path in folder.iterdir()
    }


def assert_same_bake(folder, ranks, cells, keys, frames):
    """Returns the names of the files."""
    scene = write_scene(folder, **stored_in_many_ways(cells))
    keys += ";grid.cells=" + " ".join(map(str, cells))
    words = ["run", scene, FORMATS, f"--frames={frames}", "--threads=1", *sets(keys)]
    flue(*words, "--out", folder / "one")
    flue_mpi(ranks, *words, "--out", folder / "ranks")
    expected, found = files_in(folder / "one"), files_in(folder / "ranks")
    assert sorted(found) == sorted(expected)
    assert [name for name in expected if found[name] != expected[name]] == []
    return set(found)


def test_a_detailed_fire_in_slow_motion_has_the_files_of_one_process(tmp_path):
    keys = (
        "combustion.model=physical;time.speed=0.4;detail.factor=2;boundary.all=open;"
        "emitter a.center=0.3 0.2 0.3;emitter a.radius=0.15;emitter a.color=1 0.2 0;"
        "emitter a.density=1;emitter a.power=5000"
    )
    # The fine slices come in layers of eight, so one of the ranks has none.
    names = assert_same_bake(tmp_path, 3, (13, 11, 7), keys, frames=3)
    assert {"oxygen_0003.npy", "w_0003.npy", "fields_0003.vti", "fields.pvd"} <= names
    assert not HAS_VDB or {"smoke_0003.vdb", "smoke.json"} <= names


def test_planes_too_large_for_one_piece_are_gathered_from_slabs_of_one(tmp_path):
    assert "fields_0001.vti" in assert_same_bake(tmp_path, 4, (261, 257, 4), BRIEF_STEP, frames=1)


def test_the_rows_of_a_flat_grid_have_the_files_of_one_process(tmp_path):
    assert "v_0001.npy" in assert_same_bake(tmp_path, 3, (301, 251), BRIEF_STEP, frames=1)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [(np.inf, np.nan, "x = 6, y = 4, z = 0 is not finite"), (-2, -3, "not -2")],
)
def test_the_first_wrong_value_is_named_whichever_ranks_have_one(tmp_path, first, second, words):
    density = np.zeros((12, 8), order="F")
    density[4, 6], density[9, 1] = first, second
    run = ["run", write_scene(tmp_path, density=density), "--set=grid.cells=8 12", "--write=none"]
    message = flue(*run, status=2).stderr.removeprefix("flue: ")
    assert words in message
    assert flue_mpi(3, *run, status=2).stderr.count(message) == 1
