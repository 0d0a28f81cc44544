"""The physical model beside solids, wind, forces, liquids, detail and a following grid."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate

GAS = "combustion.model=physical;time.dt=0.04;grid.cells=32 32"
OUTDOORS = f"{GAS};grid.cells=32 48;grid.height=2;boundary.all=open;boundary.bottom=wall"
POWER = 60  # kW
PROPANE_HEAT = 43700  # kJ/kg
PROPANE_RADIATED = 0.29
AIR_HEAT = 1.204 * 1.005  # kJ/(m^3 K)


def burner(keys=""):
    """A pool fire, with a probe of its totals."""
    pool = f"shape=box;center=0.6 0.04;size=0.3 0.08;power={POWER};{keys}"
    return section("emitter.burner", pool) + ";probe.all.measure=heat_released total_fuel"


def centroid(field):
    """Its x and y, in cells."""
    y, x = np.indices(field.shape) + 0.5
    return np.array([(x * field).sum(), (y * field).sum()]) / field.sum()


BALL = "shape=sphere;center=0.6 0.4;radius=0.12"
SURROUNDINGS = {
    "half_buried": burner() + section("obstacle.o", "shape=box;center=0.45 0;size=0.3 0.4"),
    "under_a_thin_plate": burner()
    + section("obstacle.o", "shape=box;center=0.6 0.4;size=0.5 0.005;rotation=10"),
    "under_a_paddle": burner()
    + section("obstacle.o", "shape=box;center=0.6 0.3;size=0.5 0.06;spin=300"),
    "moving": burner(f"{BALL};path=0: 0.3 0.4 | 1: 1 0.4"),
    "moving_and_solid": burner(f"{BALL};collide=on;path=0: 0.3 0.4 | 1: 1 0.4"),
    "across_a_periodic_side": burner("center=0.15 0.04")
    + ";boundary.left=periodic;boundary.right=periodic;wind.velocity=-1 0",
    "in_a_vortex": burner() + section("force.f", "kind=vortex;center=0.6 0.5;radius=0.4"),
    "in_a_viscous_gas": burner() + ";fluid.viscosity=0.01;fluid.heat_diffusion=0.01",
}


@pytest.mark.parametrize("name", SURROUNDINGS)
def test_all_of_a_burners_fuel_is_burnt_or_still_there(name):
    run = simulate(OUTDOORS + SURROUNDINGS[name], 20)
    released = run["probes"]["all.heat_released"].sum() * 0.04
    unburnt = run["probes"]["all.total_fuel"][-1] * PROPANE_HEAT
    assert released + unburnt == pytest.approx(POWER * 0.8, rel=0.01)
    assert released > 3 * unburnt


def test_a_flame_leans_further_in_a_stronger_wind():
    leans = []
    for wind in (0, 0.7, 3):
        heat = simulate(f"{OUTDOORS}{burner()};wind.velocity={wind} 0", 40, 2)["temperature"]
        x, y = centroid(heat[5:].mean(axis=0))
        leans.append(np.degrees(np.arctan2(x - 0.6 * 24, y)))
    assert abs(leans[0]) < 10
    assert leans[0] + 10 < leans[1] < leans[2] - 10


def test_a_burner_that_blows_shares_its_heat_with_the_air_that_it_blows():
    keys = f"{OUTDOORS};fluid.gravity=0" + burner(f"{BALL};center=0.67 1;normal_speed=0.5")
    air = 0.5 * 2 * np.pi * 0.12  # m^2/s
    wanted = (1 - PROPANE_RADIATED) * POWER / (AIR_HEAT * air)
    assert simulate(keys, 30)["temperature"].max() == pytest.approx(wanted, rel=0.15)


@pytest.mark.parametrize(
    "sucking", [section("emitter.e", "normal_speed=-1"), section("force.e", "kind=sink")]
)
def test_suction_does_not_concentrate_smoke(sucking):
    name = sucking[1:].partition(".")[0]
    keys = f"{GAS};boundary.all=open{sucking};{name}.e.center=0.5 0.5;{name}.e.radius=0.1"
    assert simulate(keys, 6, 1, density=np.ones((32, 32)))["density"].max() < 1.1


@pytest.mark.parametrize("dt", [1 / 24, 1 / 240])
def test_light_gas_rises_through_a_drag_at_its_terminal_speed(dt):
    keys = f"{GAS};grid.cells=8 8;time.dt={dt};boundary.all=periodic;fluid.density_ratio=0.25"
    keys += ";force.f.kind=drag;force.f.strength=50"
    run = simulate(keys, round(0.25 / dt), density=np.ones((8, 8)))
    assert run["v"].mean() == pytest.approx(9.81 * (1 - 0.25) / 0.25 / 50, rel=0.01)


def test_a_jet_is_the_same_in_gas_of_any_density():
    keys = f"{GAS};fluid.gravity=0" + section("emitter.e", "center=0.5 0.3;velocity=0 1")
    smoke = np.ones((32, 32))
    air, heavy = (simulate(f"{keys};fluid.density_ratio={r}", 8, density=smoke) for r in (1, 30))
    assert np.abs(heavy["v"] - air["v"]).max() < 0.02


def test_an_inflow_fills_a_duct_with_its_hot_smoke():
    keys = f"{GAS};grid.cells=16 16;fluid.gravity=0;boundary.right=open;boundary.left=inflow"
    keys += section("boundary", "left_velocity=2 0;left_temperature=500;left_density=0.5")
    run = simulate(keys, 25)
    assert run["temperature"] == pytest.approx(500, rel=0.01)
    assert run["density"] == pytest.approx(0.5, rel=0.01)


def blob(cells, y, radius):
    """Smoke in a disc half way across a square grid."""
    across, up = centers(cells, cells)
    return np.clip((radius - np.hypot(across - 0.5, up - y)) * cells + 0.5, 0, 1)


def test_helium_rises_over_a_pool_as_it_does_over_a_floor():
    keys = f"{GAS};time.dt=0.01;boundary.top=open;fluid.density_ratio=0.14"
    slab = "shape=box;center=0.5 0;size=2 0.25"
    smoke = blob(32, 0.5, 0.12)
    floor, pool = (
        simulate(keys + section(kind, slab), 10, density=smoke)
        for kind in ("obstacle.o", "liquid.l")
    )
    rises = [centroid(run["density"][-1])[1] - 16 for run in (floor, pool)]
    assert rises[0] > 0.5
    assert rises[1] == pytest.approx(rises[0], rel=0.05)


def test_water_puts_a_fire_out():
    keys = OUTDOORS + burner() + ";boundary.left=wall;boundary.right=wall"
    keys += section("tap.t", "center=0.15 0.3;radius=0.1;velocity=0 -2;start=0.4")
    run = simulate(keys, 50)
    released = run["probes"]["all.heat_released"]
    assert released[5:10].mean() > POWER / 2
    assert released[-5:].mean() < POWER / 100


@pytest.mark.parametrize("ratio", [0.14, 5])
def test_a_following_grid_keeps_up_with_light_and_heavy_gas(ratio):
    keys = f"{GAS};grid.cells=128 128;boundary.all=open;time.dt=0.4;fluid.density_ratio={ratio}"
    smoke = blob(128, 0.5, 0.04)
    whole, window = (simulate(f"{keys};grid.follow={f}", 1, density=smoke) for f in ("off", "on"))
    assert not window["warnings"]
    assert window["density"].sum() == pytest.approx(smoke.sum(), rel=0.01)
    rises = [centroid(run["density"][-1])[1] - 64 for run in (whole, window)]
    assert rises[0] * np.sign(1 - ratio) > 10
    assert rises[1] == pytest.approx(rises[0], rel=0.05)


def test_a_following_grid_keeps_up_with_a_fire_from_its_first_frame():
    keys = f"{OUTDOORS};grid.cells=128 128;grid.height=4;time.dt=1.4" + burner("center=2 0.04")
    whole, window = (simulate(f"{keys};grid.follow={f}", 1) for f in ("off", "on"))
    assert not window["warnings"]
    assert window["density"].sum() == pytest.approx(whole["density"].sum(), rel=0.03)
    heights = [centroid(run["density"][-1])[1] for run in (whole, window)]
    assert heights[1] == pytest.approx(heights[0], rel=0.1)


@pytest.mark.parametrize("name", ["half_buried", "moving_and_solid"])
def test_detail_sharpens_a_fire_and_keeps_its_shape_and_its_totals(name):
    keys = OUTDOORS + SURROUNDINGS[name]
    coarse, fine = (simulate(f"{keys};detail.factor={factor}", 20) for factor in (1, 3))
    assert np.array_equal(fine["v"], coarse["v"])
    for field in ("temperature", "density", "fuel"):
        patches = fine[field].reshape(12, 12, 8, 12).mean(axis=(1, 3))
        wanted = coarse[field].reshape(12, 4, 8, 4).mean(axis=(1, 3))
        assert patches.sum() == pytest.approx(wanted.sum(), rel=0.03)
        assert np.abs(patches - wanted).sum() < 0.25 * wanted.sum()
    steepest = [np.abs(np.diff(run["density"])).max() for run in (coarse, fine)]
    assert 3 * steepest[1] > 1.5 * steepest[0]
    assert fine["temperature"].max() < 1.2 * coarse["temperature"].max()
