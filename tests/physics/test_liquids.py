"""One liquid by FLIP: at rest, in published flows, and against solids, sides and taps."""

import liquid_flows as flows
import numpy as np
import pytest
from liquid_flows import GRAVITY, box_of
from running import centers, section
from stepping import simulate

WEIGHT = 1000 * GRAVITY  # of a cubic metre

SHORES = {
    "tank": "",
    "slope": section("obstacle bank", "shape=box;center=0 0 0.2;size=1 1 3;rotation=0 0 55"),
    "ball": section("obstacle ball", "center=0.5 0.4 0.2;radius=0.2"),
    "overhang": section("obstacle ball", "center=0.5 0.6 0.2;radius=0.2"),
    "thin wall": box_of("obstacle wall", [0.51, -1, -1], [0.513, 0.8, 1]),
}


def in_2d(keys):
    """Drops the z of each vector, and keeps only that of a rotation."""

    def flat(pair):
        key, _, value = pair.partition("=")
        words = value.split()
        return f"{key}={' '.join(words[2:] if 'rotation' in key else words[:2])}" if key else ""

    return ";".join(map(flat, keys.split(";")))


def water_to(depth):
    return box_of("liquid water", [0, 0, 0], [1, depth, 1])


def top_speed(run):
    return max(np.abs(run[name]).max() for name in "uvw" if name in run)


def volumes(run):
    """In cells."""
    return run["liquid"].reshape(len(run["liquid"]), -1).sum(axis=1)


def check_still(run, cells, depth):
    """A hundredth of the speed of a wave, and of the pressure on the floor."""
    assert top_speed(run) < 0.01 * np.sqrt(GRAVITY * depth)
    assert np.ptp(volumes(run)) < 0.002 * volumes(run)[0]
    height = centers(*cells)[1]
    is_wet = (run["liquid"][-1] > 0.99) & (height < depth)
    assert is_wet.sum() > 0.4 * (height < depth).sum()
    error = run["pressure"][-1] - WEIGHT * (depth - height)
    assert np.abs(error[is_wet]).max() < 0.01 * WEIGHT * depth


@pytest.mark.parametrize("shore", SHORES)
@pytest.mark.parametrize(("depth", "fps"), [(16 / 32, 24), (16.5 / 32, 24), (16 / 32, 240)])
def test_a_still_tank_stays_still_with_hydrostatic_pressure(shore, depth, fps):
    keys = f"grid.cells=32 32;time.fps={fps}" + in_2d(water_to(depth) + SHORES[shore])
    check_still(simulate(keys, 240, 24), (32, 32), depth)


@pytest.mark.parametrize("shore", SHORES)
def test_a_still_tank_stays_still_in_3d(shore):
    keys = "grid.cells=20 20 10;time.fps=24" + water_to(0.5) + SHORES[shore]
    check_still(simulate(keys, 48, 12), (20, 20, 10), 0.5)


def test_a_sealed_box_that_is_full_has_hydrostatic_pressure():
    run = simulate("grid.cells=24 24" + in_2d(water_to(1)), 30)
    assert top_speed(run) < 1e-3
    assert np.allclose(np.diff(run["pressure"][0], axis=0), -WEIGHT / 24, rtol=0.01)


def test_a_full_sealed_pocket_under_a_tank_stays_still():
    lid = box_of("obstacle lid", [-1, 0.25], [2, 0.375])
    run = simulate("grid.cells=24 24" + in_2d(water_to(0.75)) + lid, 60)
    assert top_speed(run) < 1e-3
    assert np.allclose(np.diff(run["pressure"][0, :6], axis=0), -WEIGHT / 24, rtol=0.01)


@pytest.mark.parametrize(("cells", "fps"), [("64 64", 24), ("32 32", 240), ("20 20 10", 24)])
def test_a_dam_break_keeps_its_volume_for_ten_seconds(cells, fps):
    column = box_of("liquid water", [0, 0, 0], [0.25, 0.75, 1])
    column = column if len(cells.split()) == 3 else in_2d(column)
    run = simulate(f"grid.cells={cells};time.fps={fps}" + column, 10 * fps, fps // 2)
    assert np.abs(volumes(run) / (0.25 * 0.75 * run["liquid"][0].size) - 1).max() < 0.02


@pytest.mark.parametrize(("cells", "fps", "depth"), [(16, 500, 0), (24, 200, 0), (12, 500, 4)])
def test_a_column_collapses_as_martin_and_moyce_measured(cells, fps, depth):
    error, _ = flows.front_error(*flows.column_front("flip", cells, fps, depth))
    assert error < 0.1


@pytest.mark.parametrize(("cells", "fps"), [(32, 24), (32, 240), (48, 60)])
def test_a_tank_sloshes_with_the_period_of_linear_theory_and_keeps_its_height(cells, fps):
    times, heights = flows.sloshing("flip", cells, fps)
    assert flows.period_of(times, heights) == pytest.approx(flows.SLOSHING_PERIOD, rel=0.03)
    assert 0.9 < heights[times > 2 * flows.SLOSHING_PERIOD].max() / -heights.min() < 1.03


@pytest.mark.parametrize("fps", [24, 240])
def test_a_thin_piston_raises_the_level_and_leaves_nothing_behind(fps):
    piston = section("obstacle piston", "shape=box;size=0.005 3;path=0: 0.25 0.5 | 2: 0.625 0.5")
    keys = f"grid.cells=32 32;time.fps={fps}" + box_of("liquid water", [0.25, 0], [1, 0.25])
    depth = flows.depths(simulate(keys + piston, 3 * fps))[0]
    assert depth[:20].sum() == 0
    assert depth[20:].mean() == pytest.approx(16, rel=0.02)


@pytest.mark.parametrize("fps", [24, 240])
def test_a_tap_under_water_raises_the_level_by_what_it_gives(fps):
    tap = box_of("tap spring", [0.25, 0.125], [0.375, 0.25], "velocity=0.5 0;stop=2")
    run = simulate(f"grid.cells=32 32;time.fps={fps}" + in_2d(water_to(0.5)) + tap, 3 * fps)
    assert volumes(run)[0] / 32**2 - 0.5 == pytest.approx(0.125 * 0.5 * 2, rel=0.03)


def test_liquid_falls_freely_through_an_open_floor():
    keys = "grid.cells=32 32;time.fps=60;boundary.bottom=open" + in_2d(water_to(0.5))
    fallen = GRAVITY / 2 * (np.arange(1, 5) / 15) ** 2
    assert volumes(simulate(keys, 16, 4)) / 32**2 == pytest.approx(0.5 - fallen, abs=0.01)


@pytest.mark.parametrize(
    ("slip", "no_slip"),
    [
        ("", ";boundary.bottom=wall"),
        (
            box_of("obstacle floor", [-1, -1], [3, 0.0625]),
            box_of("obstacle floor", [-1, -1], [3, 0.0625], "surface=no-slip"),
        ),
    ],
    ids=["side", "obstacle"],
)
def test_a_floor_with_no_slip_holds_back_the_front(slip, no_slip):
    keys = "grid.cells=64 32;time.fps=60" + box_of("liquid water", [0, 0], [0.25, 0.5])
    free, held = (flows.depths(simulate(keys + floor, 24))[0] for floor in (slip, no_slip))
    assert flows.front_of(held) < flows.front_of(free) - 1


def glass(size, path):
    """Three thin plates, whose corner at the lower left follows a path of (time, x, y)."""
    plates = {
        "left": ((0, 0.2), "0.002 0.4"),
        "right": ((size, 0.2), "0.002 0.4"),
        "bottom": ((size / 2, 0), f"{size} 0.002"),
    }
    keys = ""
    for name, ((dx, dy), extent) in plates.items():
        frames = "|".join(f"{time}: {x + dx} {y + dy}" for time, x, y in path)
        keys += section(f"obstacle {name}", f"shape=box;size={extent};path={frames}")
    _, x, y = path[0]
    return keys + box_of("liquid water", [x, y], [x + size, y + 0.2])


def kept_volume(run):
    """The filled volume in each snapshot, over that of the particles."""
    return volumes(run) * 4 / run["particles"]


@pytest.mark.parametrize("offset", [0.1, 0.3, 0.45, 0.55, 0.8])
def test_water_stays_still_in_a_thin_glass_wherever_its_walls_cross_the_cells(offset):
    corner = (8 + offset) / 32
    keys = glass(0.375, [(0, corner, corner), (1, corner, corner)])
    run = simulate("grid.cells=32 32;time.fps=24" + keys, 72, 24)
    assert np.abs(kept_volume(run) - 1).max() < 0.01
    assert np.abs(run["v"][:, 10:14, 10:19]).max() < 0.01


@pytest.mark.parametrize("fps", [24, 240])
def test_a_thin_glass_carries_all_of_its_water(fps):
    path = [(0, 0.1, 0.2), (0.3, 0.1, 0.2), (0.9, 0.15, 0.5), (1.9, 0.55, 0.5), (2.5, 0.55, 0.2)]
    run = simulate(f"grid.cells=48 48;time.fps={fps}" + glass(0.3, path), 4 * fps, fps)
    assert (
        np.abs(kept_volume(run) - 1).max() < 0.04
    )  # each jerk packs it against a wall for a while
    assert kept_volume(run)[-1] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("offset", [0.4, 0.5])
def test_a_wave_that_hits_a_thin_wall_keeps_its_volume(offset):
    """At an offset of a half, the wall passes through the centres of the cells."""
    x = (24 + offset) / 30
    wall = box_of("obstacle wall", [x - 0.001, -1], [x + 0.001, 2])
    dam = box_of("liquid water", [0, 0], [0.35, 0.7])
    run = simulate("grid.cells=40 30;time.fps=24" + dam + wall, 240, 240)
    assert kept_volume(run)[-1] == pytest.approx(1, abs=0.015)
