"""Drops under surface tension, by FLIP."""

import numpy as np
import pytest
from liquid_flows import GRAVITY, box_of
from phase_flows import (
    DROP_RADIUS,
    DROP_TENSION,
    drop_distance,
    drop_period,
    filled,
    top_speeds,
    weightless_drop,
)
from running import centers, section
from stepping import simulate

# m/s, of the ripples that are as large as the drop.
CAPILLARY_SPEED = np.sqrt(DROP_TENSION / (1000 * DROP_RADIUS))


@pytest.mark.parametrize(
    "dim, cells, fps, host_density",
    [(2, 32, 24, 0), (2, 48, 240, 0), (2, 32, 24, 500), (3, 20, 24, 0), (3, 16, 24, 2000)],
)
def test_a_round_drop_stays_still_at_the_pressure_of_laplace(dim, cells, fps, host_density):
    keys = weightless_drop(dim, cells, fps, f"radius={DROP_RADIUS}", host_density)
    run = simulate(keys, 4 * fps, fps // 4)
    distance, pressure = drop_distance(run) * cells, run["pressure"]
    jump = pressure[distance < -1].mean() - pressure[distance > 1].mean()
    assert jump == pytest.approx((dim - 1) * DROP_TENSION / DROP_RADIUS, rel=0.03)
    assert top_speeds(run).max() < 0.1 * CAPILLARY_SPEED


@pytest.mark.parametrize("cells, fps", [(32, 24), (48, 240)])
def test_a_drop_oscillates_at_the_period_of_rayleigh(cells, fps):
    assert drop_period(2, cells, fps) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("dim, radius_in_cells", [(2, 2.3), (3, 3.5)])
def test_a_small_drop_neither_bursts_nor_drives_itself(dim, radius_in_cells):
    cells = 16
    shape = f"radius={radius_in_cells / cells};center={' '.join(['0.507', '0.522', '0.5'][:dim])}"
    run = simulate(weightless_drop(dim, cells, 24, shape), 240, 24)
    volumes = filled(run["surface"], 1 / cells).reshape(10, -1).sum(axis=1)
    assert volumes[-1] == pytest.approx(volumes[0], rel=0.1)
    liquid = run["liquid"].reshape(10, -1)
    for axis in centers(*[cells] * dim):
        speeds = np.diff(liquid @ axis.ravel() / liquid.sum(axis=1))
        assert np.abs(speeds).max() < 0.1 * np.sqrt(DROP_TENSION * cells / (1000 * radius_in_cells))


@pytest.mark.parametrize("floor", [0, 0.0052])
def test_a_puddle_is_as_deep_as_its_tension_holds(floor):
    """On a side of the grid or on a solid, with an edge at right angles to it."""
    keys = "grid.cells=96 24;grid.height=0.016;time.fps=60"
    keys += box_of("liquid water", [0, floor], [0.02, floor + 0.006], "surface_tension=0.073")
    keys += section("liquid water", "viscosity=1e-4")
    if floor:
        keys += box_of("obstacle floor", [-1, -1], [1, floor])
    run = simulate(keys, 60, 6)
    h = 0.016 / 24
    depths = run["liquid"][5:, :, :10].sum(axis=1) * h
    assert depths.mean() == pytest.approx(np.sqrt(2 * 0.073 / (1000 * GRAVITY)), rel=0.1)


def test_tension_that_is_too_stiff_for_the_substeps_does_not_burst_a_drop():
    keys = weightless_drop(2, 32, 24, f"radius={DROP_RADIUS}", keys="time.max_substeps=2")
    run = simulate(keys + ";liquid drop.surface_tension=1e6", 48)
    area = filled(run["surface"], 1 / 32).mean()
    assert area == pytest.approx(np.pi * DROP_RADIUS**2, rel=0.02)
