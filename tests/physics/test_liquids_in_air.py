"""Liquids are moving solids to the air, and put out fire."""

import numpy as np
import pytest
from liquid_flows import box_of
from running import section
from stepping import simulate

RUNS = [("flip", 24, 32), ("flip", 240, 16), ("sph", 24, 32), ("sph", 240, 16)]
each_run = pytest.mark.parametrize(("method", "fps", "cells"), RUNS)

FIRE = ";boundary.top=open;fluid.heat_buoyancy=0.005;combustion.burn_rate=6;combustion.heat=1000"
BURNER = section("emitter burner", "center=0.8 0.08;radius=0.06;fuel=1;temperature=900")


def box(method, fps, cells):
    return f"grid.cells={cells} {cells};time.fps={fps};liquids.method={method}"


@each_run
def test_water_that_rises_in_one_arm_of_a_tube_drives_its_volume_of_air_out(method, fps, cells):
    keys = box(method, fps, cells) + ";boundary.top=open"
    keys += box_of("obstacle wall", [0.499, 0.25], [0.501, 2])
    keys += box_of("liquid water", [0, 0], [1, 0.375])
    keys += section("stroke fill", "time=0;brush=pour;from=0.25 0.3;to=0.25 0.6;radius=0.25")
    run = simulate(keys, fps // 2, fps // 24, density=np.ones((cells, cells)))
    right = slice(cells // 2, cells)
    held = run["liquid"][:, :, right].sum(axis=(1, 2)) / cells**2
    outflow = run["v"][:, -1, right].sum(axis=1) / cells
    assert held[-1] - held[0] > 0.05
    assert np.trapz(outflow, dx=1 / 24) == pytest.approx(held[-1] - held[0], rel=0.08)


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize(("height", "seconds"), [(0.125, 1), (0.875, 0.25)])
def test_a_tap_drives_its_own_volume_of_air_out_of_the_top(fps, height, seconds):
    """The high tap's stream has not landed yet. It would then trap air, which the water crushes."""
    keys = box("flip", fps, 32) + ";boundary.top=open" + box_of("liquid water", [0, 0], [1, 0.25])
    keys += box_of("tap spout", [0.25, height - 0.0625], [0.375, height + 0.0625], "velocity=1 0")
    run = simulate(keys, int(fps * seconds), fps // 24, density=np.ones((32, 32)))
    assert run["v"][:, -1].mean() == pytest.approx(0.125, rel=0.1)


@each_run
def test_a_dam_break_in_a_closed_box_keeps_even_smoke_even_and_out_of_the_water(method, fps, cells):
    keys = box(method, fps, cells) + box_of("liquid water", [0, 0], [0.375, 0.75])
    keys += section("obstacle rock", "center=0.7 0;radius=0.12")
    run = simulate(keys, 3 * fps // 2, fps // 4, density=np.ones((cells, cells)))
    smoke = run["density"]
    assert not smoke[run["surface"] < 0].any()
    assert smoke.sum(axis=(1, 2)) == pytest.approx(smoke[0].sum(), rel=1e-4)
    assert np.percentile(smoke[smoke > 0], [2, 98]) == pytest.approx(1, abs=0.1)
    assert run["unconverged_frames"] == 0


@pytest.mark.parametrize("method", ["flip", "sph"])
def test_a_falling_slab_seals_a_pocket_of_air_without_stalling_the_step(method):
    keys = f"grid.cells=10 16 10;time.fps=24;liquids.method={method};boundary.top=open"
    keys += box_of("liquid water", [0, 0.5, 0], [1, 0.6875, 1])
    run = simulate(keys, 12, 1, density=np.ones((10, 16, 10)))
    assert run["unconverged_frames"] == 0
    assert run["substeps"] <= 3 * 12
    assert np.abs(run["v"]).max() < 2 * np.sqrt(2 * 9.81 * 0.5)
    assert run["v"][5, :, -1].mean() == pytest.approx(-9.81 / 4, rel=0.1)


def test_wind_goes_round_a_drop_as_it_does_round_an_obstacle():
    keys = "grid.cells=48 32;time.fps=60;boundary.left=open;boundary.right=open;wind.velocity=1 0"
    disc = "center=0.6 0.5;radius=0.15"
    drop = simulate(keys + ";liquids.gravity=0" + section("liquid drop", disc), 6)
    rock = simulate(keys + section("obstacle rock", disc), 6)
    assert not drop["u"][0, 13:19, 17:22].any()
    assert drop["u"][0, :8] == pytest.approx(rock["u"][0, :8], abs=0.05)


@each_run
def test_a_flood_puts_out_a_burner_and_a_distant_glass_of_water_does_not(method, fps, cells):
    keys = box(method, fps, cells) + FIRE + BURNER
    wall = box_of("obstacle wall", [0.249, 0], [0.251, 0.5])
    puddle = box_of("liquid water", [0, 0], [0.25, 0.4])
    dry = simulate(keys.replace(f";liquids.method={method}", "") + wall, fps)
    beside = simulate(keys + wall + puddle, fps)
    under = simulate(keys + box_of("liquid water", [0, 0], [1, 0.25]), fps // 2)
    flooded = simulate(keys + box_of("liquid water", [0, 0], [0.5, 0.75]), fps)
    assert beside["fuel_burnt"] == pytest.approx(dry["fuel_burnt"], rel=0.05)
    assert under["fuel_burnt"] == 0
    assert not under["temperature"].any()
    assert 0.05 < flooded["fuel_burnt"] / dry["fuel_burnt"] < 0.4


@pytest.mark.parametrize(("fps", "cells"), [(60, 64), (240, 48)])
def test_air_in_the_pockets_of_a_breaking_wave_does_not_run_away(fps, cells):
    """A closing pocket squirts its air out at a few times the water's 4 m/s."""
    keys = box("flip", fps, cells) + ";boundary.top=open"
    keys += box_of("liquid water", [0, 0], [0.4, 0.8])
    keys += box_of("obstacle block", [0.6, 0], [0.7, 0.15])
    keys += section("emitter smoke", "center=0.8 0.8;radius=0.05;density=1")
    run = simulate(keys, 3 * fps, fps // 20)
    assert 4 < max(abs(run["u"]).max(), abs(run["v"]).max()) < 30
