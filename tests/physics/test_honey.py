"""A thread of honey that falls from a tap."""

import numpy as np
from running import section
from stepping import simulate

TAP = "shape=box;center=0.0963 0.245;size=0.016 0.01;velocity=0 -0.4;density=1400"


def thread(viscosity):
    """The liquid in each cell once the thread has landed, as [snapshot, y, x]."""
    keys = "grid.cells=96 128;grid.height=0.256;boundary.bottom=wall;time.fps=60"
    return simulate(keys + section("tap honey", f"{TAP};viscosity={viscosity}"), 60, 2)["liquid"][
        14:
    ]


def sway(liquid):
    """How far the thread's middle swings, in cells, at a third of the tap's height."""
    row = liquid[:, 40]
    return np.ptp(row @ np.arange(row.shape[1]) / row.sum(axis=1))


def test_a_thick_thread_stays_whole_and_buckles_where_a_runny_one_falls_straight():
    thick = thread(0.05)
    assert thick[:, :120].max(axis=2).min() > 0.5
    assert sway(thick) > 4
    assert sway(thread(0.002)) < 1.5
