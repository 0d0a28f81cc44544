"""Coarse versions of what validate.py runs."""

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


@pytest.fixture(scope="module")
def pool_fire():
    return flows.pool_fire(diameter=0.3, cells_across=20)  # on coarser grids it stays steady


def test_pool_fire_rises_unsteadily_at_the_buoyant_speed(pool_fire):
    assert pool_fire.rises_unsteadily(), pool_fire.scaled_updraught()


@pytest.mark.xfail(strict=True, raises=AssertionError, reason=flows.WHY_NO_PUFFING)
def test_pool_fire_puffs_at_the_published_rate(pool_fire):
    assert pool_fire.puffs_at_the_published_rate(), pool_fire.peak


def test_regular_puffs_have_a_clear_peak_and_noise_has_none():
    """So the pool fire's test can pass, and cannot pass by chance."""
    interval, frequency = 0.06, 1.5
    phase = 2 * np.pi * frequency * interval * np.arange(260)[:, None]
    noise = np.random.default_rng(1).normal(size=(260, 10))
    puffs = flows.highest_peak(np.sin(phase) + 0.8 * np.sin(2 * phase) + noise, interval)
    assert puffs.matches(frequency, flows.PUFFING_TOLERANCE)
    assert not puffs.matches(1.25 * frequency, flows.PUFFING_TOLERANCE)
    chance = flows.highest_peak(noise, interval)
    assert not chance.matches(chance.frequency, flows.PUFFING_TOLERANCE)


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
