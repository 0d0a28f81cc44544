"""The meshes that a bake makes of water."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from running import BIN, flue, section, sets
from small_scenes import PLUME, needs_vdb

STILL = "grid.cells=24 16 20;time.dt=1e-6"  # 1.5 by 1 by 1.25 m, and nothing has time to move
POOL = section("liquid pool", "shape=box;center=0.75 0.15 0.625;size=2 0.325 2")
DROP = section("liquid drop", "center=0.4 0.7 0.9;radius=0.22;density=800;color=1 0.5 0")


def bake(folder, keys, *words, status=0):
    (folder / "empty.ini").touch()
    words = ["--frames=1", "--threads=1", f"--out={folder}", *(words or ["--write=mesh"])]
    return flue("run", folder / "empty.ini", *sets(keys), *words, status=status)


def read_ply(path):
    """Returns the points, and the indices of each triangle's corners."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.splitlines()]
    point_count, face_count = (int(words[2]) for words in lines if words[0] == b"element")
    faces = np.frombuffer(body, "u1, (3,)<u4", offset=12 * point_count)
    assert len(faces) == face_count and (faces["f0"] == 3).all()
    return np.frombuffer(body, "<f4", 3 * point_count).reshape(-1, 3).astype(float), faces["f1"]


def closed_volume(points, triangles):
    """Checks that each edge is met as often in one direction as in the other, and that every
    triangle has an area. The volume is positive if they face outwards."""
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
    a, b, c = points[triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    assert normals.any(axis=1).all()
    return (a * normals).sum() / 6


@needs_vdb
def test_a_pool_is_closed_at_the_walls_and_level_right_up_to_them(tmp_path):
    bake(tmp_path, STILL + POOL)
    points, triangles = read_ply(tmp_path / "mesh_0001.ply")
    assert closed_volume(points, triangles) == pytest.approx(1.5 * 1.25 * 0.3125, rel=0.01)
    assert points.min(axis=0) == pytest.approx([0, -1.25, 0], abs=1e-3)
    assert points.max(axis=0) == pytest.approx([1.5, 0, 0.3125], abs=2e-3)
    corner = points[(points[:, 0] < 1e-3) & (points[:, 1] > -1e-3)]
    assert corner[:, 2].max() == pytest.approx(0.3125, abs=2e-3)


@needs_vdb
def test_each_liquid_has_a_mesh_in_every_frame_with_z_up(tmp_path):
    bake(tmp_path, STILL + POOL + DROP + ";liquid drop.time=1e-6", "--write=mesh", "--frames=2")
    assert len(read_ply(tmp_path / "mesh1_0001.ply")[0]) == 0
    points, triangles = read_ply(tmp_path / "mesh1_0002.ply")
    assert closed_volume(points, triangles) == pytest.approx(4 / 3 * np.pi * 0.22**3, rel=0.15)
    assert points.mean(axis=0) == pytest.approx([0.4, -0.9, 0.7], abs=0.01)
    index = json.loads((tmp_path / "mesh.json").read_text())
    assert [mesh["files"] for mesh in index["meshes"]] == ["mesh0", "mesh1"]
    assert index["meshes"][1]["color"] == [1, 0.5, 0]


@needs_vdb
def test_a_flat_scene_gives_a_slab_that_leaves_out_obstacles(tmp_path):
    block = section("obstacle block", "shape=box;center=0.5 0;size=0.25 1")
    bake(tmp_path, "grid.cells=32 32;time.dt=1e-6" + POOL + block)
    volume = closed_volume(*read_ply(tmp_path / "mesh_0001.ply"))
    assert volume == pytest.approx(0.75 * 0.3125 / 32, rel=0.02)


@needs_vdb
def test_vtk_reads_a_mesh_and_finds_it_watertight(tmp_path):
    vtk = pytest.importorskip("vtkmodules.all")
    bake(tmp_path, STILL + POOL)
    reader = vtk.vtkPLYReader()
    reader.SetFileName(str(tmp_path / "mesh_0001.ply"))
    faults, mass = vtk.vtkFeatureEdges(), vtk.vtkMassProperties()
    faults.FeatureEdgesOff()  # which leaves open edges, and those of more than two faces
    for step in faults, mass:
        step.SetInputConnection(reader.GetOutputPort())
        step.Update()
    assert faults.GetOutput().GetNumberOfCells() == 0
    assert mass.GetVolume() == pytest.approx(1.5 * 1.25 * 0.3125, rel=0.01)


@needs_vdb
def test_a_bake_for_blender_has_meshes_and_has_volumes_only_if_there_is_smoke(tmp_path):
    def names():
        return {path.name for path in tmp_path.glob("[mso]*")}

    for_water = {"mesh_0001.ply", "mesh.json", "open_in_blender.py"}
    smoke = section("emitter smoke", "center=0.5 0.7 0.5;density=1")
    bake(tmp_path, STILL + POOL + smoke, "--write=vdb")
    assert names() == for_water | {"smoke_0001.vdb", "smoke.json"}
    bake(tmp_path, STILL + POOL, "--write=vdb", "--overwrite")
    assert names() == for_water
    bake(tmp_path, STILL + POOL + ";boundary.top_temperature=50", "--write=vdb", "--overwrite")
    assert "smoke_0001.vdb" in names()


@needs_vdb
def test_a_resumed_bake_writes_the_same_meshes(tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    whole.mkdir()
    parts.mkdir()
    keys, words = "grid.cells=12 8 10" + POOL + DROP, ["--write=mesh", "--every=2"]
    bake(whole, keys, *words, "--frames=6")
    bake(parts, keys, *words, "--frames=3", f"--checkpoint={tmp_path}/state")
    words += ["--frames=6", f"--resume={tmp_path}/state"]
    assert "--every 2" in bake(parts, keys, *words, "--every=1", status=2).stderr
    bake(parts, keys, *words)
    files = [{path.name: path.read_bytes() for path in f.glob("mesh*")} for f in (whole, parts)]
    assert len(files[0]) == 2 * 3 + 1 and files[0] == files[1]


def test_waves_give_a_closed_mesh_whose_lid_is_their_height(tmp_path):
    ripple = section("stroke ripple", "from=0.4 0.7;to=0.4 0.7;radius=0.2;dent=0.02")
    bake(tmp_path, "grid.cells=24 16;waves.depth=0.3" + ripple, "--write=mesh,npy")
    points, triangles = read_ply(tmp_path / "mesh_0001.ply")
    assert closed_volume(points, triangles) == pytest.approx(1.5 * 0.3, rel=1e-3)
    height = np.load(tmp_path / "height_0001.npy")
    row, column = np.unravel_index(height.argmin(), height.shape)
    lid = points[points[:, 2] > -0.29]
    deepest = [(column + 0.5) / 16, (row + 0.5) / 16, height.min()]
    assert height.min() < -0.005 and lid[lid[:, 2].argmin()] == pytest.approx(deepest)


def test_the_mesh_of_waves_sinks_under_dry_land(tmp_path):
    bake(tmp_path, "grid.cells=32 4;waves.depth=0.3;waves.slope=0.15 0", "--write=mesh,npy")
    points, triangles = read_ply(tmp_path / "mesh_0001.ply")
    assert closed_volume(points, triangles) > 0
    wet_cells = (np.load(tmp_path / "bed_0001.npy")[0] < 0.3).sum()
    lid = points[points[:, 2] > -1e-5]
    assert 0 < wet_cells < 30 and lid[:, 2].max() < 1e-5
    assert lid[:, 0].max() == pytest.approx((wet_cells + 0.5) / 4)


def test_a_scene_without_water_has_no_mesh(tmp_path):
    done = flue("run", *PLUME, "--write=mesh", f"--out={tmp_path}", status=2)
    assert "needs a scene with liquids or waves" in done.stderr


def test_without_openvdb_the_mesh_of_a_liquid_is_refused_at_once(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "empty.ini").touch()
    command = [shutil.copy(BIN / "flue", tmp_path / "bin"), "run", "empty.ini", "--write=mesh"]
    environment = {"LD_LIBRARY_PATH": BIN.parent / "lib"}
    done = subprocess.run(
        command + sets(STILL + POOL), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1 and "meshes of liquids need OpenVDB" in done.stderr
    assert not list(tmp_path.glob("out/*"))
