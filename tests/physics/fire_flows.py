"""The physical model's published flows: how to run each, what to measure, and what is expected.

No case sets a constant of the model. docs/validation.md gives the sources and the results.
"""

from typing import NamedTuple

import numpy as np
from flows import Peak, highest_peak
from running import centers, section
from stepping import simulate

GRAVITY = 9.81
AMBIENT_KELVIN = 293.15

# ---- Pool fires ---------------------------------------------------------------------------------

PUFFING_TOLERANCE = 0.15
HEIGHT_TOLERANCE = 0.25
HEAT_TOLERANCE = 0.02
SETTLING_PUFFS = 4  # before a fire is measured
GAUGE_HEIGHTS = (0.25, 0.5, 0.75)  # in diameters, on the axis


def puffing_frequency(diameter):
    """In Hz, for a diameter in metres. Cetegen and Ahmed (1993)."""
    return 1.5 / diameter**0.5


def heskestad_height(diameter, power):
    """The mean flame height in metres, for a power in kW. Heskestad (1983)."""
    return 0.235 * power**0.4 - 1.02 * diameter


def mccaffrey_updraught(power):
    """The mean speed on the axis near a flame's tip, in m/s. McCaffrey (1979)."""
    return 1.93 * power**0.2


def power_of(diameter, scaled_power):
    """In kW. The scaled power is Zukoski's Q*, which is near 1 for most pools."""
    return scaled_power * 1.204 * 1.005 * AMBIENT_KELVIN * GRAVITY**0.5 * diameter**2.5


class PoolFire(NamedTuple):
    diameter: float  # m
    power: float  # kW
    interval: float  # s between samples
    acceleration: np.ndarray  # m/s^2 of the updraught, indexed [sample, gauge]
    peak: Peak  # of that
    height: float  # m, below which 99% of the mean heat is released
    released: float  # the mean heat release, over the power
    updraught: float  # m/s, the highest mean on the axis
    temperature: float  # K, likewise

    def puffs_at_the_published_rate(self):
        return self.peak.matches(puffing_frequency(self.diameter), PUFFING_TOLERANCE)

    def height_error(self):
        return self.height / heskestad_height(self.diameter, self.power) - 1


def pool_scene(diameter, cells_across, power):
    """A burner that is level with the floor, in a box that holds the whole flame. Returns
    the keys, and the burner's x and z."""
    cell = diameter / cells_across
    flame = heskestad_height(diameter, power)
    width = 2 * round(max(2.4 * diameter, 0.7 * flame) / cell / 2)
    height = round(max(3 * diameter, 1.8 * flame) / cell)
    middle = width * cell / 2
    keys = (
        f"grid.cells={width} {height} {width};grid.height={height * cell};"
        "boundary.all=open;boundary.bottom=wall;combustion.model=physical"
    )
    burner = f"shape=cylinder;center={middle} 0 {middle};radius={diameter / 2};length={2 * cell}"
    return keys + section("emitter pool", f"{burner};power={power}"), middle


def pool_fire(diameter, cells_across, scaled_power=1, puffs=30, fps=24, fuel="propane"):
    """Burns a pool for so many periods of the published puffing, after it has settled."""
    power = power_of(diameter, scaled_power)
    keys, middle = pool_scene(diameter, cells_across, power)
    keys += f";time.dt=1/{fps};combustion.fuel={fuel};probe fire.measure=heat_released"
    for k, height in enumerate(GAUGE_HEIGHTS):
        keys += section(f"probe {k}", f"position={middle} {height * diameter} {middle};measure=v")
    frames_per_puff = fps / puffing_frequency(diameter)
    every = max(round(0.37 * frames_per_puff), 1)  # which sees all parts of a puff alike
    settling = every * round(SETTLING_PUFFS * frames_per_puff / every)
    fields = ("flame", "v", "temperature")
    run = simulate(keys, settling + round(puffs * frames_per_puff), every, only=fields)

    probes = run["probes"]
    updraught = np.array([probes[f"{k}.v"][settling:] for k in range(len(GAUGE_HEIGHTS))]).T
    acceleration = np.diff(updraught, axis=0) * fps
    means = {field: run[field][settling // every :].mean(axis=0) for field in fields}
    axis = len(means["flame"]) // 2
    below = np.cumsum(means["flame"].sum(axis=(0, 2)))
    tops = np.arange(1, len(below) + 1) * diameter / cells_across
    return PoolFire(
        diameter=diameter,
        power=power,
        interval=1 / fps,
        acceleration=acceleration,
        peak=highest_peak(acceleration, 1 / fps),
        height=np.interp(0.99, below / below[-1], tops),
        released=probes["fire.heat_released"][settling:].mean() / power,
        updraught=means["v"][axis, :, axis].max(),
        temperature=means["temperature"][axis, :, axis].max(),
    )


# ---- The Rayleigh-Taylor instability ------------------------------------------------------------

GROWTH_TOLERANCE = 0.05
DENSITY_RATIO = 3


class Growth(NamedTuple):
    times: np.ndarray  # in units of 1 over the growth rate of linear theory
    amplitudes: np.ndarray  # over that at the start
    error: float  # of the growth rate


def rayleigh_taylor(cells_per_wave, fps, cause="smoke", dim=2):
    """Heavy gas lies on light, in a box 1 m high that holds half a wave of 1 m along each level axis.

    The difference in density comes from `smoke` that is heavy, or from `heat`. A wave that starts
    at rest grows as cosh(rate t), where rate^2 = A g k tanh(k depth) (Taylor, 1950)."""
    n = cells_per_wave
    cells = (n // 2, n, n // 2)[:dim]
    x, y, *z = centers(*cells)
    wave = np.cos(2 * np.pi * x) * (np.cos(2 * np.pi * z[0]) if z else 1)
    wavenumber = 2 * np.pi * (dim - 1) ** 0.5
    atwood = (DENSITY_RATIO - 1) / (DENSITY_RATIO + 1)
    rate = (atwood * GRAVITY * wavenumber * np.tanh(wavenumber / 2)) ** 0.5
    start = 0.003 / (dim - 1)  # m; it ends at about 0.03 of the wave's length
    heavy = np.clip((y - 0.5 - start * wave) * n + 0.5, 0, 1)  # the part of each cell

    keys = f"grid.cells={' '.join(map(str, cells))};time.dt=1/{fps};combustion.model=physical"
    frames = round(3 / rate * fps)
    if cause == "smoke":
        keys += f";fluid.density_ratio={DENSITY_RATIO}"
        heavy = simulate(keys, frames, 1, density=heavy)["density"]
    else:
        lightest = 1 / DENSITY_RATIO
        temperature = AMBIENT_KELVIN * (1 / (lightest + (1 - lightest) * heavy) - 1)
        temperature = simulate(keys, frames, 1, temperature=temperature)["temperature"]
        heavy = (AMBIENT_KELVIN / (AMBIENT_KELVIN + temperature) - lightest) / (1 - lightest)

    moments = (heavy * wave).reshape(frames, -1).mean(axis=1)
    amplitudes = -moments / (wave**2).mean() / start
    times = np.arange(1, frames + 1) / fps * rate
    is_growing = times > 1
    slope = np.polyfit(times[is_growing], np.arccosh(amplitudes[is_growing]), 1)[0]
    return Growth(times, amplitudes, slope - 1)


# ---- Open sides ---------------------------------------------------------------------------------


class LongFire(NamedTuple):
    """Means over equal parts of a run, without its first few seconds."""

    energy: np.ndarray  # J, kinetic
    released: np.ndarray  # over the power
    fastest: float  # m/s, at the end

    def drift(self):
        return np.ptp(self.energy) / self.energy.mean()

    def is_steady(self):
        is_burnt = np.all(np.abs(self.released - 1) <= HEAT_TOLERANCE)
        return is_burnt and self.drift() < 0.25 and self.fastest < 20


def long_fire(cells_across, seconds, wind=0):
    """A pool of 1 m, in a box that is open on five sides. The wind is in m/s."""
    fps, settling, parts = 10, 5, 3
    power = power_of(1, 0.5)
    keys, _ = pool_scene(1, cells_across, power)
    keys += f";time.dt=1/{fps};wind.velocity={wind} 0 0;probe.measure=heat_released kinetic_energy"
    run = simulate(keys, (settling + seconds) * fps)
    means = {
        name: values[settling * fps :].reshape(parts, -1).mean(axis=1)
        for name, values in run["probes"].items()
    }
    fastest = max(np.abs(run[component]).max() for component in "uvw")
    return LongFire(means["kinetic_energy"], means["heat_released"] / power, fastest)
