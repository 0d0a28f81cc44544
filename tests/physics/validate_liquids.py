"""Judges both methods on a collapsing column and on sloshing, and draws
docs/images/validation_liquids.png."""

import liquid_flows as flows
import numpy as np
from matplotlib.figure import Figure
from running import ROOT

METHODS = ("flip", "sph")


def check_column(verdicts, plot):
    for method in METHODS:
        times, places = flows.column_front(method, cells_across=24)
        error, delay = flows.front_error(times, places)
        figures = f"largest error {error:.1%}, with a delay of {delay:.2f}"
        verdicts.judge(f"Martin and Moyce's column, {method}", figures, error <= 0.1)
        plot.plot(times + delay, places, label=f"{method.upper()}, {delay:.2f} later")
    plot.errorbar(
        flows.FRONT_TIMES,
        flows.FRONT_PLACES,
        flows.FRONT_PLACES / 10,
        fmt="k.",
        linewidth=0.5,
        label="measured, ±10%",
    )
    plot.set(title="Martin and Moyce's column", xlabel="t √(2 g / a)", ylabel="front / a")
    plot.legend()


def check_sloshing(verdicts, plot):
    for method in METHODS:
        times, heights = flows.sloshing(method, cells=48, periods=4)
        error = flows.period_of(times, heights) / flows.SLOSHING_PERIOD - 1
        verdicts.judge(f"sloshing, {method}", f"period {error:+.2%}", abs(error) <= 0.03)
        plot.plot(times, 1000 * heights, label=method.upper())
    start = 4 / np.pi**2 * np.tan(np.radians(flows.SLOSHING_SLOPE))  # the tilt's longest wave
    theory = start * np.cos(2 * np.pi * times / flows.SLOSHING_PERIOD)
    plot.plot(times, 1000 * theory, "k:", label="linear theory")
    plot.set(title="Sloshing", xlabel="s", ylabel="height of the longest wave, mm", ylim=(-40, 55))
    plot.legend(ncols=3, loc="upper center")


def check_liquids(verdicts):
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    plots = figure.subplots(1, 2)
    check_column(verdicts, plots[0])
    check_sloshing(verdicts, plots[1])
    figure.savefig(ROOT / "docs/images/validation_liquids.png", dpi=75)
