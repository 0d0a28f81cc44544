"""Coarse versions of what validate.py runs."""

import fire_flows
import flows
import numpy as np
import prescribed
import pytest


@pytest.mark.parametrize(
    "reynolds, n, seconds, allowed", [(100, 48, 15, 0.015), (1000, 96, 35, 0.03)]
)
def test_cavity_matches_the_tables(reynolds, n, seconds, allowed):
    assert flows.cavity(reynolds, n, seconds).largest_error <= allowed


@pytest.mark.parametrize("rayleigh", flows.NUSSELT)
def test_heated_cavity_carries_the_published_heat(rayleigh):
    _, nusselt = flows.heated_cavity(rayleigh, 40)
    assert nusselt == pytest.approx(flows.NUSSELT[rayleigh], rel=0.02)


def test_taylor_green_vortex_converges_at_second_order():
    assert np.log2(flows.taylor_green_error(32) / flows.taylor_green_error(64)) >= 1.7


def test_cylinder_sheds_at_williamsons_rate():
    wake, peak = flows.cylinder(10)
    assert wake[flows.CYLINDER_SETTLING :].std() > 0.1
    assert peak.matches(flows.CYLINDER_STROUHAL, 0.06)


def test_pool_fire_puffs_at_the_published_rate_and_burns_all_its_fuel():
    fire = fire_flows.pool_fire(0.3, cells_across=14, scaled_power=0.5, puffs=20)
    assert fire.puffs_at_the_published_rate(), fire.peak
    assert abs(fire.height_error()) <= fire_flows.HEIGHT_TOLERANCE
    assert fire.released == pytest.approx(1, abs=fire_flows.HEAT_TOLERANCE)


@pytest.mark.parametrize(
    "diameter, cells_across, scaled_power, fps", [(0.3, 14, 0.3, 24), (3, 6, 3, 60)]
)
def test_flame_has_heskestads_height(diameter, cells_across, scaled_power, fps):
    fire = fire_flows.pool_fire(diameter, cells_across, scaled_power, puffs=8, fps=fps)
    assert abs(fire.height_error()) <= fire_flows.HEIGHT_TOLERANCE


@pytest.mark.parametrize(
    "n, fps, cause, dim", [(64, 24, "smoke", 2), (128, 240, "heat", 2), (64, 24, "heat", 3)]
)
def test_heavy_gas_falls_into_light_at_taylors_rate(n, fps, cause, dim):
    assert abs(fire_flows.rayleigh_taylor(n, fps, cause, dim).error) <= fire_flows.GROWTH_TOLERANCE


def test_a_fire_in_the_open_burns_steadily_for_a_minute():
    fire = fire_flows.long_fire(cells_across=6, seconds=60)
    assert fire.is_steady(), fire


def test_regular_puffs_have_a_clear_peak_and_noise_has_none():
    """So the pool fire's test can pass, and cannot pass by chance."""
    interval, frequency = 0.06, 1.5
    phase = 2 * np.pi * frequency * interval * np.arange(260)[:, None]
    noise = np.random.default_rng(1).normal(size=(260, 10))
    puffs = flows.highest_peak(np.sin(phase) + 0.8 * np.sin(2 * phase) + noise, interval)
    assert puffs.matches(frequency, fire_flows.PUFFING_TOLERANCE)
    assert not puffs.matches(1.25 * frequency, fire_flows.PUFFING_TOLERANCE)
    chance = flows.highest_peak(noise, interval)
    assert not chance.matches(chance.frequency, fire_flows.PUFFING_TOLERANCE)


@pytest.mark.parametrize("scheme", flows.SCHEMES)
def test_smoke_is_conserved_by_default_or_on_request(scheme):
    assert abs(flows.smoke_drift(scheme, "on")) < flows.MAX_CONSERVED_DRIFT
    is_conserved = abs(flows.smoke_drift(scheme, "off")) < flows.MAX_CONSERVED_DRIFT
    assert is_conserved == (scheme == "split")


@pytest.mark.parametrize("cfl", [1, 4])
@pytest.mark.parametrize("flow", prescribed.TOP_SPEEDS)
def test_split_advection_brings_smoke_back_best_and_whole(flow, cfl):
    plain, maccormack, split = (prescribed.carry(flow, scheme, 64, cfl) for scheme in flows.SCHEMES)
    assert split.error < maccormack.error < plain.error
    assert split.is_whole_and_bounded()


def test_the_swirl_converges_at_second_order():
    coarse, fine = (prescribed.carry("swirl", "split", n, 2).error for n in (48, 96))
    assert np.log2(coarse / fine) >= 1.7
