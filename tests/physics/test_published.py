"""Coarse versions of what validate.py runs."""

import flows
import numpy as np
import pytest


@pytest.mark.parametrize(
    "reynolds, n, seconds, allowed", [(100, 48, 15, 0.015), (1000, 96, 35, 0.03)]
)
def test_cavity_matches_the_tables(reynolds, n, seconds, allowed):
    assert flows.cavity(reynolds, n, seconds)[2] <= allowed


@pytest.mark.parametrize("rayleigh", flows.NUSSELT)
def test_heated_cavity_carries_the_published_heat(rayleigh):
    assert flows.heated_cavity(rayleigh, 40)[1] == pytest.approx(flows.NUSSELT[rayleigh], rel=0.02)


def test_taylor_green_vortex_converges_at_second_order():
    assert np.log2(flows.taylor_green(32) / flows.taylor_green(64)) >= 1.7


def test_cylinder_sheds_at_williamsons_rate():
    wake, strouhal = flows.cylinder(10)
    assert wake[70:].std() > 0.1
    assert strouhal == pytest.approx(flows.WILLIAMSON, rel=0.06)


def test_pool_fire_rises_unsteadily_at_the_buoyant_speed():
    """Its frequency is only reported: see docs/validation.md."""
    updraught = flows.pool_fire(1, 10)[0][40:] / 9.81**0.5
    assert 0.5 < updraught.mean() < 2 and updraught.std() > 0.02


def test_smoke_is_conserved_on_request():
    assert abs(flows.smoke_drift("on")) < 1e-4 < abs(flows.smoke_drift("off"))
