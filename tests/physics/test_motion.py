"""What an obstacle or an emitter does inside a frame counts, whatever its poses at the ends."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate


def mean_speed(run):
    return np.sqrt((run["u"][-1] ** 2).mean() + (run["v"][-1] ** 2).mean())


# Each is back in its first pose at the end of every frame at 24 fps.
ROUND_TRIPS = {
    "spin": "shape=box;center=0.5 0.5;size=0.5 0.1;spin=8640",
    "small spin": "shape=box;center=0.5 0.5;size=0.16 0.08;spin=8640",
    "turning path": "shape=box;size=0.5 0.1;loop=on;path=0: 0.5 0.5 @ 0 | 1/24: 0.5 0.5 @ 360",
    "piston": "radius=0.15;loop=on;path=0: 0.3 0.5 | 1/48: 0.6 0.5 | 1/24: 0.3 0.5",
    "vibration": "radius=0.15;loop=on;path=0: 0.5 0.5 | 1/48: 0.52 0.5 | 1/24: 0.5 0.5",
}


@pytest.mark.parametrize("n", [32, 48])
@pytest.mark.parametrize("motion", ROUND_TRIPS)
def test_an_obstacle_that_returns_within_a_frame_stirs_the_air(motion, n):
    keys = f"grid.cells={n} {n};fluid.viscosity=0.02" + section("obstacle o", ROUND_TRIPS[motion])
    slow, fast = (mean_speed(simulate(f"{keys};time.fps={fps}", fps // 8)) for fps in (24, 240))
    assert fast > 0.05
    assert slow == pytest.approx(fast, rel=0.1)


@pytest.mark.parametrize("n", [32, 64])
@pytest.mark.parametrize("fps", [24, 240])
def test_an_emitter_goes_round_the_corners_of_its_path(fps, n):
    path = "0: 0.2 0.2 | 0.01: 0.8 0.2 | 0.02: 0.8 0.8 | 0.04: 0.2 0.2"
    keys = f"grid.cells={n} {n};time.fps={fps}"
    keys += section("emitter e", f"radius=0.04;density_rate=1;stop=0.04;path={path}")
    smoke = simulate(keys, fps // 24)["density"][0]
    x, y = centers(n, n)
    # It spends 0.01 s on each of the short sides and 0.02 s on the long one.
    assert smoke.mean() == pytest.approx(np.pi * 0.04**2 * 0.04, rel=0.01)
    assert np.average(x, weights=smoke) == pytest.approx((0.5 + 0.8 + 2 * 0.5) / 4, abs=0.01)
    assert np.average(y, weights=smoke) == pytest.approx((0.2 + 0.5 + 2 * 0.5) / 4, abs=0.01)


@pytest.mark.parametrize("fps", [24, 240])
def test_an_emitter_that_turns_once_in_a_frame_fills_its_circle(fps):
    keys = f"grid.cells=64 64;time.fps={fps}"
    keys += section("emitter e", "shape=box;center=0.5 0.5;size=0.6 0.06;spin=8640;density=1")
    smoke = simulate(keys, fps // 24)["density"][0]
    x, y = centers(64, 64)
    assert (smoke[np.hypot(x - 0.5, y - 0.5) < 0.29] == 1).all()
    assert (smoke[np.hypot(x - 0.5, y - 0.5) > 0.31] == 0).all()


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("shape", ["radius=0.02", "shape=box;size=0.02 0.2"])
def test_a_small_emitter_in_a_wind_leaves_an_unbroken_trail(shape, fps):
    keys = f"grid.cells=64 64;time.fps={fps};boundary.all=open;wind.velocity=1.4 0"
    keys += section("emitter e", f"center=0.2 0.5;density=1;{shape}")
    assert simulate(keys, fps // 2)["density"][0, 32, 14:50].min() > 0.9


@pytest.mark.parametrize("fps", [24, 240])
def test_smoke_from_an_inflow_decays_for_as_long_as_it_has_been_inside(fps):
    keys = f"grid.cells=64 64;time.fps={fps};fluid.density_decay=10"
    keys += section("boundary", "left=inflow;left_velocity=1 0;left_density=1;right=open")
    assert simulate(keys, fps // 2)["density"].mean() == pytest.approx(-np.expm1(-5) / 10, rel=0.08)
