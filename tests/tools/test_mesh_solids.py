"""What is solid in a mesh, and that its walls hold smoke."""

import json
import os

import numpy as np
import pytest
from meshes import box, flipped, lathe, obj_text, solid_cells, sphere, turned
from running import centers, flue, result, section, sets, simulate

CELLS = (16, 16, 16)
X, Y, Z = centers(*CELLS)


def within(low, high):
    points = np.stack([X, Y, Z], axis=-1)
    return ((points > low) & (points < high)).all(axis=-1)


def saved(faces, folder):
    (folder / "a.obj").write_text(obj_text(faces))
    return folder / "a.obj"


def half_flipped(faces):
    return flipped(faces[::2]) + faces[1::2]


def welded_bar():
    """Two boxes that overlap, joined into one part by a third that shares a corner with each."""
    return box(0.125, 0.625) + box(0.375, 0.875) + box(0.125, 0.375)


def slabs(stagger=1e-3):
    """Six closed slabs that overlap at the edges of a room. With no stagger they share corners."""
    faces = []
    for axis in range(3):
        for start in (0.125, 0.75):
            low, high = np.full(3, 0.125 + stagger * axis), np.full(3, 0.875 - stagger * axis)
            low[axis], high[axis] = start - stagger / 10, start + 0.125 + stagger / 10
            faces += box(low, high)
    return faces


OUTER, INNER, CORE = box(0.125, 0.875), box(0.25, 0.75), box(0.375, 0.625)
BLOCK = within(0.125, 0.875)
ROOM = BLOCK & ~within(0.25, 0.75)
TABLE = ((0.375, 0.1875, 0.375), (0.625, 0.5, 0.625))
PAIR = within(0.125, 0.625) | within(0.375, 0.875)
CRACKED = [face + 0.002 * np.sin(k + np.arange(3)) for k, face in enumerate(OUTER)]
OPEN_BOX = OUTER[:3] + OUTER[4:]

SOLIDS = {
    "inside out": (flipped(OUTER), BLOCK),
    "mixed winding": (half_flipped(OUTER), BLOCK),
    "every face twice": (OUTER + OUTER, BLOCK),
    "two-sided": (OUTER + flipped(OUTER), BLOCK),
    "cracked": (CRACKED, BLOCK),
    "hollow": (OUTER + flipped(INNER), ROOM),
    "hollow, both wound alike": (OUTER + INNER, ROOM),
    "hollow, mixed winding": (half_flipped(OUTER + INNER), ROOM),
    "hollow with a core": (OUTER + INNER + CORE, ROOM | within(0.375, 0.625)),
    "a table sunk in the floor": (OUTER + flipped(INNER) + box(*TABLE), ROOM | within(*TABLE)),
    "a room of slabs": (slabs(), ROOM),
    "slabs, one with a face twice": (slabs(0) + slabs(0)[:1], ROOM),
    "overlapping": (box(0.125, 0.625) + box(0.375, 0.875), PAIR),
    "overlapping, one inside out": (box(0.125, 0.625) + flipped(box(0.375, 0.875)), PAIR),
    "overlapping itself": (welded_bar(), PAIR),
    "a peg buried in a joint": (box(0.125, 0.625) + box(0.375, 0.875) + box(0.26, 0.49), PAIR),
    "sharing a face": (box(0.125, (0.5, 0.875, 0.875)) + box((0.5, 0.125, 0.125), 0.875), BLOCK),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_the_solid_is_what_was_modelled(name, tmp_path):
    faces, expected = SOLIDS[name]
    assert np.array_equal(solid_cells(saved(faces, tmp_path), CELLS), expected)


def test_a_pile_of_boxes_is_their_union(tmp_path):
    """Each face is a quarter to half a cell from the nearest centres, and most are buried."""
    random = np.random.default_rng(1)
    lows = (random.integers(2, 8, (300, 3)) + random.uniform(-0.25, 0.25, (300, 3))) / 16
    faces = [face for low in lows for face in box(low, low + 0.375)]
    union = np.any([within(low, low + 0.375) for low in lows], axis=0)
    assert np.array_equal(solid_cells(saved(faces, tmp_path), CELLS), union)


def test_a_small_hole_leaves_a_mesh_solid(tmp_path):
    faces = sphere(0.35, 48)
    del faces[len(faces) // 2]
    assert solid_cells(saved(faces, tmp_path), CELLS)[
        np.hypot(np.hypot(X - 0.5, Y - 0.5), Z - 0.5) < 0.33
    ].all()


@pytest.mark.parametrize("slab", range(6))
def test_a_room_of_slabs_stays_hollow_without_an_outer_face(slab, tmp_path):
    faces = slabs(0)
    del faces[6 * slab + slab]
    assert not solid_cells(saved(faces, tmp_path), CELLS)[within(0.3125, 0.6875)].any()


def test_a_solid_in_an_open_box_is_no_cavity(tmp_path):
    solid = solid_cells(saved(OPEN_BOX + CORE, tmp_path), CELLS)
    inner = within(0.1875, 0.8125)
    assert np.array_equal(solid & inner, within(0.375, 0.625))


def test_a_tilted_solid_with_sharp_edges_keeps_its_volume(tmp_path):
    cone = turned(
        lathe([(0, 0.25), (0.1, 0.25), (0.2, 0.25), (0.29, 0.25), (0.3, 0.25), (0, 0.8)], 96), 1
    )
    assert solid_cells(saved(cone, tmp_path), (32, 32, 32)).mean() == pytest.approx(
        np.pi * 0.3**2 * 0.55 / 3, rel=0.02
    )


def test_an_emitter_does_not_fade_at_a_buried_face(tmp_path):
    path = saved(
        box(0.125, (0.53125, 0.875, 0.875)) + box((0.53125, 0.126, 0.126), 0.874), tmp_path
    )
    keys = f"grid.cells=16 16 16;emitter a.file={path};emitter a.density=1;emitter a.softness=0.06"
    assert simulate(keys, 1)["density"][0][within(0.3, 0.7)].min() == 1


@pytest.mark.parametrize("height", [0.5, 0.515, 0.53125])
def test_a_sheet_emits_wherever_it_lies_between_cells(height, tmp_path):
    path = saved([box(0.25, (0.75, height, 0.75))[3]], tmp_path)
    smoke = simulate(f"grid.cells=16 16 16;emitter a.file={path};emitter a.density=1", 1)["density"]
    assert (smoke[0].max(axis=1)[4:12, 4:12] == 1).all()


# ---- Walls --------------------------------------------------------------------------------------


def leak(path, cells, is_within, is_beyond, keys=""):
    """Stirs the smoke on one side of a wall and lets it diffuse. Returns what gets to the other."""
    keys += (
        f";grid.cells={' '.join(map(str, cells))};obstacle a.file={path};time.dt=0.05;"
        "fluid.density_buoyancy=3;fluid.density_diffusion=0.01"
    )
    smoke = simulate(keys, 4, density=is_within.astype(float))["density"][0]
    assert smoke.sum() > 0.5 * is_within.sum()
    return smoke[is_beyond].sum()


def plane(normal, size, thickness=0):
    """A square through the middle of the unit cube, or a slab if it has a thickness."""
    axes = np.linalg.svd([normal])[2]
    faces = box((-thickness / 2, -size, -size), (thickness / 2, size, size))
    return [face @ axes + 0.5 for face in (faces if thickness else faces[:1])]


NORMALS = [(0, 1, 0), (1, 1, 0), (1, 1, 1), (0.05, 1, 0.02), (0.8, 0.5, -0.3)]


@pytest.mark.parametrize("normal", NORMALS)
@pytest.mark.parametrize(
    "cells, size, thickness",
    [
        ((13, 13, 13), 0.9, 0),
        ((16, 16, 16), 0.9, 0.02),
        ((12, 12, 12), 500, 0),
        ((20, 20, 1), 1.1, 0),
    ],
)
def test_a_sheet_or_a_thin_slab_holds_smoke_at_any_tilt(normal, cells, size, thickness, tmp_path):
    normal = np.array(normal) / np.linalg.norm(normal)
    height = (np.stack(centers(*cells), axis=-1) - 0.5) @ normal
    path = saved(plane(normal, size, thickness), tmp_path)
    assert leak(path, cells, height < -0.01, height > 0) == 0


@pytest.mark.parametrize("turn", ["0 0 0", "7 20 11"])
def test_a_tube_holds_smoke(turn, tmp_path):
    path = saved(lathe([(0.3, -0.3), (0.3, 1.3)], 48), tmp_path)
    x, y, z = np.stack(centers(24, 24, 24)) - 0.5
    a, b, c = np.radians([float(word) for word in turn.split()])
    tipped = np.sin(a) * np.sin(b)
    axis = [
        tipped * np.cos(c) - np.cos(a) * np.sin(c),
        tipped * np.sin(c) + np.cos(a) * np.cos(c),
        np.sin(a) * np.cos(b),
    ]
    radius = np.sqrt(x**2 + y**2 + z**2 - (x * axis[0] + y * axis[1] + z * axis[2]) ** 2)
    assert leak(path, (24, 24, 24), radius < 0.27, radius > 0.3, f"obstacle a.rotation={turn}") == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_box_of_thin_plate_is_hollow_and_holds_smoke(seed, tmp_path):
    faces = turned(box(0.24, 0.76) + box(0.241, 0.759), seed)
    edges = faces[0][1] - faces[0][0], faces[0][3] - faces[0][0], faces[1][0] - faces[0][0]
    reach = abs((np.stack([X, Y, Z], axis=-1) - 0.5) @ np.transpose(edges) / 0.52).max(axis=-1)
    assert leak(saved(faces, tmp_path), CELLS, reach < 0.22, reach > 0.26) == 0


@pytest.mark.parametrize("floor", [0.24, 0.26, 0.28])
def test_no_smoke_gets_under_a_sheet_that_stands_on_a_solid(floor, tmp_path):
    sheet = np.array([(0.3, floor, -0.1), (0.3, floor, 1.1), (0.8, 1.1, 1.1), (0.8, 1.1, -0.1)])
    path = saved([*box(-0.1, (1.1, floor, 1.1)), sheet], tmp_path)
    past = X - 0.3 - 0.5 * (Y - floor) / (1.1 - floor)
    assert leak(path, CELLS, (past < 0) & (Y > floor), past > 0) == 0


# ---- Meshes far larger than the grid ------------------------------------------------------------


def test_a_corner_of_a_huge_mesh_is_sharp_and_in_its_place(tmp_path):
    path = saved(box(0, (100, 200, 300)), tmp_path)
    keys = "obstacle a.rotation=90;obstacle a.center=100.25 50.5 -149.25"
    assert np.array_equal(solid_cells(path, CELLS, keys), (X > 0.25) & (Y > 0.5) & (Z < 0.75))


GROUND = box((-3, -1, -3), (3, 0.5, 3))
TOP = GROUND[3]
FLAWED_GROUNDS = {
    "a T-junction": [*GROUND[:3], np.insert(TOP, 1, (TOP[0] + TOP[1]) / 2, axis=0), *GROUND[4:]],
    "a face twice": GROUND + GROUND[:1],
    "a pinhole": lathe([(0.02, -1), (4, -1), (4, 0.5), (0, 0.5)]),
    "loose faces": [face + 1e-4 * np.sin(k + np.arange(3)) for k, face in enumerate(GROUND)],
}


@pytest.mark.parametrize("name", FLAWED_GROUNDS)
def test_a_small_flaw_leaves_a_huge_mesh_solid(name, tmp_path):
    assert np.array_equal(solid_cells(saved(FLAWED_GROUNDS[name], tmp_path), CELLS), Y < 0.5)


@pytest.mark.parametrize(
    "profile", [[(0.3, -3), (4, -3), (4, 4), (0, 4)], [(0.3, -3), (4, -3), (4, 4), (0.3, 4)]]
)
def test_a_huge_hall_with_one_hatch_or_two_holds_air(profile, tmp_path):
    assert not solid_cells(saved(lathe(profile), tmp_path), CELLS).any()


def test_a_huge_floor_on_a_path_stays_thin(tmp_path):
    path = saved([box(-100, (100, 0, 100))[3]], tmp_path)
    solid = solid_cells(path, CELLS, "obstacle a.path=0: 0.5 0.25 0.5 | 1: 1 0.25 0.5")
    assert np.array_equal(solid, abs(Y - 0.25) < 1 / 16)


@pytest.mark.parametrize(
    "motion, expected",
    [
        ("path=0: 3 -0.25 0 | 0.1: -3 0 0", Y < 0.25),
        ("path=0: 0 0.5 0.5 @ 0 0 80 | 0.1: 0 0.5 0.5 @ 0 0 90", X < 0.25),
    ],
)
def test_a_huge_slab_ends_where_its_path_does(motion, expected, tmp_path):
    path = saved(box((-200, 0, -200), (200, 0.5, 200)), tmp_path)
    emitter = section("emitter a", f"file={path};density=1;start=0.15;{motion}")
    smoke = simulate("grid.cells=16 16 16;time.dt=0.1" + emitter, 3)["density"][0]
    assert np.array_equal(smoke > 0.5, expected)


def test_a_path_too_long_to_crop_to_keeps_384_samples_and_gets_a_note(tmp_path):
    path = saved(box(0, (384, 1, 1)), tmp_path)
    keys = f"grid.cells=16 16 16;obstacle a.file={path};obstacle a.path=0: -200 0 0 | 9: 200 0 0"
    assert "samples are 1 m apart, or 16 cells" in flue("check", os.devnull, *sets(keys)).stderr


@pytest.mark.parametrize("key", ["", "obstacle a.spin=10"])
def test_a_mesh_in_millimetres_takes_little_memory_and_gets_a_note(key, tmp_path):
    keys = f"grid.cells=32 32 32;obstacle a.file={saved(box(250, 750), tmp_path)};{key}"
    done = flue("check", os.devnull, "--json", "--threads=1", *sets(keys))
    assert "it is 500 m long, and the grid 1 m" in done.stderr
    assert "scale = 0.001" in done.stderr
    assert json.loads(done.stdout)["bytes"] < 100e6
    assert not flue(
        "run", os.devnull, "--frames=0", "--write=none", *sets(keys + ";obstacle a.scale=0.001")
    ).stderr.count("note")


def test_a_mesh_gives_the_same_bits_on_any_number_of_threads(tmp_path):
    path = saved(turned(OPEN_BOX + sphere(0.2, 12), 2), tmp_path)
    keys = f"grid.cells=16 16 16;obstacle a.file={path};emitter source.center=0.5 0.05 0.5"
    runs = [result("plume3d", keys, "--frames=2", f"--threads={n}") for n in (1, 3)]
    assert runs[0]["state_hash"] == runs[1]["state_hash"]
