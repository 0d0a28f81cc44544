"""The published flows. Each function returns what was measured, and what it should be."""

import numpy as np
from running import simulate, vortices

# The stations of both cavity tables: y for u on x = 0.5, and x for v on y = 0.5.
CAVITY_Y = "0547 0625 0703 1016 1719 2813 4531 5000 6172 7344 8516 9531 9609 9688 9766"
CAVITY_X = "0625 0703 0781 0938 1563 2266 2344 5000 8047 8594 9063 9453 9531 9609 9688"
CAVITY = {
    # Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982).
    100: (
        "-.03717 -.04192 -.04775 -.06434 -.10150 -.15662 -.21090 -.20581 -.13641 .00332 .23151 "
        ".68717 .73722 .78871 .84123",
        ".09233 .10091 .10890 .12317 .16077 .17507 .17527 .05454 -.24533 -.22445 -.16914 "
        "-.10313 -.08864 -.07391 -.05906",
    ),
    # Botella and Peyret, Computers & Fluids 27 (1998), mirrored.
    1000: (
        "-.18129 -.20233 -.22290 -.30046 -.38857 -.28037 -.10820 -.06206 .05702 .18867 .33722 "
        ".47233 .51693 .58084 .66442",
        ".28071 .29627 .30991 .33304 .37692 .33399 .32536 .02580 -.32021 -.42645 -.52644 "
        "-.41038 -.35532 -.29369 -.22792",
    ),
}
# de Vahl Davis, Int. J. Numer. Meth. Fluids 3 (1983).
NUSSELT = {1e3: 1.118, 1e4: 2.243}


def cavity(reynolds, n, seconds):
    """The centre lines, the tables as (stations, values), and the largest error."""
    keys = f"grid.cells={n} {n};fluid.viscosity=1/{reynolds};time.dt=0.64/{n}"
    run = simulate(keys, round(seconds * n / 0.64), scene="cavity")
    places = (np.arange(n) + 0.5) / n
    lines = [(places, run["u"][0, :, n // 2]), (places, run["v"][0, n // 2])]
    tables = [
        (np.array(stations.split(), float) / 1e4, np.array(values.split(), float))
        for stations, values in zip((CAVITY_Y, CAVITY_X), CAVITY[reynolds], strict=True)
    ]
    errors = [
        np.interp(at, *line) - wanted for line, (at, wanted) in zip(lines, tables, strict=True)
    ]
    return lines, tables, np.abs(errors).max()


def heated_cavity(rayleigh, n):
    """The temperature, and the hot wall's Nusselt number."""
    viscosity = (0.71 / rayleigh) ** 0.5
    keys = f"grid.cells={n} {n};fluid.viscosity={viscosity};fluid.heat_diffusion={viscosity / 0.71}"
    heat = simulate(keys, 2500, scene="heated_cavity")["temperature"][0]
    return heat, 2 * n * (0.5 - heat[:, 0]).mean()


def taylor_green(n):
    """The RMS error after a second, with the step in proportion to the cell."""
    start = vortices(n)
    keys = f"grid.cells={n} {n};boundary.all=periodic;fluid.viscosity=0.001;time.fps={2 * n}"
    u = simulate(keys + ";solver.tolerance=1e-5", 2 * n, **start)["u"][0]
    return np.sqrt(np.mean((u - start["u"] * np.exp(-8 * np.pi**2 * 0.001)) ** 2))


def frequency_of(signal, interval):
    """The highest peak of the spectrum, summed over any columns."""
    signals = (signal - signal.mean(axis=0)).T * np.hanning(len(signal))
    spectrum = np.atleast_2d(np.abs(np.fft.rfft(signals, 1 << 16)) ** 2).sum(axis=0)
    return np.fft.rfftfreq(1 << 16, interval)[spectrum.argmax()]


def cylinder(across):
    """The wake's sideways velocity, and its Strouhal number at Re 100 and 5% blockage."""
    keys = (
        f"grid.cells={24 * across} {20 * across};grid.height=20;time.fps={across};fluid.viscosity=0.01;"
        "boundary.left=inflow;boundary.left_velocity=1 0;boundary.right=open;"
        "obstacle c.center=8 10;obstacle c.radius=0.5;obstacle c.surface=no-slip;"
        "stroke s.from=9 10;stroke s.to=10 10;stroke s.radius=1;stroke s.velocity=0 1"
    )
    wake = simulate(keys, 140 * across, across)["v"][:, 10 * across, 11 * across]
    return wake, frequency_of(wake[70:], 1)


WILLIAMSON = 0.1816 - 3.3265 / 100 + 1.6e-4 * 100  # Williamson (1988)


def pool_fire(d, across):
    """The updraught half a diameter over a pool, its sampling interval, and the frequency at which
    the axis accelerates most, up to one diameter high."""
    n, scale = 3 * across, d**0.5
    keys = (
        f"grid.cells={n} {n} {n};grid.height={3 * d};time.dt={scale / 50};time.max_cfl=6;"
        "boundary.all=open;boundary.bottom=slip;fluid.heat_buoyancy=9.81/293;fluid.cooling=1;"
        "combustion.burn_rate=12;combustion.heat=1200;combustion.expansion=1;"
        # The pool is the cap of a sphere that barely comes through the floor.
        f"emitter p.center={1.5 * d} {-1.8 * d} {1.5 * d};emitter p.radius={1.868 * d};"
        "emitter p.fuel_rate=1.5;emitter p.temperature=310"
    )
    axis = simulate(keys, 900, 3)["v"][:, n // 2, 1 : across + 1, n // 2]
    interval = 3 * scale / 50
    return axis[:, across // 2], interval, frequency_of(np.diff(axis[40:], axis=0), interval)


def smoke_drift(conserves):
    """The relative change in the total of a blob of smoke that rises in a closed box for 4 s."""
    keys = (
        "grid.cells=96 96;fluid.density_buoyancy=1;stroke s.from=0.5 0.3;stroke s.to=0.5 0.3;"
        f"stroke s.radius=0.2;stroke s.density=1;solver.conserve_density={conserves}"
    )
    totals = simulate(keys, 240, 1)["density"].sum(axis=(1, 2))
    return totals[-1] / totals[0] - 1
