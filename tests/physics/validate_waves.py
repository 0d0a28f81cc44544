"""Judges the waves against exact solutions, and draws docs/images/validation_waves.png."""

import wave_flows as flows
from matplotlib.figure import Figure
from running import ROOT


def check_speed(verdicts):
    for name, depth, rows in (("a row", 1, 1), ("2D", 0.3, 16)):
        error = flows.pulse_speed(depth, rows) - 1
        verdicts.judge(f"speed of waves in {name}", f"{error:+.2%}", abs(error) < 0.01)


def check_dam_break(verdicts, plot, shallow, title):
    run = flows.dam_break(shallow)
    verdicts.judge(title, f"mean error {1000 * run.error:.1f} mm", run.error < 0.005)
    plot.plot(run.x, run.exact, "k", linewidth=1, label="exact")
    plot.plot(run.x[::4], run.depth[::4], ".", label="Flue, every fourth cell")
    plot.set(title=f"{title}, 0.5 s", xlabel="x, m", ylabel="depth, m")
    plot.legend()


def check_bowl(verdicts, plot):
    for periods in (2.5, 3):
        run = flows.thacker_bowl(200, periods)
        name = f"Thacker's bowl, {periods} periods"
        verdicts.judge(name, f"{run.error:.1%} of the volume", run.error < 0.03)
        plot.plot(run.x, run.exact, "k", linewidth=1)
        plot.plot(run.x[::3], run.height[::3], ".", label=f"{periods} periods")
    plot.fill_between(run.x, run.ground, -1, color="0.85")
    plot.set(title="Thacker's bowl", xlabel="x, m", ylabel="height, m", ylim=(-0.06, 0.06))
    plot.legend()


def check_waves(verdicts):
    figure = Figure(figsize=(12, 3.3), layout="constrained")
    plots = figure.subplots(1, 3)
    check_speed(verdicts)
    check_dam_break(verdicts, plots[0], 0.1, "Stoker's dam break")
    check_dam_break(verdicts, plots[1], 0, "Ritter's dam break")
    check_bowl(verdicts, plots[2])
    figure.savefig(ROOT / "docs/images/validation_waves.png", dpi=75)
