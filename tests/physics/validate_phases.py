"""Judges a rising bubble and oscillating drops, and draws docs/images/validation_bubble.png."""

import numpy as np
import phase_flows as flows
from matplotlib.figure import Figure
from running import ROOT


def check_bubble(verdicts, plots, cells, color):
    bubble = flows.rising_bubble(cells)
    figures = (
        f"peak speed {bubble.speeds.max():.4f}, {bubble.speed_error:+.1%}; "
        f"centroid {bubble.heights[-1]:.4f} at the end, {bubble.height_error:+.1%} at worst"
    )
    is_met = abs(bubble.speed_error) < 0.05 and abs(bubble.height_error) < 0.02
    verdicts.judge(f"Hysing's bubble, {cells} cells across", figures, is_met)
    label = f"{cells} by {2 * cells}"
    plots[0].plot(bubble.times, bubble.speeds, color, label=label)
    plots[1].plot(bubble.times, bubble.heights, color, label=label)
    x, y = ((np.arange(count) + 0.5) / cells for count in (cells, 2 * cells))
    plots[2].contour(x, y, bubble.last_distance, [0], colors=color)


def check_drops(verdicts):
    for dim, cells, allowed in ((2, 64, 0.03), (3, 40, 0.05)):
        error = flows.drop_period(dim, cells, 24) - 1
        verdicts.judge(f"period of a drop in {dim}D", f"{error:+.1%}", abs(error) < allowed)


def check_phases(verdicts):
    figure = Figure(figsize=(12, 3.3), layout="constrained")
    plots = figure.subplots(1, 3)
    check_bubble(verdicts, plots, 40, "C0")
    check_bubble(verdicts, plots, 80, "C1")
    check_drops(verdicts)
    plots[0].plot(flows.BUBBLE_TIMES, flows.BUBBLE_SPEEDS, "k.", label="Hysing et al.")
    plots[1].plot(flows.BUBBLE_TIMES, flows.BUBBLE_HEIGHTS, "k.")
    plots[0].set(title="The bubble's rise speed", xlabel="s", ylabel="m/s")
    plots[1].set(title="Its centroid", xlabel="s", ylabel="m")
    plots[2].set(title="Its outline at 3 s", aspect=1, xlim=(0, 1), ylim=(0.75, 1.45))
    plots[0].legend()
    figure.savefig(ROOT / "docs/images/validation_bubble.png", dpi=75)
