"""Flows in which the force on an obstacle is known. Each returns what it measures over that."""

import numpy as np
from running import section
from stepping import simulate

AIR_DENSITY = 1.2
PROBE = ";probe.target=obstacle body"


def loads(keys, frames, **initial):
    """The force and the torque on [obstacle body], in each frame."""
    return simulate(keys + PROBE, frames, **initial)["probes"]


def ball(dim, radius):
    """Its keys in the middle of a unit box, and its volume."""
    keys = section("obstacle body", f"center=0.503 0.494 0.507;radius={radius}")
    return keys, np.pi * radius**2 if dim == 2 else 4 / 3 * np.pi * radius**3


def unit_box(dim, n):
    return "grid.cells=" + f"{n} " * dim


def buoyancy(dim, n, fps):
    """A ball in heavy smoke is lifted by the weight of what it displaces."""
    keys, volume = ball(dim, 0.25)
    keys = unit_box(dim, n) + keys + f";time.fps={fps};fluid.density_buoyancy=-2"
    lift = loads(keys, 3, density=np.ones((n,) * dim))["force_y"][-1]
    return lift / (AIR_DENSITY * 2 * volume)


def added_mass(dim, n, fps, acceleration=0.1):
    """A ball speeds up evenly from rest for a quarter of a second. The impulse on it is that of the
    mass that it displaces, or half of it in 3D, times what a round wall adds (Lamb, Hydrodynamics,
    sections 68 and 93). The box stands for such a wall of the same volume, to about 1%."""
    keys, volume = ball(dim, 0.125)
    frames = fps // 4
    times = np.arange(frames + 1) / fps
    path = " | ".join(f"{t}: {0.47 + acceleration * t * t / 2} 0.494 0.507" for t in times)
    keys = unit_box(dim, n) + keys + f";time.fps={fps};obstacle body.path={path}"
    impulse = loads(keys, frames)["force_x"].sum() / fps
    speed = acceleration * (times[-1] + times[-2]) / 2
    coefficient = (1 + volume) / (1 - volume) if dim == 2 else (1 + 2 * volume) / (2 - 2 * volume)
    return -impulse / (coefficient * AIR_DENSITY * volume * speed)


def channel_drag(cells_across, fps, seconds=4):
    """Case 2D-1 of Schäfer and Turek (1996): a cylinder in a channel at Re 20, with a drag
    coefficient of 5.58. An inflow is uniform, so the channel is longer ahead of the cylinder."""
    rows, columns = 41 * cells_across // 10, 32 * cells_across
    keys = f"grid.cells={columns} {rows};grid.height=0.41;fluid.viscosity=0.001;time.fps={fps}"
    keys += section("boundary", "all=wall;left=inflow;left_velocity=0.2 0;right=open")
    keys += section("obstacle body", "center=2.4 0.2;radius=0.05;surface=no-slip")
    y = (np.arange(rows) + 0.5) / rows
    parabola = np.tile(1.2 * y * (1 - y), (columns + 1, 1)).T
    drag = loads(keys, round(seconds * fps), u=parabola)["force_x"][-1]
    return drag / (AIR_DENSITY * 0.2**2 * 0.1 / 2) / 5.58


def spinning_torque(n, fps):
    """A disc turns in viscous air. The torque is Couette's, with the square's conformal radius for
    that of the outer wall."""
    keys, _ = ball(2, 0.2)
    keys = unit_box(2, n) + keys + f";time.fps={fps};boundary.all=wall;fluid.viscosity=0.05"
    keys += section("obstacle body", "spin=30;surface=no-slip")
    torque = loads(keys, fps)["torque_z"][-1]
    return -torque * (1 - (0.2 / 0.5394) ** 2) / (4 * np.pi * AIR_DENSITY * 0.05 * np.pi / 6 * 0.04)
