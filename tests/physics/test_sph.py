"""Liquids by SPH, against hydrostatics and the published flows."""

import numpy as np
import pytest
from liquid_flows import (
    GRAVITY,
    SLOSHING_PERIOD,
    box_of,
    column_front,
    front_error,
    period_of,
    sloshing,
)
from running import centers, section
from stepping import simulate

DEPTH = 0.5  # m
TANK = box_of("liquid water", [0, 0], [1, DEPTH])
DAM = box_of("liquid water", [0, 0], [0.4, 0.6])
SOLIDS = {
    "none": "",
    "slope": box_of("obstacle slope", [0, -0.4], [2, 0.3], "rotation=25"),
    "ball": section("obstacle ball", "center=0.5 0.25;radius=0.15"),
}


def run_sph(keys, cells, seconds, fps=24, snapshots=1):
    frames = round(seconds * fps)
    keys = f"liquids.method=sph;grid.cells={cells};time.fps={fps};{keys}"
    return simulate(keys, frames, frames // snapshots)


def top_speed(run, snapshots=-1):
    return max(np.abs(run[component][snapshots]).max() for component in "uvw" if component in run)


def hydrostatic_errors(run, y):
    """The mean error and its root mean square in the full cells, over the pressure at the floor."""
    wanted = 1000 * GRAVITY * (DEPTH - y)
    error = (run["pressure"][-1] - wanted)[run["liquid"][-1] > 0.95] / (1000 * GRAVITY * DEPTH)
    return error.mean(), np.sqrt(np.mean(error**2))


@pytest.mark.parametrize(
    ("solid", "cells", "fps"),
    [("none", 24, 24), ("none", 16, 240), ("slope", 24, 24), ("ball", 24, 60)],
)
def test_a_tank_is_still_from_the_start_with_hydrostatic_pressure(solid, cells, fps):
    run = run_sph(TANK + SOLIDS[solid], f"{cells} {cells}", seconds=1, fps=fps, snapshots=12)
    mean, spread = hydrostatic_errors(run, centers(cells, cells)[1])
    assert abs(mean) < 0.01
    assert spread < 0.01
    assert top_speed(run, slice(None)) < 0.01 * np.sqrt(2 * GRAVITY * DEPTH)


def test_a_tank_in_3d_is_still_with_hydrostatic_pressure():
    run = run_sph(box_of("liquid water", [0, 0, 0], [1, DEPTH, 1]), "8 16 8", seconds=0.25)
    mean, spread = hydrostatic_errors(run, centers(8, 16, 8)[1])
    assert abs(mean) < 0.01
    assert spread < 0.01
    assert top_speed(run) < 0.01 * np.sqrt(2 * GRAVITY * DEPTH)


@pytest.mark.parametrize("viscosity", [0, 0.007, 1])
def test_a_broken_dam_keeps_its_volume_for_ten_seconds(viscosity):
    keys = DAM + SOLIDS["ball"].replace("0.5 0.25", "0.7 0.1")
    keys += f";liquid water.viscosity={viscosity};boundary.bottom=wall"
    run = run_sph(keys, "20 20", seconds=10, snapshots=10)
    assert run["liquid"].mean(axis=(1, 2)) == pytest.approx(0.4 * 0.6, rel=0.02)


def test_a_lower_tolerance_leaves_less_compression():
    loose, default, tight = (
        run_sph(f"{DAM};liquids.compression={tolerance}", "32 32", seconds=0.75)["compression"]
        for tolerance in (0.02, 0.002, 0.0002)
    )
    assert 0 < tight < default / 2
    assert default < loose / 2


@pytest.mark.parametrize(("cells", "depth_cells"), [(8, 0), (16, 0), (6, 3)])
def test_a_column_collapses_as_martin_and_moyce_saw(cells, depth_cells):
    error, _ = front_error(*column_front("sph", cells, depth_cells=depth_cells))
    assert error < 0.1


@pytest.mark.parametrize(("cells", "fps"), [(16, 240), (28, 24)])
def test_a_tank_sloshes_at_its_natural_period(cells, fps):
    times, heights = sloshing("sph", cells, fps)
    assert period_of(times, heights) == pytest.approx(SLOSHING_PERIOD, rel=0.03)
    assert np.abs(heights[-len(heights) // 6 :]).max() > heights[0] / 2


def test_a_tap_under_water_raises_the_level_by_what_it_gives():
    tap = box_of("tap spout", [0.25, 0.125], [0.375, 0.25], "velocity=0.5 0;stop=1")
    run = run_sph(TANK + tap, "24 24", seconds=1.25, snapshots=5)
    given = 0.5 * 0.125 * np.array([0.25, 0.5, 0.75, 1, 1])
    assert run["liquid"].mean(axis=(1, 2)) == pytest.approx(DEPTH + given, rel=0.02)
    assert top_speed(run) < 1


def test_oil_floats_on_water():
    oil = box_of("liquid oil", [0, 0], [0.6, 0.25], "density=700")
    run = run_sph(TANK + oil, "20 20", seconds=5)
    heights = centers(20, 20)[1][run["surface1"][-1] < 0]
    assert heights.size / 20**2 == pytest.approx(0.15, rel=0.15)
    assert heights.mean() == pytest.approx(DEPTH - 0.15 / 2, abs=0.03)


def test_a_drop_swings_at_rayleighs_period():
    tension, width, height = 5, 0.4375, 0.34375  # whole numbers of particles
    radius = np.sqrt(width * height / np.pi)
    keys = section("liquid drop", f"shape=box;center=0.5 0.5;size={width} {height}")
    keys += f";liquid drop.surface_tension={tension};liquids.gravity=0"
    run = run_sph(keys, "32 32", seconds=8, snapshots=48)
    x, y = (axis - 0.5 for axis in centers(32, 32))
    flatness = (run["liquid"] * (x**2 - y**2)).sum(axis=(1, 2))
    period = 2 * np.pi * np.sqrt(1000 * radius**3 / (6 * tension))
    assert period_of(np.arange(48) / 6, flatness) == pytest.approx(period, rel=0.1)


def test_a_film_runs_down_a_wall_at_nusselts_speed():
    viscosity, thickness = 0.05, 0.0625
    keys = box_of("liquid film", [0, 0.2], [2 * thickness, 1], f"viscosity={viscosity}")
    run = run_sph(keys + ";boundary.left=wall;boundary.right=wall", "8 64", seconds=0.25)
    # Between two walls, each half is a film. It is fastest in the middle.
    fastest = -run["v"][-1][24:36, 3:5].mean()
    assert fastest == pytest.approx(GRAVITY * thickness**2 / (2 * viscosity), rel=0.2)
