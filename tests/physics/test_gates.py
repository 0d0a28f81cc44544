"""Obstacles that start and stop, and sizes that change, in water and in pictures."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import centers, flue, section, sets
from stepping import simulate

METHODS = ["flip", "sph"]
DAM = "grid.cells=24 12" + section("liquid water", "shape=box;center=0.25 0.25;size=0.5 0.5")
GATE = section("obstacle gate", "shape=box;center=0.51 0.5;size=0.02 3")


def middle_of(liquid: np.ndarray) -> float:
    x, _ = centers(24, 12)
    return float((liquid * x).sum() / liquid.sum())


@pytest.mark.parametrize("method", METHODS)
def test_a_gate_that_stops_inside_a_frame_starts_a_dam_break_then(method: str) -> None:
    keys = f"{DAM};liquids.method={method}"
    gated = simulate(f"{keys}{GATE};obstacle gate.stop=0.06;time.fps=20", 6, every=1)
    lag = 0.025 if method == "flip" else 0  # its velocities are half a step ahead of its positions
    free = simulate(f"{keys};time.fps={6 / (0.24 - lag)}", 6)
    assert middle_of(gated["liquid"][0]) == pytest.approx(0.25, abs=0.005)
    assert gated["particles"] == free["particles"]
    assert middle_of(free["liquid"][0]) > 0.32
    # A gate that waited for the end of its frame would leave the water 0.03 m behind.
    assert middle_of(gated["liquid"][-1]) == pytest.approx(middle_of(free["liquid"][0]), abs=0.008)


@pytest.mark.parametrize("method", METHODS)
def test_an_obstacle_that_starts_in_water_loses_none_and_throws_none(method: str) -> None:
    keys = f"grid.cells=16 16;time.fps=24;liquids.method={method}"
    keys += section("liquid water", "shape=box;center=0.5 0.25;size=1 0.5")
    keys += section("obstacle rock", "center=0.5 0.25;radius=0.15;start=0.06")
    run = simulate(keys, 3, every=1)
    x, y = centers(16, 16)
    in_rock = np.hypot(x - 0.5, y - 0.25) < 0.1
    assert run["liquid"][0][in_rock].min() > 0.95
    assert run["liquid"][-1][in_rock].max() < 0.05
    assert run["particles"] == 2 * 16 * 16
    assert run["liquid"][-1][y > 0.5].sum() / 16**2 == pytest.approx(np.pi * 0.15**2, rel=0.2)
    assert max(np.abs(run["u"]).max(), np.abs(run["v"]).max()) < 1


def test_a_tap_that_widens_gives_its_speed_times_its_mean_width() -> None:
    keys = "grid.cells=32 32;time.fps=24"
    keys += section(
        "tap t", "shape=box;center=0.5 0.8;size=0: 0.1 0.1 | 0.25: 0.5 0.1;velocity=0 -1"
    )
    assert simulate(keys, 6)["particles"] / 64**2 == pytest.approx(0.3 * 0.25, rel=0.05)


def test_a_drain_that_grows_takes_the_water_that_it_comes_to() -> None:
    keys = "grid.cells=16 16;time.fps=24;liquids.gravity=0"
    keys += section("liquid water", "shape=box;center=0.5 0.5;size=0.75 0.75")
    keys += section("drain d", "center=0.5 0.5;radius=0: 0.05 | 0.125: 0.3")
    left = simulate(keys, 3)["particles"] / 32**2
    assert left == pytest.approx(0.75**2 - np.pi * 0.3**2, rel=0.05)


@pytest.mark.parametrize("grid", ["16 16", "16 16;waves.depth=0.1", "12 12 12"])
def test_an_obstacle_is_drawn_only_while_it_is_there(grid: str, tmp_path: Path) -> None:
    def pictures(name: str, keys: str) -> list[np.ndarray]:
        words = ["--write=png", "--frames=3", "--threads=1", f"--out={tmp_path / name}"]
        keys = f"grid.cells={grid};time.fps=10;render.width=48;render.height=48{keys}"
        flue("run", os.devnull, *words, *sets(keys))
        return [np.array(Image.open(path), int) for path in sorted(tmp_path.glob(f"{name}/*.png"))]

    center = "0.5 0.5 0.5" if grid.startswith("12") else "0.5 0.5"
    rock = section("obstacle rock", f"center={center};radius=0.25")
    empty, solid = pictures("empty", ""), pictures("solid", rock)
    timed = pictures("timed", f"{rock};obstacle rock.start=0.2;obstacle rock.stop=0.3")
    assert np.abs(solid[1] - empty[1]).max() > 20
    for picture, wanted in zip(timed, [empty[0], solid[1], empty[2]], strict=True):
        assert np.abs(picture - wanted).max() <= 1
