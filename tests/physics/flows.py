"""The published flows: how to run each, what to measure, and what the papers found.

docs/validation.md gives the sources and the results.
"""

from typing import NamedTuple

import numpy as np
from running import taylor_green_velocity
from stepping import simulate

# ---- The lid-driven cavity ----------------------------------------------------------------------

# The stations of both tables, in 1/10,000 of the side: y for u on x = 0.5, and x for v on y = 0.5.
CAVITY_STATIONS = {
    "u": "0547 0625 0703 1016 1719 2813 4531 5000 6172 7344 8516 9531 9609 9688 9766",
    "v": "0625 0703 0781 0938 1563 2266 2344 5000 8047 8594 9063 9453 9531 9609 9688",
}
# By Reynolds number, in units of the lid's speed.
CAVITY_VELOCITIES = {
    # Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982).
    100: {
        "u": "-.03717 -.04192 -.04775 -.06434 -.10150 -.15662 -.21090 -.20581 -.13641 .00332 "
        ".23151 .68717 .73722 .78871 .84123",
        "v": ".09233 .10091 .10890 .12317 .16077 .17507 .17527 .05454 -.24533 -.22445 -.16914 "
        "-.10313 -.08864 -.07391 -.05906",
    },
    # Botella and Peyret, Computers & Fluids 27 (1998), mirrored.
    1000: {
        "u": "-.18129 -.20233 -.22290 -.30046 -.38857 -.28037 -.10820 -.06206 .05702 .18867 "
        ".33722 .47233 .51693 .58084 .66442",
        "v": ".28071 .29627 .30991 .33304 .37692 .33399 .32536 .02580 -.32021 -.42645 -.52644 "
        "-.41038 -.35532 -.29369 -.22792",
    },
}


class Profile(NamedTuple):
    """One component of the velocity along a line."""

    positions: np.ndarray
    values: np.ndarray


class Cavity(NamedTuple):
    computed: dict[str, Profile]  # u and v on the centre lines
    published: dict[str, Profile]
    largest_error: float


def cavity(reynolds, n, seconds):
    cfl = 0.64  # at the lid
    keys = f"grid.cells={n} {n};fluid.viscosity=1/{reynolds};time.dt={cfl}/{n}"
    run = simulate(keys, round(seconds * n / cfl), scene="cavity")
    positions = (np.arange(n) + 0.5) / n
    computed = {
        "u": Profile(positions, run["u"][0, :, n // 2]),
        "v": Profile(positions, run["v"][0, n // 2, :]),
    }
    published, errors = {}, []
    for name, profile in computed.items():
        stations = np.array(CAVITY_STATIONS[name].split(), float) / 1e4
        values = np.array(CAVITY_VELOCITIES[reynolds][name].split(), float)
        published[name] = Profile(stations, values)
        errors.append(np.interp(stations, profile.positions, profile.values) - values)
    return Cavity(computed, published, np.abs(errors).max())


# ---- The heated cavity --------------------------------------------------------------------------

# By Rayleigh number. de Vahl Davis, Int. J. Numer. Meth. Fluids 3 (1983).
NUSSELT = {1e3: 1.118, 1e4: 2.243}
PRANDTL = 0.71


def heated_cavity(rayleigh, n):
    """The temperature after 50 s, and the hot wall's Nusselt number."""
    viscosity = (PRANDTL / rayleigh) ** 0.5
    keys = (
        f"grid.cells={n} {n};fluid.viscosity={viscosity};fluid.heat_diffusion={viscosity / PRANDTL}"
    )
    temperature = simulate(keys, 2500, scene="heated_cavity")["temperature"][0]
    wall_temperature, half_cell = 0.5, 0.5 / n
    return temperature, (wall_temperature - temperature[:, 0]).mean() / half_cell


# ---- The Taylor-Green vortex --------------------------------------------------------------------


def taylor_green_error(n):
    """The RMS error in u after a second of decay, with the step in proportion to the cell."""
    viscosity = 0.001
    start = taylor_green_velocity(n)
    keys = (
        f"grid.cells={n} {n};boundary.all=periodic;fluid.viscosity={viscosity};time.fps={2 * n};"
        "solver.tolerance=1e-5"
    )
    u = simulate(keys, 2 * n, **start)["u"][0]
    exact = start["u"] * np.exp(-8 * np.pi**2 * viscosity)
    return np.sqrt(np.mean((u - exact) ** 2))


def vortex_energy(cfl):
    """The share of their energy that the same vortices have after each of 128 inviscid steps."""
    start = taylor_green_velocity(64)
    run = simulate(f"grid.cells=64 64;time.dt={cfl}/64;time.max_cfl=off", 128, every=1, **start)
    energy = sum((run[name] ** 2).sum(axis=(1, 2)) for name in start)
    return energy / sum((values**2).sum() for values in start.values())


# ---- Frequencies --------------------------------------------------------------------------------

PEAK_HALF_WIDTH = 0.15  # as a share of the peak's frequency
# Chosen by judgement. The highest peak of a broad spectrum is seldom twice the next.
CLEAR_PROMINENCE = 3


class Peak(NamedTuple):
    """The highest peak of a power spectrum."""

    frequency: float
    prominence: float  # its power over the highest that is not near it or one of its harmonics

    def matches(self, frequency, tolerance):
        """Every spectrum has a highest point, so only a clear peak can match."""
        is_clear = self.prominence >= CLEAR_PROMINENCE
        return is_clear and abs(self.frequency / frequency - 1) <= tolerance


def highest_peak(signal, interval):
    """`signal` is indexed [time] or [time, probe]. The probes' spectra are summed."""
    padded_length = 1 << 16  # which interpolates the spectrum
    windowed = (signal - signal.mean(axis=0)).T * np.hanning(len(signal))
    power = np.atleast_2d(np.abs(np.fft.rfft(windowed, padded_length)) ** 2).sum(axis=0)
    frequencies = np.fft.rfftfreq(padded_length, interval)
    frequency = frequencies[power.argmax()]
    if frequency == 0:
        return Peak(0, 0)
    multiples = frequencies / frequency
    is_elsewhere = np.abs(multiples - np.maximum(multiples.round(), 1)) > PEAK_HALF_WIDTH
    return Peak(frequency, power.max() / power[is_elsewhere].max())


# ---- Vortex shedding from a cylinder ------------------------------------------------------------

CYLINDER_STROUHAL = 0.1816 - 3.3265 / 100 + 1.6e-4 * 100  # Williamson (1988), at Re 100
CYLINDER_SETTLING = 70  # samples before the wake is measured


def cylinder(cells_across):
    """The sideways velocity in the wake at Re 100 and 5% blockage, and the peak of its spectrum.

    The diameter and the inflow are 1, so the peak's frequency is the Strouhal number."""
    n = cells_across
    keys = (
        f"grid.cells={24 * n} {20 * n};grid.height=20;time.fps={n};fluid.viscosity=0.01;"
        "boundary.left=inflow;boundary.left_velocity=1 0;boundary.right=open;"
        "obstacle c.center=8 10;obstacle c.radius=0.5;obstacle c.surface=no-slip;"
        # A sideways push breaks the symmetry.
        "stroke s.from=9 10;stroke s.to=10 10;stroke s.radius=1;stroke s.velocity=0 1"
    )
    wake = simulate(keys, 140 * n, every=n)["v"][:, 10 * n, 11 * n]
    return wake, highest_peak(wake[CYLINDER_SETTLING:], 1)


# ---- Conservation of smoke ----------------------------------------------------------------------

SCHEMES = ["semi-lagrangian", "maccormack", "split"]  # in the order of FLUE_ADVECTION_
MAX_CONSERVED_DRIFT = 1e-4


def smoke_drift(scheme, conserve_density):
    """The relative change in the total of a blob of smoke that rises in a closed box for 4 s."""
    keys = (
        "grid.cells=96 96;fluid.density_buoyancy=1;stroke s.from=0.5 0.3;stroke s.to=0.5 0.3;"
        f"stroke s.radius=0.2;stroke s.density=1;solver.conserve_density={conserve_density};"
        f"solver.advection={scheme}"
    )
    totals = simulate(keys, 240, every=1)["density"].sum(axis=(1, 2))
    return totals[-1] / totals[0] - 1
