#!/usr/bin/python3
"""Runs the published flows at full size, prints each error, and draws docs/images/validation.png."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import flows  # noqa: E402
import numpy as np  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from running import ROOT  # noqa: E402

figure = Figure(figsize=(12, 6.6), layout="constrained")
plots = iter(figure.subplots(2, 3).flat)
misses = 0


def judge(text, is_met):
    global misses
    misses += not is_met
    print(text, "" if is_met else "MISSED", flush=True)


for reynolds, seconds, allowed in ((100, 25, 0.015), (1000, 60, 0.02)):
    lines, tables, error = flows.cavity(reynolds, 128, seconds)
    plot = next(plots)
    for line, table, name in zip(lines, tables, ("u(y)", "v(x)"), strict=True):
        plot.plot(*line, label=name)
        plot.plot(*table, "k.")
    plot.set(title=f"Cavity at Re {reynolds}; dots are the table")
    plot.legend()
    judge(f"cavity, Re {reynolds}: largest error {error:.4f}", error <= allowed)

for rayleigh, wanted in flows.NUSSELT.items():
    heat, nusselt = flows.heated_cavity(rayleigh, 64)
    error = nusselt / wanted - 1
    judge(f"heated cavity, Ra {rayleigh:g}: Nu {nusselt:.3f}, {error:+.2%}", abs(error) <= 0.02)
plot = next(plots)
plot.contourf(heat, 14, cmap="coolwarm")
plot.set(title="Heated cavity at Ra 1e4", aspect=1, xticks=[], yticks=[])

sizes = [32, 64, 128, 256]
errors = [flows.taylor_green(n) for n in sizes]
order = -np.polyfit(np.log(sizes), np.log(errors), 1)[0]
plot = next(plots)
plot.loglog(sizes, errors, "o-", base=2)
plot.set(title=f"Taylor-Green error: order {order:.2f}", xlabel="cells")
judge(f"Taylor-Green: order {order:.2f}", order >= 1.7)

wake, strouhal = flows.cylinder(20)
error = strouhal / flows.WILLIAMSON - 1
plot = next(plots)
plot.plot(wake)
plot.set(title=f"Behind a cylinder: St {strouhal:.4f}", xlabel="time, D / U", ylabel="v / U")
judge(f"cylinder: St {strouhal:.4f}, {error:+.1%}", abs(error) <= 0.06)

plot = next(plots)
for diameter in (0.3, 1):
    updraught, interval, frequency = flows.pool_fire(diameter, 20)
    wanted = 1.5 / diameter**0.5  # Cetegen and Ahmed (1993)
    plot.plot(np.arange(len(updraught)) * interval, updraught, label=f"{diameter} m")
    error = frequency / wanted - 1
    print(f"pool fire of {diameter} m: {frequency:.2f} Hz beside {wanted:.2f}, {error:+.0%}")
plot.set(title="Updraught over a pool fire", xlabel="s", ylabel="m/s")
plot.legend()

print(f"smoke drift: {flows.smoke_drift('off'):+.1%}; conserving, {flows.smoke_drift('on'):+.0e}")
figure.savefig(ROOT / "docs/images/validation.png", dpi=75)
sys.exit(misses > 0)
