"""The force and the torque on obstacles, as probes write them."""

import numpy as np
import pytest
from load_flows import AIR_DENSITY, added_mass, buoyancy, channel_drag, loads, spinning_torque
from running import section
from stepping import simulate

BOTH_RATES = pytest.mark.parametrize("fps", [24, 240])


@BOTH_RATES
@pytest.mark.parametrize(("dim", "n", "allowed"), [(2, 16, 0.01), (2, 32, 0.01), (3, 16, 0.03)])
def test_buoyancy_is_the_weight_of_what_is_displaced(dim, n, allowed, fps):
    assert buoyancy(dim, n, fps) == pytest.approx(1, abs=allowed)


@pytest.mark.parametrize(("method", "allowed"), [("flip", 0.02), ("sph", 0.05)])
def test_water_lifts_a_disc_as_archimedes_says(method, allowed):
    keys = f"grid.cells=24 24;liquids.method={method}"
    keys += section("liquid water", "shape=box;center=0.5 0.4;size=1 0.8")
    keys += section("obstacle body", "center=0.5 0.4;radius=0.2")
    assert loads(keys, 4)["force_y"][-1] == pytest.approx(9810 * np.pi * 0.2**2, rel=allowed)


def test_a_heavy_gas_lifts_by_what_it_weighs_more_than_air():
    keys = "grid.cells=24 24;combustion.model=physical;fluid.density_ratio=1.5"
    keys += section("obstacle body", "center=0.5 0.4;radius=0.2")
    lift = loads(keys, 3, density=np.ones((24, 24)))["force_y"][-1]
    assert lift == pytest.approx(0.5 * AIR_DENSITY * 9.81 * np.pi * 0.2**2, rel=0.02)


@BOTH_RATES
def test_added_mass_converges_at_first_order(fps):
    coarse, fine = added_mass(2, 32, fps), added_mass(2, 64, fps)
    assert 1 < fine < 1.12
    assert 2 * fine - coarse == pytest.approx(1, abs=0.05)


@BOTH_RATES
def test_a_fast_disc_feels_the_push_of_every_substep(fps):
    """At 24 frames a second it uncovers several cells in each."""
    assert added_mass(2, 64, fps, acceleration=2) == pytest.approx(1.15, abs=0.15)


@BOTH_RATES
def test_a_spinning_disc_has_couettes_torque(fps):
    assert spinning_torque(32, fps) == pytest.approx(1, abs=0.13)


def test_a_cylinder_in_a_channel_has_the_published_drag():
    assert channel_drag(10, 24, seconds=2) == pytest.approx(1, abs=0.06)


@BOTH_RATES
@pytest.mark.parametrize("x", [0.5, 0.52, 0.01, 0.995])
def test_a_thin_wall_across_a_periodic_channel_bears_all_of_a_push(x, fps):
    keys = f"grid.cells=16 16;time.fps={fps};boundary.left=periodic;boundary.right=periodic"
    keys += section("force push", "direction=1 0;strength=3")
    keys += section("obstacle body", f"shape=box;size=0.002 2;center={x} 0.25")
    load = loads(keys, 3)
    assert load["force_x"][-1] == pytest.approx(3 * AIR_DENSITY, rel=0.01)
    assert load["torque_z"][-1] == pytest.approx(-0.25 * 3 * AIR_DENSITY, rel=0.01)


@BOTH_RATES
def test_a_plate_under_a_sliding_lid_has_the_shear_stress(fps):
    keys = f"grid.cells=8 16;time.fps={fps};fluid.viscosity=1"
    keys += section("boundary", "all=periodic;bottom=wall;top=wall;top_velocity=2 0")
    keys += section("obstacle body", "shape=box;size=2 0.5;center=0.25 0;surface=no-slip")
    drag = loads(keys, fps // 2)["force_x"][-1]
    assert drag == pytest.approx(AIR_DENSITY * 2 / 0.75 * 0.5, rel=0.01)


def test_solids_that_touch_each_bear_the_pressure_on_their_own_faces():
    """A colliding emitter stands on a block, against the left side, in heavy smoke. That thins
    out across the open top, so it weighs as if it ended a quarter of a cell lower."""
    keys = "grid.cells=16 16;boundary.top=open;fluid.density_buoyancy=-2;time.fps=240"
    keys += section("obstacle block", "shape=box;center=0.25 0.125;size=0.5 0.25")
    keys += section("emitter crate", "shape=box;center=0.125 0.375;size=0.25 0.25;collide=on")
    keys += ";probe block.target=block;probe crate.target=emitter crate"
    probes = simulate(keys, 2, density=np.ones((16, 16)))["probes"]
    heights = {"block.force_x": 0.125, "block.force_y": 0.25}
    heights |= {"crate.force_x": 0.375, "crate.force_y": 0.5}
    for name, y in heights.items():
        pressure = AIR_DENSITY * 2 * (1 - 1 / 64 - y)
        assert probes[name][-1] == pytest.approx(-pressure * 0.25, rel=0.005), name


def test_an_obstacle_bears_nothing_while_it_is_not_there():
    keys = "grid.cells=16 16;boundary.all=open;wind.velocity=1 0;time.fps=10"
    keys += section("obstacle body", "center=0.5 0.5;radius=0.15;start=0.2;stop=0.5")
    assert list(loads(keys, 7)["force_x"] != 0) == [0, 0, 1, 1, 1, 0, 0]
