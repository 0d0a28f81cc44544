"""Flows of shallow water that have exact solutions. Each returns what Flue gives beside that."""

from types import SimpleNamespace

import numpy as np
from stepping import simulate

GRAVITY = 9.81


def pond(nx, ny, length, depth, fps=60):
    """The keys of a pond that is `length` metres along x, and the x and y of its cells."""
    size = length / nx
    keys = f"grid.cells={nx} {ny};grid.height={ny * size!r};waves.depth={depth};time.fps={fps}"
    return keys, *np.meshgrid((np.arange(nx) + 0.5) * size, (np.arange(ny) + 0.5) * size)


def pulse_speed(depth, rows=1, cells=400, fps=60):
    """The speed of a low pulse's centroid along a channel, over sqrt(g h)."""
    keys, x, _ = pond(cells, rows, 10, depth, fps)
    speed = np.sqrt(GRAVITY * depth)
    frames = round(3.5 / speed * fps)
    hump = 1e-3 * depth * np.exp(-(((x - 5) / 0.25) ** 2))
    height = simulate(keys, frames, height=hump)["height"][0]
    right = np.where(x > 5, height, 0)
    return ((right * x).sum() / right.sum() - 5) / (frames / fps) / speed


def stoker_depth(x_over_t, deep, shallow):
    """A dam break over a wet bed (Stoker, 1957), or over a dry one (Ritter, 1892)."""
    speed = np.sqrt(GRAVITY * deep)
    fan = np.clip((2 * speed - x_over_t) / 3, 0, speed) ** 2 / GRAVITY
    if shallow == 0:
        return fan
    middle = np.linspace(shallow, deep, 100001)[1:]
    behind_fan = 2 * (speed - np.sqrt(GRAVITY * middle))
    behind_bore = (middle - shallow) * np.sqrt(
        GRAVITY * (middle + shallow) / (2 * middle * shallow)
    )
    k = np.argmin(abs(behind_fan - behind_bore))
    bore_speed = middle[k] * behind_bore[k] / (middle[k] - shallow)
    return np.where(x_over_t < bore_speed, np.maximum(fan, middle[k]), shallow)


def dam_break(shallow, cells=400, fps=60):
    """Half a second after a dam 1 m deep gives way, in a row."""
    keys, x, _ = pond(cells, 1, 8, 1, fps)
    run = simulate(keys, fps // 2, height=np.where(x < 4, 0, shallow - 1))
    depth = run["height"][0, 0] + 1
    exact = stoker_depth((x[0] - 4) / 0.5, 1, shallow)
    return SimpleNamespace(x=x[0], depth=depth, exact=exact, error=abs(depth - exact).mean())


def thacker_bowl(cells, periods):
    """Water that heaves in a paraboloid, so that its shore goes in and out (Thacker, 1981)."""
    depth, swing = 0.1, 0.36 / 1.64
    period = 2 * np.pi / np.sqrt(8 * GRAVITY * depth)
    keys, x, y = pond(cells, cells, 3, depth, fps=20 / period)
    radius_squared = (x - 1.5) ** 2 + (y - 1.5) ** 2
    ground = depth * (radius_squared - 1)

    def surface(turns):
        ratio = np.sqrt(1 - swing**2) / (1 - swing * np.cos(2 * np.pi * turns))
        return np.maximum(depth * (ratio - 1 - radius_squared * (ratio**2 - 1)), ground)

    run = simulate(keys, round(20 * periods), height=surface(0), bed=ground + depth)
    height, exact = run["height"][0], surface(periods)
    error = abs(height - exact).sum() / (exact - ground).sum()
    row = cells // 2
    return SimpleNamespace(
        x=x[row], ground=ground[row], height=height[row], exact=exact[row], error=error
    )
