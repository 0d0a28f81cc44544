"""Every file of fields puts fine smoke, and the smoke of a moving window, at its place in the world."""

import importlib.util
import json

import numpy as np
import pytest
from running import flue
from small_scenes import HAS_VDB, import_openvdb, needs_vdb

# A puff that is blown along x, far from the lower corner of a box with cells of 0.1 m.
SCENE = """
[grid]
cells = {cells}
height = 4.8
follow = on
follow_margin = 4
[detail]
factor = {factor}
[time]
fps = 10
[boundary]
all = open
[wind]
velocity = {wind}
[stroke puff]
from = {start}
to = {start}
radius = 0.3
density = 1
temperature = 5
color = 1 0.5 0.25
"""
CELL_SIZE = 0.1
BOX = np.array([72, 48, 44])
START = np.array([2.5, 3.1, 2.9])
WIND = np.array([2.0, 0, 0])
FRAMES = (5, 10)


def words_of(values):
    return " ".join(map(str, values))


class Bake:
    def __init__(self, folder, dimensions, factor):
        self.folder, self.dimensions, self.factor = folder, dimensions, factor
        values = {"cells": BOX, "wind": WIND, "start": START}
        text = {name: words_of(value[:dimensions]) for name, value in values.items()}
        (folder / "a.ini").write_text(SCENE.format(factor=factor, **text))
        formats = "--write=npy,vti" + (",vdb" if HAS_VDB else "")
        words = ["--frames=10", "--every=5", "--threads=1", f"--out={folder}"]
        flue("run", folder / "a.ini", formats, *words)

    def field(self, name, frame):
        """Indexed [x, y, z], also in 2D."""
        return np.atleast_3d(np.load(self.folder / f"{name}_{frame:04d}.npy").T)


@pytest.fixture(scope="module", params=[(2, 4), (3, 1), (3, 3)], ids=str)
def bake(request, tmp_path_factory):
    return Bake(tmp_path_factory.mktemp("bake"), *request.param)


def test_npy_has_the_whole_box_with_the_puff_where_the_wind_took_it(bake):
    axes = slice(bake.dimensions)
    for frame in FRAMES:
        smoke, u = bake.field("density", frame), bake.field("u", frame)
        assert smoke.shape[axes] == tuple(bake.factor * BOX[axes])
        assert u.shape[axes] == tuple((BOX + [1, 0, 0])[axes])
        assert abs(u - WIND[0]).max() < 0.1
        cells = np.argwhere(smoke)
        middle = np.average(cells + 0.5, axis=0, weights=smoke[tuple(cells.T)])
        expected = START + WIND * frame / 10
        assert middle[axes] * CELL_SIZE / bake.factor == pytest.approx(expected[axes], abs=0.03)


@needs_vdb
def test_vdb_has_fine_smoke_and_a_coarse_velocity_that_stay_put(bake):
    openvdb = import_openvdb()
    for number, frame in enumerate(FRAMES, 1):
        path = bake.folder / f"smoke_{number:04d}.vdb"
        grids = {grid.name: grid for grid in openvdb.readAll(str(path))[0]}
        smoke = bake.field("density", frame)
        turned = np.where(smoke > 1e-4, smoke, 0).transpose(0, 2, 1)[:, ::-1]
        stored = np.zeros(turned.shape, np.float32)
        grids["density"].copyToArray(stored, ijk=(0, -turned.shape[1], 0))
        assert np.array_equal(stored, turned)
        assert grids["density"].activeVoxelCount() == np.count_nonzero(turned)

        for name, grid in grids.items():
            size = CELL_SIZE if name == "velocity" else CELL_SIZE / bake.factor
            depth = size if bake.dimensions == 3 else CELL_SIZE
            first_voxel = grid.transform.indexToWorld((0, -1, 0))
            assert first_voxel == pytest.approx((size / 2, -depth / 2, size / 2))
            assert grid.transform.voxelSize() == pytest.approx((size,) * 3)

        # Motion blur needs the velocity round all of the smoke.
        velocity = grids["velocity"].getConstAccessor()
        for x, y, z in np.unique(np.argwhere(smoke > 1e-4) // bake.factor, axis=0).tolist():
            for step in (-2, 2):
                assert velocity.getValue((x + step, -1 - z, y))[0] == pytest.approx(2, abs=0.1)
        x, y, z = map(int, np.unravel_index(smoke.argmax(), smoke.shape))
        color = grids["color"].getConstAccessor().getValue((x, -1 - z, y))
        assert color == pytest.approx((1, 0.5, 0.25), abs=0.01)
    size = json.loads((bake.folder / "smoke.json").read_text())["size"]
    assert size == pytest.approx([7.2, 4.4 if bake.dimensions == 3 else CELL_SIZE, 4.8])


@pytest.mark.skipif(not importlib.util.find_spec("vtkmodules"), reason="VTK is not installed")
def test_vti_has_the_window_at_its_place(bake):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    corners = []
    for frame in FRAMES:
        reader = vtkXMLImageDataReader()
        reader.SetFileName(str(bake.folder / f"fields_{frame:04d}.vti"))
        reader.Update()
        image = reader.GetOutput()
        bounds = np.rint(np.array(image.GetBounds()) * bake.factor / CELL_SIZE).astype(int)
        window = tuple(slice(low, max(high, 1)) for low, high in bounds.reshape(3, 2))
        smoke = bake.field("density", frame)
        stored = vtk_to_numpy(image.GetCellData().GetArray("density"))
        assert np.array_equal(stored, smoke[window].T.ravel())
        assert np.count_nonzero(stored) == np.count_nonzero(smoke)
        assert abs(vtk_to_numpy(image.GetCellData().GetArray("velocity")) - WIND).max() < 0.1
        corners.append(bounds[0])
    assert corners[0] < corners[1]
