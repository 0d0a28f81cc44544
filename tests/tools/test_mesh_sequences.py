"""A numbered sequence of meshes is a shape that deforms."""

import json

import numpy as np
import pytest
from meshes import box, obj_text, sphere, stl_bytes
from running import centers, flue, peak_of_run, result, sets, simulate
from small_scenes import import_openvdb, needs_vdb

GRID = "grid.cells=16 16 16;time.fps=24"


def save(folder, shapes, first=0):
    """Writes each list of faces as a file, and returns the pattern. None makes an empty file."""
    for number, faces in enumerate(shapes, first):
        (folder / f"s_{number:04d}.obj").write_text(obj_text(faces) if faces else "# nothing\n")
    return folder / "s_####.obj"


def moved(faces, *offset):
    return [face + offset for face in faces]


def sliding_box(count, step=0.125):
    return [
        moved(box((0.125, 0.25, 0.25), (0.375, 0.75, 0.75)), k * step, 0, 0) for k in range(count)
    ]


def covered(pattern, frames, keys=""):
    """The cells that the shape covers at the end of each frame, indexed [frame, z, y, x]. Smoke
    that an emitter leaves behind fades at once."""
    keys = f"{GRID};fluid.density_decay=1000;emitter a.file={pattern};emitter a.density=1;{keys}"
    return simulate(keys, frames, every=1)["density"] > 0.5


def x_ranges(cells):
    """The first cell along x that each frame covers, and the first beyond those."""
    columns = [np.flatnonzero(frame.any(axis=(0, 1))) for frame in cells]
    return [(c[0], c[-1] + 1) if len(c) else None for c in columns]


def check(folder, keys, status=0):
    """The notes or the error that a run starts with."""
    (folder / "empty.ini").touch()
    words = ["--frames=0", "--write=none", "--threads=1", "--json", *sets(f"{GRID};{keys}")]
    return flue("run", folder / "empty.ini", *words, status=status).stderr


@pytest.mark.parametrize(
    ("first", "keys", "lefts"),
    [
        (0, "", [4, 6, 8, 8]),
        (2, "", [2, 2, 4, 6]),
        (0, "time.run_up=0.1", [4, 6, 8, 8]),
        (0, "emitter a.sequence_fps=12", [3, 4, 5, 6]),
        (0, "emitter a.sequence_fps=48", [6, 8, 8, 8]),
        (7, "emitter a.sequence_start=-0.0416666667;time.run_up=0.1", [6, 8, 8, 8]),
    ],
)
def test_each_file_is_the_shape_at_its_time(tmp_path, first, keys, lefts):
    cells = covered(save(tmp_path, sliding_box(4), first), 4, keys)
    assert x_ranges(cells) == [(left, left + 4) for left in lefts]


def test_a_sequence_is_scaled_turned_and_placed_as_one_mesh_is(tmp_path):
    pattern = save(tmp_path, sliding_box(3))
    expected = covered(pattern, 2)
    far = [
        [1000 * (face + (5e4, -3, 7))[:, [0, 2, 1]] * (1, -1, 1) for face in faces]
        for faces in sliding_box(3)
    ]
    for number, faces in enumerate(far):
        (tmp_path / f"far{number}.obj").write_text(obj_text(faces, digits=12))
    keys = "grid.origin=5e4 -3 7;emitter a.scale=0.001;emitter a.up=z"
    assert np.array_equal(covered(tmp_path / "far#.obj", 2, keys), expected)
    turned = covered(pattern, 2, "emitter a.center=0.75 0.5 0.5;emitter a.rotation=0 180 0")
    assert np.array_equal(turned, expected[..., ::-1])
    path = f"emitter a.path=0: 0.25 0.5 0.5 | {2 / 24}: 0.5 0.5 0.5"
    assert x_ranges(covered(pattern, 2, path)) == [(6, 10), (10, 14)]


def test_a_shape_may_vanish_or_leave_the_grid_and_come_back(tmp_path):
    here = sliding_box(1)[0]
    pattern = save(
        tmp_path, [None, here, None, here, moved(here, 0, 1.5, 0), moved(here, 0.75, 0, 0)]
    )
    assert x_ranges(covered(pattern, 5)) == [(2, 6), None, (2, 6), None, (14, 16)]
    assert "s_0000.obj is empty (2 of the 6 files)" in check(tmp_path, f"obstacle a.file={pattern}")


def test_particles_that_are_born_in_the_flames_ignore_their_sequence(tmp_path):
    keys = f"{GRID};emitter a.density=1;particles p.source=flames"
    pattern = save(tmp_path, sliding_box(3))
    assert np.array_equal(
        simulate(f"{keys};particles p.file={pattern}", 2)["density"], simulate(keys, 2)["density"]
    )


def test_a_surface_with_new_faces_fades_from_one_file_to_the_next(tmp_path):
    pattern = save(tmp_path, [sphere(0.2, 24), sphere(0.4, 28)])
    cells = covered(pattern, 2, "emitter a.sequence_fps=12")
    radii = (cells.mean(axis=(1, 2, 3)) * 3 / (4 * np.pi)) ** (1 / 3)
    assert radii == pytest.approx([0.3, 0.4], abs=0.01)
    assert "s_0001.obj has other faces" in check(tmp_path, f"obstacle a.file={pattern}")


def test_loose_triangles_are_matched_only_if_nothing_tears(tmp_path):
    first, second = sliding_box(2)
    keys = f"obstacle a.file={tmp_path}/#.stl"
    (tmp_path / "0.stl").write_bytes(stl_bytes(first))
    (tmp_path / "1.stl").write_bytes(stl_bytes(second))
    assert "note:" not in check(tmp_path, keys)
    (tmp_path / "1.stl").write_bytes(stl_bytes(second[1:] + second[:1]))
    assert "other faces" in check(tmp_path, keys)


def layer_radius(path):
    """The outer radius of the layer, 0.3 m thick, in which a ball of radius 0.1 emits."""
    keys = "emitter a.emit_from=surface;emitter a.thickness=0.3;grid.origin=10 0 0"
    cells = covered(path, 1, keys)[0]
    return np.linalg.norm(np.array(centers(16, 16, 16)) - 0.5, axis=0)[cells].max()


def test_a_mesh_has_distances_as_far_out_as_its_surface_emits(tmp_path):
    pattern = save(tmp_path, [moved(sphere(0.1, 12), 10 + k * 1e-3, 0, 0) for k in range(2)])
    assert layer_radius(pattern) == pytest.approx(0.4, abs=0.04)
    assert layer_radius(tmp_path / "s_0000.obj") == pytest.approx(0.4, abs=0.04)


@needs_vdb
def test_a_level_set_has_them_beyond_its_band(tmp_path):
    openvdb = import_openvdb()
    ball = openvdb.createLevelSetSphere(0.1, (10.5, -0.5, 0.5), 0.01)
    openvdb.write(str(tmp_path / "ball.vdb"), ball)
    assert layer_radius(tmp_path / "ball.vdb") == pytest.approx(0.4, abs=0.04)


def test_a_force_fades_as_deep_into_a_sequence_as_into_a_box(tmp_path):
    pattern = save(tmp_path, [box(0, 1)])
    keys = "grid.cells=20 20 20;boundary.all=periodic;force a.falloff=0.5;force a."
    exact = simulate(keys + "shape=box;force a.size=1 1 1;force a.center=0.5 0.5 0.5", 1)["v"]
    assert simulate(keys + f"file={pattern}", 1)["v"].mean() == pytest.approx(exact.mean(), 0.03)


def piston(folder, speed):
    """A plate that fills a channel, and whose right face alone moves. It has 24 files a second."""
    shapes = [box((-0.2, -0.2, -0.2), (0.3 + speed * k / 24, 1.2, 0.7)) for k in range(8)]
    return f"obstacle a.file={save(folder, shapes)};obstacle a.sequence_fps=24"


@pytest.mark.parametrize("fps", [24, 240])
def test_a_deforming_obstacle_pushes_the_air_at_its_surfaces_speed(tmp_path, fps):
    keys = f"grid.cells=16 8 4;time.fps={fps};boundary.right=open;{piston(tmp_path, 1.5)}"
    ahead = simulate(keys, fps // 2, every=fps // 12)["u"][..., 12]
    assert np.allclose(ahead[:3], 1.5, rtol=0.02)
    assert np.abs(ahead[4:]).max() < 0.01  # the last file is held


@pytest.mark.parametrize("fps", [24, 240])
def test_a_deforming_obstacle_pushes_water_at_its_surfaces_speed(tmp_path, fps):
    keys = f"grid.cells=16 8 4;time.fps={fps};liquids.gravity=0;{piston(tmp_path, 1.5)};"
    keys += "liquid w.shape=box;liquid w.center=0.6 0.5 0.25;liquid w.size=0.6 1 0.5"
    liquid = simulate(keys, fps // 4, every=fps // 8)["liquid"]
    middles = (liquid * centers(16, 8, 4)[0]).sum(axis=(1, 2, 3)) / liquid.sum(axis=(1, 2, 3))
    assert (middles[1] - middles[0]) * 8 == pytest.approx(1.5, rel=0.05)


def test_a_surface_that_slides_along_itself_drags_the_air(tmp_path):
    """Its distances do not change, so only its points' velocities can do this."""
    belt = [moved(box((-3, -0.2, -0.2), (4, 0.25, 1.2)), k / 24, 0, 0) for k in range(13)]
    keys = f"grid.cells=8 8 4;time.fps=24;obstacle a.file={save(tmp_path, belt)};"
    keys += "obstacle a.surface=no-slip;fluid.viscosity=5;boundary.left=open;boundary.right=open"
    assert np.allclose(simulate(keys, 12)["u"][0, :, 2, 4], 1, atol=0.1)


def test_a_run_resumes_exactly_on_any_threads_and_only_with_the_same_files(tmp_path):
    shapes = [moved(sphere(0.2 + 0.02 * k, 8), 0.03 * k, 0, 0) for k in range(4)]
    save(tmp_path, shapes, first=1)
    scene = tmp_path / "scene.ini"
    scene.write_text(
        "[grid]\ncells = 12 12 12\n[time]\nfps = 40\n[obstacle a]\nfile = s_####.obj\n"
        "sequence_fps = 24\n[emitter b]\nfile = s_####.obj\ndensity = 1\nscale = 1.1\n"
    )
    checkpoint = tmp_path / "half.flue"
    whole = result(scene, "", "--frames=6", "--threads=1")
    result(scene, "", "--frames=3", f"--checkpoint={checkpoint}", "--threads=3")
    resume = ["--frames=6", f"--resume={checkpoint}"]
    assert result(scene, "", *resume, "--threads=2")["state_hash"] == whole["state_hash"]
    refusal = flue("run", scene, "--write=none", *resume, "--set=time.first_frame=2", status=2)
    assert "does not match" in refusal.stderr
    last = tmp_path / "s_0004.obj"
    assert (
        "will not write over"
        in flue("run", scene, "--write=none", f"--checkpoint={last}", status=2).stderr
    )
    last.write_text(obj_text(shapes[0]))
    assert "does not match" in flue("run", scene, "--write=none", *resume, status=2).stderr


@pytest.mark.parametrize("text", [None, "", "not a mesh\n", "v 0 0 0\nv 1 0", "v 0 0 0\nf 1 2 3\n"])
def test_a_missing_or_broken_file_is_named_before_the_first_frame(tmp_path, text):
    pattern = save(tmp_path, sliding_box(5))
    if text is None:
        (tmp_path / "s_0003.obj").unlink()
    else:
        (tmp_path / "s_0003.obj").write_text(text)
    (tmp_path / "empty.ini").touch()
    words = [*sets(f"{GRID};obstacle a.file={pattern}"), "--write=npy", f"--out={tmp_path}/out"]
    assert "s_0003.obj" in flue("run", tmp_path / "empty.ini", *words, status=2).stderr
    assert not list(tmp_path.glob("out/*.npy"))
    assert "s_0003.obj" in flue("check", tmp_path / "empty.ini", *words[:-2], status=2).stderr


def test_mistakes_in_naming_and_timing_a_sequence_are_explained(tmp_path):
    pattern = save(tmp_path, sliding_box(2), first=1001)
    assert "it holds still" in check(tmp_path, f"obstacle a.file={pattern}")
    timed = f"obstacle a.file={pattern};time.first_frame=1001"
    assert "note:" not in check(tmp_path, timed)
    assert "outside the grid" in check(tmp_path, f"{timed};grid.origin=10 0 0")
    assert "is 3D" in check(tmp_path, f"{timed};grid.cells=8 8", 2)
    assert "sequence_fps" in check(tmp_path, f"{timed};obstacle a.sequence_fps=0", 2)
    assert "one # for each" in check(tmp_path, f"obstacle a.file={tmp_path}/s_#####.obj", 2)
    assert "must be of meshes" in check(tmp_path, f"obstacle a.file={tmp_path}/s_####.vdb", 2)
    pattern.write_text(obj_text(box(0.2, 0.6)))  # a file with that very name
    assert "note:" not in check(tmp_path, f"obstacle a.file={pattern}")
    assert "only for a sequence" in check(tmp_path, f"{timed};obstacle a.sequence_fps=9", 2)


def test_memory_does_not_grow_with_the_length_of_a_sequence(tmp_path):
    """Each file has 10,000 points besides the box's, so thirty of them would hold 3.6 MB."""
    spare_points = "v 0 0 0\n" * 10000
    (tmp_path / "empty.ini").touch()

    def peak(count):
        for number, faces in enumerate(sliding_box(count, step=0.001)):
            (tmp_path / f"{number}.obj").write_text(obj_text(faces) + spare_points)
        keys = sets(f"grid.cells=4 4 4;emitter a.file={tmp_path}/#.obj;time.frames={count}")
        return peak_of_run(tmp_path / "empty.ini", "--write=none", "--threads=1", *keys)

    short = peak(4)
    assert peak(30) < short + 2e6


def test_a_camera_follows_a_sequence_smoothly_in_slow_motion(tmp_path):
    keys = f"{GRID};time.speed=0.5;emitter a.file={save(tmp_path, sliding_box(4, 0.04))}"
    keys += ";particles p.burst=1;camera.follow=emitter a;camera.position=0.5 0.5 3"
    (tmp_path / "empty.ini").touch()
    result(tmp_path / "empty.ini", keys, "--frames=5", "--write=particles", "--out", tmp_path)
    paths = sorted(tmp_path.glob("camera_*.json"))
    right, back, _ = np.transpose([json.loads(path.read_text())["camera_back"] for path in paths])
    assert 0.5 + 2.5 * right / back == pytest.approx(0.25 + 0.02 * np.arange(1, 6), abs=1e-4)
