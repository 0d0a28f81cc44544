"""grid.origin: a scene's positions, and those of all that it writes, are in the world."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from running import flue, result, sets
from small_scenes import import_openvdb, needs_vdb

FAR = np.array([10000.1, -250.3, 7000.7])

# Each <x y z> is a position, measured from the grid's corner.
EVERYTHING = """
[grid]
cells = {cells}
origin = <0 0 0>
[time]
frames = 4
fps = 20
[render]
width = 48
height = 32
[emitter still]
center = <0.3 0.2 0.4>
density = 1
velocity = 0 1 0
[emitter keyed]
center = 0: <0.7 0.2 0.3> | 1: <0.5 0.6 0.7>
density = 2
[obstacle paddle]
path = smooth 0: <0.2 0.7 0.5> | 0.5: <0.6 0.7 0.5> | 1: <0.6 0.3 0.5>
[obstacle log]
center = <0.8 0.8 0.3>
[move]
time = 0.05
target = obstacle log
to = <0.75 0.8 0.3>
[force guide]
kind = curve
radius = 0.3
points = <0.3 0.1 0.4> | <0.4 0.5 0.4> | <0.9 0.6 0.4>
[stroke]
from = <0.1 0.5 0.1>
to = <0.4 0.5 0.9>
density = 1
[particles]
center = <0.5 0.4 0.6>
burst = 20
[balls pile]
center = <0.5 0.5 0.2>
count = 3
point_radius = 0.03
[grab]
target = balls pile
to = <0.4 0.6 0.2>
[springs rope]
from = <0.1 0.9 0.8>
to = <0.4 0.9 0.8>
segments = 3
[springs pair]
form = custom
points = <0.6 0.9 0.8> | <0.7 0.95 0.8>
links = 0 1
[camera]
position = 0: <2 1 3> | 1: <-1 1 3>
target = <0.5 0.5 0.5>
[change]
time = 0.1
camera.target = <0.4 0.6 0.5>
"""

POOL = """
[grid]
cells = 8 8 8
origin = <0 0 0>
[liquid water]
shape = box
center = <0.5 0.2 0.5>
size = 0.6 0.4 0.6
[emitter smoke]
center = <0.3 0.8 0.4>
density = 1
"""

POND = """
[grid]
cells = 8 6
origin = <0 0 0>
[waves]
depth = 0.1
"""


def write_scene(folder, text, origin):
    def in_world(match):
        return " ".join(f"{x:.10g}" for x in origin + np.array(match[1].split(), float))

    folder.mkdir(exist_ok=True)
    (folder / "a.ini").write_text(re.sub("<(.*?)>", in_world, text))
    return folder / "a.ini"


def bake_near_and_far(tmp_path, text, *words):
    """Returns the two folders, and the two runs."""
    folders = tmp_path / "near", tmp_path / "far"
    runs = [
        flue("run", write_scene(folder, text, origin), f"--out={folder}", "--threads=1", *words)
        for folder, origin in zip(folders, (0 * FAR, FAR), strict=True)
    ]
    return *folders, *runs


def mesh_points(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    count = int(re.search(rb"element vertex (\d+)", header)[1])
    return np.frombuffer(body, "<f4", 3 * count).reshape(count, 3).astype(float)


@pytest.mark.parametrize("cells", ["12 12", "12 12 12"])
def test_a_scene_that_is_moved_10_km_gives_the_same_bits(tmp_path, cells):
    near, far, *runs = bake_near_and_far(tmp_path, EVERYTHING.format(cells=cells), "--json")
    assert len({json.loads(run.stdout)["state_hash"] for run in runs}) == 1
    assert (near / "frame_0004.png").read_bytes() == (far / "frame_0004.png").read_bytes()


def test_a_centre_that_is_left_out_is_the_worlds_origin(tmp_path):
    scene = write_scene(tmp_path, "[grid]\ncells = 8 8\n[emitter a]\ndensity = 1\n", FAR)
    centred = result(scene, "emitter a.center=0.5 0.25", "--frames=1")["state_hash"]
    assert result(scene, "grid.origin=-0.5 -0.25", "--frames=1")["state_hash"] == centred
    assert result(scene, "", "--frames=1")["state_hash"] != centred


def test_a_mask_covers_the_grid_wherever_that_is(tmp_path):
    Image.fromarray(np.uint8(255 * np.tri(16))).save(tmp_path / "mask.png")
    text = "[grid]\ncells = 8 8\norigin = <0 0 0>\n[emitter a]\ndensity = 1\nfile = ../mask.png\n"
    near, far, *_ = bake_near_and_far(tmp_path, text, "--frames=1", "--write=npy")
    smoke = np.load(near / "density_0001.npy")
    assert smoke.any() and np.array_equal(smoke, np.load(far / "density_0001.npy"))


@needs_vdb
def test_volumes_and_meshes_are_in_the_world(tmp_path):
    near, far, *_ = bake_near_and_far(tmp_path, POOL, "--frames=1", "--write=vdb,vti")
    turned = np.array([FAR[0], -FAR[2], FAR[1]])
    moves = mesh_points(far / "mesh_0001.ply") - mesh_points(near / "mesh_0001.ply")
    assert len(moves) > 0 and abs(moves - turned).max() < 1e-3  # the spacing of floats out there
    origin = re.search(rb'Origin="(.*?)"', (far / "fields_0001.vti").read_bytes())[1]
    assert np.array(origin.split(), float) == pytest.approx(FAR, abs=1e-9)
    for name in "smoke.json", "mesh.json":
        here, there = (json.loads((folder / name).read_text()) for folder in (near, far))
        for point in "origin", "camera_target":
            assert np.subtract(there[point], here[point]) == pytest.approx(turned, abs=1e-6)
    for grid in import_openvdb().readAll(str(far / "smoke_0001.vdb"))[0]:
        first_voxel = grid.transform.indexToWorld((0, -1, 0))
        assert first_voxel == pytest.approx(turned + np.array([1, -1, 1]) / 16, abs=1e-9)


def test_waves_move_over_the_ground(tmp_path):
    near, far, *_ = bake_near_and_far(tmp_path, POND, "--frames=1", "--write=mesh")
    moves = mesh_points(far / "mesh_0001.ply") - mesh_points(near / "mesh_0001.ply")
    assert abs(moves - [FAR[0], FAR[1], 0]).max() < 1e-3


def test_a_note_gives_places_in_the_world(tmp_path):
    scene = write_scene(tmp_path, POOL, FAR)
    note = flue("check", scene, *sets("emitter smoke.center=0.3 -250 7001")).stderr
    assert "whose x is 10000.1 to 10001.1 m; its own is 0.2" in note


def test_an_origin_needs_three_numbers_in_3d(tmp_path):
    scene = write_scene(tmp_path, POOL, FAR)
    assert "three numbers in 3D" in flue("check", scene, "--set=grid.origin=1 2", status=2).stderr


def test_a_checkpoint_belongs_to_its_origin(tmp_path):
    words = ["--write=none", f"--checkpoint={tmp_path}/saved"]
    flue("run", write_scene(tmp_path, POND, FAR), "--frames=1", *words)
    words += ["--frames=2", f"--resume={tmp_path}/saved"]
    assert "origin" in flue("run", write_scene(tmp_path, POND, 2 * FAR), *words, status=2).stderr
    flue("run", write_scene(tmp_path, POND, FAR), *words)
