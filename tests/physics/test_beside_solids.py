"""Emitters that touch solids give all that they should, and smoke does not stick to solids."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate

BURNER_AREA = 0.2 * 0.01


def burner_on_table(n, fps, thickness, degrees, keys):
    """The burner lies flat on the table's top, which passes through (0.5, 0.3)."""
    up = np.array([-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])

    def box(height, size):
        x, y = (0.5, 0.3) + height * up
        return f"shape=box;center={x} {y};size={size};rotation={degrees}"

    keys = f"grid.cells={n} {n};time.fps={fps}" + section("emitter e", keys)
    keys += section("emitter e", box(0.005, "0.2 0.01"))
    keys += section("obstacle table", box(-thickness / 2, f"0.6 {thickness}"))
    x, y = centers(n, n)
    return simulate(keys, fps // 4), (x - 0.5) * up[0] + (y - 0.3) * up[1]


@pytest.mark.parametrize("degrees", [0, 25])
@pytest.mark.parametrize("thickness", [0.2, 0.002])
@pytest.mark.parametrize("n, fps", [(15, 24), (25, 240), (32, 24), (33, 240), (128, 24)])
def test_a_thin_burner_on_a_table_gives_its_all_above_it(n, fps, thickness, degrees):
    run, height = burner_on_table(n, fps, thickness, degrees, "density_rate=2;temperature=500")
    assert run["density"].mean() == pytest.approx(2 * BURNER_AREA / 4, rel=1e-3)
    assert (run["temperature"] == 500).sum() >= 0.15 * n
    assert not run["density"][0][height < 0].any()
    assert not run["temperature"][0][height < 0].any()


@pytest.mark.parametrize("n", [16, 64])
@pytest.mark.parametrize("wall", ["obstacle", "stroke"])
def test_a_half_buried_emitter_gives_half(wall, n):
    keys = f"grid.cells={n} {n}" + section("emitter e", "center=0.5 0.4;radius=0.1;density_rate=2")
    ground = {
        "obstacle": "shape=box;center=0.5 0.2;size=2 0.4",
        "stroke": "brush=wall;from=-1 0.2;to=2 0.2;radius=0.2",
    }
    keys += section(f"{wall} ground", ground[wall])
    assert simulate(keys, 30)["density"].mean() == pytest.approx(np.pi * 0.1**2 / 2, rel=0.02)


def test_a_burner_gives_its_all_when_a_table_appears_under_it():
    keys = "grid.cells=32 32"
    keys += section("emitter e", "shape=box;center=0.5 0.305;size=0.2 0.01;density_rate=2")
    keys += section("stroke table", "time=0.25;brush=wall;from=0 0.2;to=1 0.2;radius=0.1")
    totals = simulate(keys, 45, every=15)["density"].mean(axis=(1, 2))
    assert totals[2] - totals[1] == pytest.approx(2 * BURNER_AREA / 4, rel=1e-3)


BURNER = "shape=box;center=0.5 0.305;size=0.6 0.01"
TABLE = section("obstacle table", "shape=box;center=0.5 0.15;size=3 0.3")
FURNITURE = {
    "pot": TABLE + section("obstacle pot", "shape=box;center=0.5 0.41;size=0.06 0.2"),
    "supports": section("obstacle a", "shape=box;center=0.2 0.15;size=0.4 0.3")
    + section("obstacle b", "shape=box;center=0.8 0.15;size=0.4 0.3"),
}


@pytest.mark.parametrize("n", [22, 32])
@pytest.mark.parametrize("furniture", FURNITURE)
def test_a_thin_burner_holds_its_value_wherever_there_is_air_above_it(furniture, n):
    keys = f"grid.cells={n} {n}{FURNITURE[furniture]}" + section("emitter e", f"{BURNER};density=1")
    assert simulate(keys, 1)["density"].sum() >= 0.54 * n - 1


def test_a_burner_under_a_thin_lid_gives_nothing_above_it():
    keys = f"grid.cells=50 50{TABLE}" + section("emitter e", f"{BURNER};density_rate=1")
    keys += section("obstacle lid", "shape=box;center=0.5 0.34;size=3 0.002")
    smoke = simulate(keys, 60)["density"][0]
    assert smoke.mean() == pytest.approx(0.6 * 0.01, rel=1e-3)
    assert not smoke[17:].any()


# Each has cell centres on its surface, or within a few thousandths of a cell outside it.
GRAZING = {
    "cylinder": "center=0.6 0.51;radius=0.1",
    "box": "shape=box;center=0.6 0.5;size=0.2 0.1979",
}


@pytest.mark.parametrize("scheme", ["split", "maccormack"])
@pytest.mark.parametrize("shape, fps", [("cylinder", 24), ("box", 60)])
def test_a_wind_flushes_all_smoke_off_a_solid(shape, fps, scheme):
    keys = f"grid.cells=128 96;time.fps={fps};solver.advection={scheme}"
    keys += section("boundary", "left=inflow;left_velocity=1 0;right=open")
    keys += section("obstacle o", GRAZING[shape])
    assert simulate(keys, 14 * fps, density=np.ones((96, 128)))["density"].max() < 0.02
