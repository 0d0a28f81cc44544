"""The full-size cases of the physical model, for validate.py."""

import os
from concurrent.futures import ThreadPoolExecutor

import fire_flows
import numpy as np
import room_flows
from fire_flows import HEAT_TOLERANCE, HEIGHT_TOLERANCE, PUFFING_TOLERANCE
from matplotlib.figure import Figure
from running import ROOT

SAME_FREQUENCY = 0.1  # between two grids, or two frame rates
# No paper gives these two. They are margins over what is measured, to show a change for the worse.
UPDRAUGHT_TOLERANCE = 0.2
DOOR_TOLERANCE = 0.15
MOST_AT_ONCE = 2  # fires, each of which takes a core and up to 2 GB

DIAMETERS = (0.3, 1, 3)
SCALED_POWERS = (0.3, 1, 3)

# Fires that the constants were not fitted to, from the MaCFP database: the fuel, the diameter in m,
# the power in kW, the frequency in Hz and the flame's height in m. NIST's powers are their fuel
# fluxes times the model's heats.
MEASURED_FIRES = {
    "NIST's propane": ("propane", 0.37, 32.4, 2.4, 0.75),
    "NIST's methane": ("methane", 0.37, 34.1, 2.5, 0.74),
    "NIST's heptane": ("heptane", 0.301, 104, 2.8, 1.32),
}


def run_pool_fires():
    """Returns the fires by their names. The longest runs start first."""
    cases = {}
    for diameter in DIAMETERS:
        cases[diameter, "30 cells"] = dict(diameter=diameter, cells_across=30, puffs=20)
    cases["Q*", 3] = dict(diameter=0.3, cells_across=20, scaled_power=3, puffs=20)
    for name, (fuel, diameter, power, _, _) in MEASURED_FIRES.items():
        scaled_power = power / fire_flows.power_of(diameter, 1)
        cases[name] = dict(
            diameter=diameter, cells_across=20, scaled_power=scaled_power, puffs=20, fuel=fuel
        )
    for diameter in DIAMETERS:
        cases[diameter, "240 fps"] = dict(diameter=diameter, cells_across=20, fps=240)
        cases[diameter] = dict(diameter=diameter, cells_across=20)
    cases["Q*", 0.3] = dict(diameter=0.3, cells_across=20, scaled_power=0.3)
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_AT_ONCE)) as pool:
        results = pool.map(lambda case: fire_flows.pool_fire(**case), cases.values())
        fires = dict(zip(cases, results, strict=True))
    return fires | {("Q*", 1): fires[0.3]}


def describe_peak(fire, expected):
    frequency, prominence = fire.peak
    return f"{frequency:.2f} Hz, {frequency / expected - 1:+.1%}, prominence {prominence:.1f}"


def check_peak(verdicts, name, fire, expected):
    """The frequency has its own verdict, so that a known failure to be clear cannot hide it."""
    error = fire.peak.frequency / expected - 1
    verdicts.judge(f"{name}, frequency", f"{error:+.1%}", abs(error) <= PUFFING_TOLERANCE)
    is_met = fire.peak.matches(expected, PUFFING_TOLERANCE)
    verdicts.judge(f"{name}, puffing", describe_peak(fire, expected), is_met)


def check_puffing(verdicts, fires, spectra, frequencies):
    for diameter in DIAMETERS:
        fire, name = fires[diameter], f"pool fire of {diameter} m"
        check_peak(verdicts, name, fire, fire_flows.puffing_frequency(diameter))
        for change in ("30 cells", "240 fps"):
            other = fires[diameter, change]
            is_same = other.peak.matches(fire.peak.frequency, SAME_FREQUENCY)
            is_same &= abs(other.height_error()) <= HEIGHT_TOLERANCE
            figures = describe_peak(other, fire.peak.frequency)
            verdicts.judge(
                f"{name}, {change}", f"{figures}, height {other.height_error():+.1%}", is_same
            )
        windowed = fire.acceleration.T * np.hanning(len(fire.acceleration))
        power = (np.abs(np.fft.rfft(windowed, 4096)) ** 2).sum(axis=0)
        scaled = np.fft.rfftfreq(4096, fire.interval) * diameter**0.5
        spectra.plot(scaled, power / power.max(), label=f"{diameter} m")
    spectra.axvspan(1.5 * (1 - PUFFING_TOLERANCE), 1.5 * (1 + PUFFING_TOLERANCE), color="0.9")
    spectra.set(title="Spectra of the updraught's acceleration", xlabel="f √D", xlim=(0, 5))
    spectra.legend()

    diameters = np.geomspace(0.2, 4)
    frequencies.loglog(diameters, fire_flows.puffing_frequency(diameters), "k", label="1.5 / √D")
    for change, style in ((None, "o"), ("30 cells", "x"), ("240 fps", "+")):
        peaks = [fires[(d, change) if change else d].peak.frequency for d in DIAMETERS]
        frequencies.plot(DIAMETERS, peaks, style, label=change or "20 cells, 24 fps")
    frequencies.set(title="Puffing", xlabel="diameter, m", ylabel="Hz")
    frequencies.legend()


def check_heights(verdicts, fires, plot):
    series = [fires["Q*", scaled_power] for scaled_power in SCALED_POWERS]
    for fire in series:
        published = fire_flows.mccaffrey_updraught(fire.power)
        figures = (
            f"{fire.height:.2f} m, {fire.height_error():+.1%}; on the axis {fire.temperature:.0f} K, "
            f"and {fire.updraught:.1f} m/s for McCaffrey's {published:.1f}"
        )
        is_met = abs(fire.height_error()) <= HEIGHT_TOLERANCE
        is_met &= abs(fire.updraught / published - 1) <= UPDRAUGHT_TOLERANCE
        verdicts.judge(f"flame of {fire.power:.0f} kW", figures, is_met)
    powers = np.geomspace(12, 200)
    heights = fire_flows.heskestad_height(0.3, powers)
    plot.fill_between(
        powers, heights * (1 - HEIGHT_TOLERANCE), heights * (1 + HEIGHT_TOLERANCE), color="0.9"
    )
    plot.semilogx(powers, heights, "k", label="Heskestad")
    plot.plot([fire.power for fire in series], [fire.height for fire in series], "o", label="Flue")
    plot.set(title="Height of a flame of 0.3 m", xlabel="kW", ylabel="m")
    plot.legend()


def check_measured_fires(verdicts, fires):
    for name, (*_, frequency, height) in MEASURED_FIRES.items():
        fire = fires[name]
        check_peak(verdicts, name, fire, frequency)
        error = fire.height / height - 1
        figures = f"{fire.height:.2f} m, {error:+.1%}"
        verdicts.judge(f"{name}, height", figures, abs(error) <= HEIGHT_TOLERANCE)


def check_rayleigh_taylor(verdicts, plot):
    for cells, fps, cause, dim in (
        (128, 24, "smoke", 2),
        (128, 240, "smoke", 2),
        (128, 24, "heat", 2),
        (128, 24, "smoke", 3),
    ):
        growth = fire_flows.rayleigh_taylor(cells, fps, cause, dim)
        name = f"{cause}, {dim}D, {fps} fps"
        is_met = abs(growth.error) <= fire_flows.GROWTH_TOLERANCE
        verdicts.judge(f"Rayleigh-Taylor, {name}", f"{growth.error:+.1%}", is_met)
        plot.semilogy(growth.times, growth.amplitudes, label=name)
    times = np.linspace(0, 3)
    plot.plot(times, np.cosh(times), "k:", label="linear theory")
    plot.set(title="Rayleigh-Taylor growth", xlabel="time times the rate", ylabel="amplitude")
    plot.legend()


def check_open_sides(verdicts):
    for wind in (0, 0.5):
        fire = fire_flows.long_fire(12, 300, wind)
        figures = f"its energy drifts by {fire.drift():.1%}"
        verdicts.judge(f"five minutes of fire, in a wind of {wind} m/s", figures, fire.is_steady())


def check_room(verdicts):
    for walls in ("insulated", "cold"):
        flow, measured = room_flows.door_flow(has_cold_walls=walls == "cold"), room_flows.STECKLER
        ratios = (flow.mass_flow / measured.mass_flow, flow.neutral_plane / measured.neutral_plane)
        figures = (
            f"{flow.mass_flow:.2f} kg/s, turning at {flow.neutral_plane:.2f} of the door; "
            f"the layer has {flow.layer_temperature:.0f} K"
        )
        is_met = all(abs(ratio - 1) <= DOOR_TOLERANCE for ratio in ratios)
        verdicts.judge(f"Steckler's room, {walls} walls", figures, is_met)


def check_fire(verdicts):
    figure = Figure(figsize=(10, 6.6), layout="constrained")
    plots = figure.subplots(2, 2).flat
    fires = run_pool_fires()
    check_puffing(verdicts, fires, plots[0], plots[1])
    check_heights(verdicts, fires, plots[2])
    check_measured_fires(verdicts, fires)
    shares = [fire.released for fire in fires.values()]
    is_met = all(abs(share - 1) <= HEAT_TOLERANCE for share in shares)
    verdicts.judge("heat over power", f"{min(shares):.4f} to {max(shares):.4f}", is_met)
    check_rayleigh_taylor(verdicts, plots[3])
    check_open_sides(verdicts)
    check_room(verdicts)
    figure.savefig(ROOT / "docs/images/validation_fire.png", dpi=75)
