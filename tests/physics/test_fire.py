"""Burning, cooling and the flame front, against the equations that they stand for."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate

FLAME_SPEED = 0.4
STILL_FUEL = f"combustion.burn_rate=20;combustion.flame_speed={FLAME_SPEED}"


def front_radii(fuel, directions):
    """How far the fire has gone from the middle of the box, in a cone round each direction."""
    cells = fuel.shape[::-1]
    offset = np.stack(centers(*cells), axis=-1) - 0.5
    radius = np.linalg.norm(offset, axis=-1)
    radii = []
    for direction in directions:
        cone = offset @ direction > 0.98 * radius * np.linalg.norm(direction)
        # A cell lights when it has burnt a fifth of its fuel, which is ignition / heat.
        lit = (fuel[cone] < 0.8001).sum() / (radius[cone] < 0.45).sum()
        radii.append(0.45 * lit ** (1 / fuel.ndim))
    return np.array(radii)


@pytest.mark.parametrize("keys", ["", "combustion.burn_rate=4;fluid.cooling=3;fluid.radiation=500"])
@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("cells", [(64, 64), (256, 256), (48, 48, 48)])
def test_fire_spreads_as_a_circle_at_the_flame_speed(cells, fps, keys):
    position = np.stack(centers(*cells), axis=-1)
    match = np.where(np.linalg.norm(position - 0.5, axis=-1) < 0.1, 1000.0, 0)
    keys = f"grid.cells={' '.join(map(str, cells))};time.fps={fps};{STILL_FUEL};{keys}"
    run = simulate(keys, fps * 3 // 4, every=fps // 4, fuel=np.ones(cells), temperature=match)
    directions = np.array([(1, 0, 0), (0, -1, 0), (5, 2, 0), (-1, 1, 0), (1, 1, 1), (2, -1, 4)])
    directions = directions[:, : len(cells)]
    early, late = (front_radii(run["fuel"][k], directions) for k in (0, 2))
    # Fast marching is first order, so a diagonal lags by about a cell in 3D.
    assert np.ptp(late) < (0.04 * late.min() if len(cells) == 2 else 1.5 / cells[0])
    assert (late - early).mean() / 0.5 == pytest.approx(FLAME_SPEED, rel=0.04)


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("n", [32, 96])
def test_the_front_follows_a_wall_and_does_not_cross_it(n, fps):
    x, y = centers(n, n)
    keys = f"grid.cells={n} {n};time.fps={fps};{STILL_FUEL}"
    keys += section("obstacle wall", "shape=box;center=0.5 0.5;size=2 0.001")
    match = np.where((x < 0.125) & (y < 0.5), 1000.0, 0)
    fuel = simulate(keys, fps * 3 // 2, fuel=np.ones((n, n)), temperature=match)["fuel"][0]
    assert (fuel[y > 0.5] == 1).all()
    assert (fuel[n // 2 - 1] < 0.8001).mean() == pytest.approx(0.125 + 1.5 * FLAME_SPEED, abs=1 / n)


def test_fuel_that_is_too_lean_to_reach_ignition_stops_the_front():
    x, _ = centers(64, 8)
    fuel = np.where(x < 3, 1.0, 0.15)
    keys = f"grid.cells=64 8;{STILL_FUEL};combustion.flame_speed=4"
    left = simulate(keys, 120, fuel=fuel, temperature=np.where(x < 1, 900.0, 0))["fuel"][0]
    assert (left[x < 3] < 0.01).all()
    assert left[x > 3] == pytest.approx(0.15)


def test_the_built_in_fuse_burns_as_far_on_any_grid():
    burnt = [
        simulate(f"grid.cells={2 * n} {n}", 150, scene="fuse")["fuel_burnt"] for n in (64, 128, 256)
    ]
    assert max(burnt) < 1.1 * min(burnt)


@pytest.mark.parametrize("fps", [10, 24, 60, 240])
@pytest.mark.parametrize("held", [210, 400])
def test_held_fuel_lights_and_settles_where_heating_balances_cooling(held, fps):
    burn_rate, heat, cooling, radiation, ambient = 40, 3300, 16, 700, 293.15
    keys = f"grid.cells=16 16;time.fps={fps};fluid.cooling={cooling};fluid.radiation={radiation}"
    keys += section("combustion", f"burn_rate={burn_rate};heat={heat};ignition=200")
    keys += section("emitter e", f"center=0.5 0.5;radius=0.2;fuel=1;temperature={held}")
    run = simulate(keys, fps // 2)
    kelvin = np.arange(5000.0)
    loss = cooling * kelvin + radiation * ((kelvin + ambient) ** 4 - ambient**4) / 1e12
    assert run["temperature"].max() == pytest.approx(
        np.interp(burn_rate * heat, loss, kelvin), rel=0.01
    )
    assert run["fuel"].max() == 1


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("field, decay", [("density", "density_decay"), ("temperature", "cooling")])
@pytest.mark.parametrize("rate", [1, 50])
def test_a_rate_against_decay_follows_its_exponential(rate, field, decay, fps):
    keys = f"grid.cells=16 16;time.fps={fps};fluid.{decay}={rate}"
    keys += section("emitter e", f"center=0.5 0.5;radius=0.2;{field}_rate=3")
    total = simulate(keys, fps // 4)[field].mean()
    assert total == pytest.approx(3 * np.pi * 0.2**2 * -np.expm1(-rate / 4) / rate, rel=1e-3)


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("n", [16, 32])
def test_a_fast_torch_leaves_a_trail_that_ages_smoothly(n, fps):
    speed, burn_rate = 14.4, 10
    keys = f"grid.cells={8 * n} {n};grid.height=0.5;time.fps={fps};fluid.cooling=4"
    keys += f";combustion.burn_rate={burn_rate}"
    path = "0: 0.2 0.25 | 0.25: 3.8 0.25"
    keys += section("emitter torch", f"radius=0.05;fuel=1;temperature=900;path={path}")
    fuel = simulate(keys, fps // 4)["fuel"][0, n // 2]
    x = centers(8 * n, n)[0][0] / 2
    behind = (x > 0.5) & (x < 3.7)
    age = (3.8 - 0.05 - x[behind]) / speed
    assert fuel[behind] == pytest.approx(np.exp(-burn_rate * age), rel=0.025)
