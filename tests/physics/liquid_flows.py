"""Published flows of a liquid, for either method: a collapsing column, and sloshing."""

import numpy as np
from running import section
from stepping import simulate

GRAVITY = 9.81

# Martin and Moyce, Phil. Trans. R. Soc. A 244 (1952), for a column of width a and height 2a: the
# front's distance from the wall in widths, against t sqrt(2 g / a).
FRONT_TIMES = np.array(
    [0.41, 0.84, 1.19, 1.43, 1.63, 1.83, 1.98, 2.2, 2.32, 2.51, 2.65, 2.83, 2.98, 3.11, 3.33]
)
FRONT_PLACES = np.array(
    [1.11, 1.22, 1.44, 1.67, 1.89, 2.11, 2.33, 2.56, 2.78, 3, 3.22, 3.44, 3.67, 3.89, 4.11]
)
COLUMN_WIDTH = 0.05715

# Their gate took time to lift, so a simulation may be delayed by up to this.
LONGEST_GATE_DELAY = 0.2


def box_of(name, low, high, keys=""):
    """The keys of a section whose shape is the box between two corners."""
    low, high = np.array(low), np.array(high)
    center, size = (" ".join(map(str, values)) for values in ((low + high) / 2, high - low))
    return section(name, f"shape=box;center={center};size={size};{keys}")


def depths(run):
    """The liquid's depth in cells at each x, in each snapshot. In 3D it is the mean along z."""
    columns = run["liquid"].sum(axis=-2)
    return columns.mean(axis=1) if columns.ndim == 3 else columns


def front_of(depth):
    """Where the depth last falls through half a cell, in cells."""
    last = np.flatnonzero(depth >= 0.5)[-1]
    return last + 0.5 + (depth[last] - 0.5) / (depth[last] - depth[last + 1])


def column_front(method, cells_across, fps=500, depth_cells=0):
    """Releases the column, and returns times and places of its front, scaled as the table's are."""
    a = COLUMN_WIDTH
    time_scale = np.sqrt(2 * GRAVITY / a)
    cells = f"{6 * cells_across} {5 * cells_across // 2} {depth_cells or ''}"
    keys = f"grid.cells={cells};grid.height={2.5 * a};time.fps={fps};liquids.method={method}"
    corners = ([0, 0, -1], [a, 2 * a, 1]) if depth_cells else ([0, 0], [a, 2 * a])
    every = max(fps // 100, 1)
    snapshots = int(np.ceil(FRONT_TIMES[-1] / time_scale * fps / every))
    run = simulate(keys + box_of("liquid water", *corners), snapshots * every, every)
    places = [front_of(depth) / cells_across for depth in depths(run)]
    return np.arange(snapshots + 1) * every / fps * time_scale, np.array([1, *places])


def front_error(times, places):
    """The largest relative error against the table, at the best delay for the gate; and that."""
    return min(
        (np.abs(np.interp(FRONT_TIMES - delay, times, places) / FRONT_PLACES - 1).max(), delay)
        for delay in np.linspace(0, LONGEST_GATE_DELAY, 21)
    )


SLOSHING_DEPTH = 0.5  # m, in a tank 1 m long
SLOSHING_SLOPE = 5  # degrees, of the surface at the start
SLOSHING_PERIOD = 2 * np.pi / np.sqrt(GRAVITY * np.pi * np.tanh(np.pi * SLOSHING_DEPTH))


def sloshing(method, cells, fps=60, periods=3):
    """Releases a tilted surface, and returns times and the height of its longest wave, in m."""
    angle = np.radians(SLOSHING_SLOPE)
    center = f"{0.5 + np.sin(angle)} {SLOSHING_DEPTH - np.cos(angle)}"
    keys = f"grid.cells={cells} {cells};time.fps={fps};liquids.method={method}"
    keys += section("liquid water", f"shape=box;center={center};size=2 2")
    keys += f";liquid water.rotation={SLOSHING_SLOPE}"
    every = max(fps // 24, 1)
    snapshots = int(periods * SLOSHING_PERIOD * fps / every)
    run = simulate(keys, snapshots * every, every)
    wave = -np.cos(np.pi * (np.arange(cells) + 0.5) / cells)
    return np.arange(1, snapshots + 1) * every / fps, 2 * depths(run) @ wave / cells**2


def period_of(times, heights):
    """From the times at which a wave passes through zero."""
    k = np.flatnonzero(heights[:-1] * heights[1:] < 0)
    crossings = times[k] + (times[k + 1] - times[k]) * heights[k] / (heights[k] - heights[k + 1])
    return 2 * np.polyfit(np.arange(len(k)), crossings, 1)[0]
