"""Flows of several liquids and of drops, measured by the liquids' level sets."""

from typing import NamedTuple

import numpy as np
from liquid_flows import box_of, period_of
from running import centers, section
from stepping import simulate

# Hysing et al., Int. J. Numer. Meth. Fluids 60 (2009), case 1, from the finest run of the MooNMD
# code: the bubble's centroid in m and its rise speed in m/s.
BUBBLE_TIMES = np.linspace(0, 3, 16)
BUBBLE_HEIGHTS = np.ravel(
    [
        [0.5000, 0.5098, 0.5364, 0.5754, 0.6214, 0.6696, 0.7172, 0.7630],
        [0.8067, 0.8485, 0.8887, 0.9278, 0.9663, 1.0047, 1.0431, 1.0818],
    ]
)
BUBBLE_SPEEDS = np.ravel(
    [
        [0.0000, 0.0942, 0.1682, 0.2175, 0.2388, 0.2409, 0.2338, 0.2238],
        [0.2136, 0.2047, 0.1979, 0.1936, 0.1917, 0.1917, 0.1927, 0.1938],
    ]
)
BUBBLE_PEAK_SPEED = 0.2417


def filled(distance, cell_size):
    """The part of each cell that lies inside a level set."""
    return np.clip(0.5 - distance / cell_size, 0, 1)


def top_speeds(run):
    """The largest velocity component in each snapshot."""
    components = [run[name] for name in "uvw" if name in run]
    return np.max([np.abs(u).reshape(len(u), -1).max(axis=1) for u in components], axis=0)


class Bubble(NamedTuple):
    times: np.ndarray
    heights: np.ndarray
    speeds: np.ndarray
    areas: np.ndarray
    last_distance: np.ndarray

    @property
    def speed_error(self):
        return self.speeds.max() / BUBBLE_PEAK_SPEED - 1

    @property
    def height_error(self):
        """The largest, at any time."""
        heights = np.interp(BUBBLE_TIMES[1:], self.times, self.heights)
        return max(heights / BUBBLE_HEIGHTS[1:] - 1, key=abs)


def rising_bubble(cells, fps=60):
    """Hysing's first case, with this many cells across the box."""
    keys = f"grid.cells={cells} {2 * cells};grid.height=2;time.fps={fps};liquids.gravity=0.98"
    keys += section("boundary", "bottom=wall;top=wall")
    keys += box_of("liquid heavy", [0, 0], [1, 2], "viscosity=0.01;surface_tension=24.5")
    keys += section("liquid bubble", "center=0.5 0.5;radius=0.25;density=100;viscosity=0.01")
    every = max(fps // 20, 1)
    run = simulate(keys, 3 * fps, every)
    inside = filled(run["surface1"], 1 / cells)
    count = inside.sum(axis=(1, 2))
    upwards = (run["v"][:, 1:] + run["v"][:, :-1]) / 2
    return Bubble(
        times=np.arange(1, len(count) + 1) * every / fps,
        heights=(inside * 2 * centers(cells, 2 * cells)[1]).sum(axis=(1, 2)) / count,
        speeds=(inside * upwards).sum(axis=(1, 2)) / count,
        areas=count / cells**2,
        last_distance=run["surface1"][-1],
    )


DROP_RADIUS = 0.25  # m, in a box of 1 m
DROP_TENSION = 50  # N/m


def weightless_drop(dim, cells, fps, shape, host_density=0, keys=""):
    """The keys of a drop in the air, or in a host liquid that has two fifths of the tension."""
    keys += f";grid.cells={f'{cells} ' * dim};time.fps={fps};liquids.gravity=0"
    host_tension = 0.4 * DROP_TENSION if host_density else 0
    if host_density:
        host = f"density={host_density};surface_tension={host_tension}"
        keys += box_of("liquid host", [0] * dim, [1] * dim, host)
    drop = f"center={'0.5 ' * dim};surface_tension={DROP_TENSION - host_tension};{shape}"
    return keys + section("liquid drop", drop)


def drop_distance(run):
    return run["surface1"] if "surface1" in run else run["surface"]


def drop_period(dim, cells, fps, host_density=0):
    """The period of a slightly long drop's oscillation, over that of Rayleigh and Lamb."""
    shape = f"shape=capsule;radius={0.92 * DROP_RADIUS};length={0.3 * DROP_RADIUS}"
    every = max(fps // 24, 1)
    keys = weightless_drop(dim, cells, fps, shape, host_density)
    run = simulate(keys, 3 * fps, every)
    inside = filled(drop_distance(run), 1 / cells).reshape(3 * fps // every, -1)
    x, y = (axis.ravel() - 0.5 for axis in centers(*[cells] * dim)[:2])
    volume = inside[0].sum() / cells**dim
    if dim == 2:
        squared = 6 * DROP_TENSION / ((1000 + host_density) * (volume / np.pi) ** 1.5)
    else:
        squared = 24 * DROP_TENSION / ((3000 + 2 * host_density) * volume * 0.75 / np.pi)
    times = np.arange(1, len(inside) + 1) * every / fps
    return period_of(times, inside @ (x * x - y * y)) * np.sqrt(squared) / (2 * np.pi)
