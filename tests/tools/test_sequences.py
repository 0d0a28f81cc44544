"""Every file of a sequence holds the same fields, however late one of them begins."""

import re

import numpy as np
import pytest
from running import flue
from small_scenes import import_openvdb, needs_vdb

WHITE_SMOKE = "[grid]\ncells = 8 8 8\n[time]\nfps = 10\n[emitter white]\ndensity = 1\n"
WHITE_SMOKE += "center = 0.2 0.2 0.2\n"
LATE_STROKE = "[stroke a]\ntime = 0.2\nfrom = 0.7 0.7 0.7\nto = 0.7 0.7 0.7\nradius = 0.2\n"
UNLIT = "[combustion]\nburn_rate = 0\n"
LATE_FIRE = "[change a]\ntime = 0.2\ncombustion.burn_rate = 5\n"

# What is added to the white smoke, and the grids that it brings. All of it happens in frame 3.
LATE_GRIDS = {
    "nothing": ("", set()),
    "wind": (LATE_STROKE + "velocity = 1 0 0\n", set()),
    "color": (LATE_STROKE + "density = 1\ncolor = 1 0 0\n", {"color"}),
    "heat": (LATE_STROKE + "temperature = 500\n", {"temperature"}),
    "fuel": (
        "[combustion]\nburn_rate = 5\n" + LATE_STROKE + "fuel = 1\n",
        {"temperature", "flame"},
    ),
    "burning": (UNLIT + "[emitter gas]\nfuel = 1\n" + LATE_FIRE, {"temperature", "flame"}),
    "soot": (
        UNLIT + "[initial]\nfuel = fuel.npy\n" + LATE_FIRE + "combustion.soot = 1\n"
        "combustion.soot_color = 1 0 0\n",
        {"temperature", "flame", "color"},
    ),
}


def bake_in_two_runs(folder, scene, formats):
    """Bakes frame 1, and then resumes to go further than the first run was asked to."""
    (folder / "a.ini").write_text(scene)
    words = ["run", "a.ini", f"--write={formats}", "--out=.", "--checkpoint=saved"]
    flue(*words, "--frames=1", cwd=folder)
    flue(*words, "--frames=3", "--resume=saved", cwd=folder)


def grids_of(path):
    return {grid.name: grid for grid in import_openvdb().readAll(str(path))[0]}


@needs_vdb
@pytest.mark.parametrize("late", LATE_GRIDS)
def test_every_vdb_has_the_grids_that_the_scene_will_use_and_no_others(late, tmp_path):
    addition, grids = LATE_GRIDS[late]
    np.save(tmp_path / "fuel.npy", np.ones((8, 8, 8)))
    bake_in_two_runs(tmp_path, WHITE_SMOKE + addition, "vdb")
    for number in (1, 2, 3):
        assert (
            set(grids_of(tmp_path / f"smoke_{number:04d}.vdb")) == {"density", "velocity"} | grids
        )


@needs_vdb
def test_before_colour_and_heat_begin_smoke_is_white_and_air_is_ambient(tmp_path):
    stroke = LATE_STROKE + "density = 1\ncolor = 1 0 0\ntemperature = 500\n"
    bake_in_two_runs(tmp_path, WHITE_SMOKE + stroke, "vdb")
    grids = grids_of(tmp_path / "smoke_0001.vdb")
    colors = [tuple(voxel.value) for voxel in grids["color"].citerOnValues()]
    assert colors == [(1, 1, 1)] * grids["density"].activeVoxelCount() != []
    assert grids["temperature"].activeVoxelCount() == 0
    assert grids["temperature"].background == pytest.approx(0.29315)


def test_late_heat_and_fuel_are_in_every_vti_and_npy_frame(tmp_path):
    scene = WHITE_SMOKE + UNLIT + LATE_STROKE + "temperature = 500\nfuel = 1\n"
    bake_in_two_runs(tmp_path, scene, "vti,npy")
    for frame in (1, 2, 3):
        arrays = re.findall(rb'Name="(\w+)"', (tmp_path / f"fields_{frame:04d}.vti").read_bytes())
        assert arrays == [b"density", b"temperature", b"fuel", b"velocity"]
        for field in ("temperature", "fuel"):
            values = np.load(tmp_path / f"{field}_{frame:04d}.npy")
            assert values.shape == (8, 8, 8)
            assert values.any() == (frame == 3)
