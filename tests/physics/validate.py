#!/usr/bin/python3
"""Runs the published flows at full size, judges each, and draws docs/images/validation*.png.

Usage: validate.py [GROUP...], which runs all groups if none is named. It exits with 1 if a case
misses its target, or if a known failure meets its own.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import flows  # noqa: E402
import numpy as np  # noqa: E402
import prescribed  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from running import ROOT  # noqa: E402
from validate_fire import check_fire  # noqa: E402
from validate_liquids import check_liquids  # noqa: E402
from validate_loads import check_loads  # noqa: E402
from validate_phases import check_phases  # noqa: E402
from validate_waves import check_waves  # noqa: E402

# The cases that miss their targets, and why. Remove an entry when its case is fixed.
BLURRED_PEAK = "the stirring that sets the flame's height also blurs its puffing"
KNOWN_FAILURES = {
    "pool fire of 3 m, puffing": BLURRED_PEAK,
    "NIST's heptane, puffing": BLURRED_PEAK,
}

# No paper gives this. It is a margin over the 13% measured, to show a change for the worse.
MAX_MACCORMACK_DRIFT = 0.2


class Verdicts:
    def __init__(self):
        self.failed = []

    def judge(self, name, figures, is_met):
        if name not in KNOWN_FAILURES:
            verdict = "ok" if is_met else "MISSED"
            fails_the_run = not is_met
        elif is_met:
            verdict = "UNEXPECTED PASS: remove it from KNOWN_FAILURES"
            fails_the_run = True
        else:
            verdict = f"KNOWN FAILURE: {KNOWN_FAILURES[name]}"
            fails_the_run = False
        if fails_the_run:
            self.failed.append(name)
        print(f"{name}: {figures}: {verdict}", flush=True)


def check_cavity(verdicts, plot, reynolds, seconds, allowed):
    cavity = flows.cavity(reynolds, 128, seconds)
    error = cavity.largest_error
    verdicts.judge(f"cavity, Re {reynolds}", f"largest error {error:.4f}", error <= allowed)
    for name, label in (("u", "u(y)"), ("v", "v(x)")):
        plot.plot(*cavity.computed[name], label=label)
        plot.plot(*cavity.published[name], "k.")
    plot.set(title=f"Cavity at Re {reynolds}; dots are the table")
    plot.legend()


def check_heated_cavity(verdicts, plot):
    temperatures = {}
    for rayleigh, published in flows.NUSSELT.items():
        temperatures[rayleigh], nusselt = flows.heated_cavity(rayleigh, 64)
        error = nusselt / published - 1
        figures = f"Nu {nusselt:.3f}, {error:+.2%}"
        verdicts.judge(f"heated cavity, Ra {rayleigh:g}", figures, abs(error) <= 0.02)
    plot.contourf(temperatures[1e4], 14, cmap="coolwarm")
    plot.set(title="Heated cavity at Ra 1e4", aspect=1, xticks=[], yticks=[])


def check_taylor_green(verdicts, plot):
    sizes = [32, 64, 128, 256]
    errors = [flows.taylor_green_error(n) for n in sizes]
    order = -np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    verdicts.judge("Taylor-Green", f"order {order:.2f}", order >= 1.7)
    plot.loglog(sizes, errors, "o-", base=2)
    plot.set(title=f"Taylor-Green error: order {order:.2f}", xlabel="cells")


def check_cylinder(verdicts, plot):
    wake, peak = flows.cylinder(20)
    strouhal = peak.frequency
    error = strouhal / flows.CYLINDER_STROUHAL - 1
    figures = f"St {strouhal:.4f}, {error:+.1%}, prominence {peak.prominence:.0f}"
    verdicts.judge("cylinder", figures, peak.matches(flows.CYLINDER_STROUHAL, 0.06))
    plot.plot(wake)
    plot.set(title=f"Behind a cylinder: St {strouhal:.4f}", xlabel="time, D / U", ylabel="v / U")


def check_smoke_drift(verdicts):
    for scheme, conserves, allowed in (
        ("split", "off", flows.MAX_CONSERVED_DRIFT),
        ("maccormack", "off", MAX_MACCORMACK_DRIFT),
        ("maccormack", "on", flows.MAX_CONSERVED_DRIFT),
    ):
        drift = flows.smoke_drift(scheme, conserves)
        name = f"smoke drift, {scheme}, conserve_density {conserves}"
        verdicts.judge(name, f"{drift:+.2g}", abs(drift) < allowed)


def check_prescribed_flow(verdicts, plot, flow, title):
    """Split advection must beat the others on each grid. Times are drawn, and not judged."""
    sizes = [32, 64, 128, 256, 512]
    runs = {
        scheme: [prescribed.carry(flow, scheme, n, cfl=2) for n in sizes]
        for scheme in flows.SCHEMES
    }
    for n, plain, maccormack, split in zip(sizes, *runs.values(), strict=True):
        figures = ", ".join(
            f"{scheme} {run.error:.4f} in {1e3 * run.seconds:.0f} ms"
            for scheme, run in zip(runs, (plain, maccormack, split), strict=True)
        )
        is_best = split.error < min(plain.error, maccormack.error)
        verdicts.judge(f"{title}, {n} cells", figures, is_best and split.is_whole_and_bounded())
    for scheme, series in runs.items():
        plot.loglog(
            [run.seconds for run in series], [run.error for run in series], "o-", label=scheme
        )
    plot.set(title=f"{title}, 32² to 512²", xlabel="seconds of advection", ylabel="L1 error")
    plot.legend()


def check_vortex_energy(verdicts, plot):
    for cfl in (2, 4, 8):
        kept = flows.vortex_energy(cfl)
        is_met = kept.max() <= 1 and (cfl > 2 or kept[-1] >= 0.9)
        verdicts.judge(f"inviscid vortices, CFL {cfl}", f"{kept[-1]:.1%} of the energy", is_met)
        plot.plot(range(1, len(kept) + 1), kept, label=f"CFL {cfl}")
    plot.set(title="Energy kept by inviscid vortices", xlabel="steps")
    plot.legend()


def check_air(verdicts):
    figure = Figure(figsize=(14, 6.4), layout="constrained")
    plots = figure.subplots(2, 4).flat
    check_cavity(verdicts, plots[0], reynolds=100, seconds=25, allowed=0.015)
    check_cavity(verdicts, plots[1], reynolds=1000, seconds=60, allowed=0.02)
    check_heated_cavity(verdicts, plots[2])
    check_taylor_green(verdicts, plots[3])
    check_cylinder(verdicts, plots[4])
    check_prescribed_flow(verdicts, plots[5], "disc", "Slotted disc")
    check_prescribed_flow(verdicts, plots[6], "swirl", "Reversing swirl")
    check_vortex_energy(verdicts, plots[7])
    check_smoke_drift(verdicts)
    figure.savefig(ROOT / "docs/images/validation.png", dpi=75)


GROUPS = {
    "air": check_air,
    "loads": check_loads,
    "fire": check_fire,
    "liquids": check_liquids,
    "phases": check_phases,
    "waves": check_waves,
}


def main(names):
    if unknown := [name for name in names if name not in GROUPS]:
        sys.exit(f"There is no group {unknown[0]}. The groups are {', '.join(GROUPS)}.")
    verdicts = Verdicts()
    for name in names or GROUPS:
        GROUPS[name](verdicts)
    if verdicts.failed:
        sys.exit("Failed: " + "; ".join(verdicts.failed))


if __name__ == "__main__":
    main(sys.argv[1:])
