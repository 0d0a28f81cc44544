"""--write particles."""

import importlib.util
import json

import numpy as np
import pytest
from running import flue, sets

SCENE = """
[grid]
cells = 8 8 8
origin = 10 2 -5
[time]
fps = 10
first_frame = 1001
[boundary]
all = open
[wind]
velocity = 0.25 0 0.5
[particles sparks]
kind = embers
center = 10.2 2.3 -4.6
radius = 0.0001
burst = 5
velocity = 1 0.5 -0.25
gravity = 0
temperature = 1500
cooling = 2
point_radius = 0.004
[particles dust]
center = 10.5 2.5 -4.8
radius = 0.0001
burst = 3
color = 1 0.214 0
"""

TYPES = {"float": "<f4", "uchar": "u1"}


def run(folder, *words):
    (folder / "a.ini").write_text(SCENE)
    words = ["--write=particles", f"--out={folder}", "--threads=1", *words]
    return flue("run", folder / "a.ini", *words)


def read_points(path):
    """By the file's own header."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    points = np.frombuffer(body, [(line[2], TYPES[line[1]]) for line in lines[3:]])
    assert lines[2] == ["element", "vertex", str(len(points))]
    return points


def columns(points, names):
    return np.column_stack([points[name] for name in names.split()])


def test_points_have_their_place_velocity_heat_and_colour(tmp_path):
    run(tmp_path, "--frames=2")
    points = read_points(tmp_path / "particles_1002.ply")
    sparks, dust = points[:5], points[5:]
    assert abs(columns(sparks, "x y z") - [10.4, 4.65, 2.4]).max() < 1e-3
    assert abs(columns(sparks, "vx vy vz radius") - [1, 0.25, 0.5, 0.004]).max() < 1e-6
    earlier = read_points(tmp_path / "particles_1001.ply")["temperature"][:5]
    assert 800 < earlier.min() < earlier.max() < 1500
    assert sparks["temperature"] == pytest.approx(earlier * np.exp(-0.2), rel=0.03)
    assert (sparks["emission"] > 0).all() and (sparks["red"] > sparks["green"]).all()
    assert abs(columns(dust, "x y z vx vy vz") - [10.55, 4.7, 2.5, 0.25, -0.5, 0]).max() < 1e-3
    assert columns(dust, "emission red green blue alpha").tolist() == [[0, 255, 127, 0, 255]] * 3


def test_slow_motion_slows_the_velocities(tmp_path):
    run(tmp_path, "--frames=2", "--set=time.speed=0.25")
    spark = read_points(tmp_path / "particles_1002.ply")[0]
    assert (spark["x"], spark["vx"]) == pytest.approx((10.25, 0.25), abs=1e-3)


def test_in_2d_points_are_in_the_middle_of_the_slab(tmp_path):
    run(tmp_path, "--frames=2", "--set=grid.cells=8 8")
    sparks = read_points(tmp_path / "particles_1002.ply")[:5]
    assert abs(columns(sparks, "x y z vy") - [10.4, -1 / 16, 2.4, 0]).max() < 1e-3


@pytest.mark.skipif(not importlib.util.find_spec("vtkmodules"), reason="VTK is not installed")
def test_vtk_reads_the_points(tmp_path):
    from vtkmodules.vtkIOPLY import vtkPLYReader

    run(tmp_path, "--frames=1")
    reader = vtkPLYReader()
    reader.SetFileName(str(tmp_path / "particles_1001.ply"))
    reader.Update()
    assert reader.GetOutput().GetPoint(7) == pytest.approx((10.525, 4.75, 2.5), abs=1e-3)
    assert reader.GetOutput().GetPointData().GetScalars().GetTuple(7) == (255, 127, 0, 255)


def test_a_resumed_bake_is_the_same_and_a_fresh_one_clears_it(tmp_path):
    words = [f"--checkpoint={tmp_path}/saved", "--every=2", *sets("camera.follow=particles dust")]
    run(tmp_path, "--frames=4", *words[1:])
    names = ["particles.json", "particles_1001.ply", "particles_1002.ply", "camera_1002.json"]
    whole = [(tmp_path / name).read_bytes() for name in names]
    run(tmp_path, "--frames=2", "--overwrite", *words)
    assert not any((tmp_path / name).exists() for name in names[2:])
    run(tmp_path, "--frames=4", f"--resume={tmp_path}/saved", *words)
    assert [(tmp_path / name).read_bytes() for name in names] == whole
    assert json.loads(whole[0])["last"] == 1002


def test_a_scene_without_particles_gets_a_note(tmp_path):
    words = ["--frames=1", "--write=particles", f"--out={tmp_path}", "--set=grid.cells=8 8"]
    assert "no [particles]" in flue("run", "plume2d", *words).stderr
