"""Detail in the built-in scenes, as a user gets it."""

import numpy as np
from stepping import simulate


def with_and_without_eddies(scene, cells, frames):
    keys = f"grid.cells={cells};detail.factor=3;detail.strength="
    return [simulate(f"{keys}{strength}", frames, scene=scene) for strength in (1, 0)]


def test_the_candle_stays_smooth():
    stirred, plain = with_and_without_eddies("candle", "24 36", 30)
    assert stirred["temperature"].shape == (1, 3 * 36, 3 * 24)
    difference = np.abs(stirred["temperature"] - plain["temperature"]).sum()
    assert difference < 0.01 * plain["temperature"].sum()


def test_a_plume_gains_detail_and_keeps_its_velocity_and_its_smoke():
    stirred, plain = with_and_without_eddies("plume2d", "48 48;time.dt=0.04", 60)
    coarse = simulate("grid.cells=48 48;time.dt=0.04", 60, scene="plume2d")
    assert np.array_equal(stirred["v"], coarse["v"])
    assert np.abs(stirred["density"] - plain["density"]).sum() > 0.1 * plain["density"].sum()
    patches = stirred["density"].reshape(12, 12, 12, 12).mean(axis=(1, 3))
    wanted = coarse["density"].reshape(12, 4, 12, 4).mean(axis=(1, 3))
    assert np.abs(patches - wanted).sum() < 0.15 * wanted.sum()
