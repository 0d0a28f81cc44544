"""A fire in a room with a door: how to run it, what to measure, and what the experiment found.

It is test 16 of Steckler, Quintiere and Rinkinen, "Flow induced by fire in a compartment" (NBSIR
82-2520, 1982). validate.py judges it.
"""

from typing import NamedTuple

import numpy as np
from running import section
from stepping import simulate

AMBIENT_KELVIN, AIR_DENSITY = 293.15, 1.204  # K and kg/m^3

# At this size, in m, the room (2.8 by 2.13 by 2.8) and its door (1.83 by 0.86) are whole cells.
CELL = 0.1075
ROOM_SIDE, ROOM_HEIGHT, DOOR_HEIGHT, DOOR_WIDTH, OUTSIDE = 26, 20, 17, 8, 10
BURNER_RADIUS, POWER = 0.15, 62.9  # m and kW, of methane in the middle of the floor


class DoorFlow(NamedTuple):
    mass_flow: float  # kg/s, the mean of that in and that out
    neutral_plane: float  # where the flow turns from in to out, over the door's height
    layer_temperature: float  # K above ambient, of the gas under the ceiling


STECKLER = DoorFlow(mass_flow=0.616, neutral_plane=0.573, layer_temperature=94)


def wall(name: str, y: tuple[int, int], z: tuple[int, int]) -> str:
    """A part of the wall that has the door, between these cells."""
    low, high = np.array([(ROOM_SIDE, ROOM_SIDE + 1), y, z]).T * CELL
    center, size = (" ".join(map(str, vector)) for vector in ((low + high) / 2, high - low))
    return section(f"obstacle {name}", f"shape=box;center={center};size={size}")


def room_with_a_door(has_cold_walls: bool, refinement: int) -> str:
    """The grid's sides are the other walls, the floor and the ceiling."""
    cells = refinement * np.array([ROOM_SIDE + OUTSIDE, ROOM_HEIGHT, ROOM_SIDE])
    middle = ROOM_SIDE * CELL / 2
    jamb = (ROOM_SIDE - DOOR_WIDTH) // 2
    sides = ("left", "bottom", "top", "back", "front") if has_cold_walls else ()
    return (
        section("grid", f"cells={' '.join(map(str, cells))};height={ROOM_HEIGHT * CELL}")
        + section("boundary", "all=wall;right=open")
        + "".join(f";boundary.{side}_temperature=0" for side in sides)
        + section("combustion", "model=physical;fuel=methane")
        + section("emitter burner", f"shape=cylinder;radius={BURNER_RADIUS};length={CELL}")
        + section("emitter burner", f"center={middle} 0 {middle};power={POWER}")
        + wall("lintel", (DOOR_HEIGHT, ROOM_HEIGHT + 1), (-1, ROOM_SIDE + 1))
        + wall("back", (-1, ROOM_HEIGHT + 1), (-1, jamb))
        + wall("front", (-1, ROOM_HEIGHT + 1), (jamb + DOOR_WIDTH, ROOM_SIDE + 1))
    )


def door_flow(has_cold_walls: bool = False, refinement: int = 1, seconds: int = 90) -> DoorFlow:
    """The means over the last third of the run. The experiment's walls were insulating board, and
    had warmed up, so it lies nearer to walls that take no heat than to cold ones."""
    keys = f"{room_with_a_door(has_cold_walls, refinement)};time.fps=4"
    run = simulate(keys, frames=4 * seconds, every=4)
    temperature, u = (run[field][2 * seconds // 3 :] for field in ("temperature", "u"))
    x, cell = refinement * ROOM_SIDE, CELL / refinement
    in_door = temperature[..., x - 1 : x + 1].mean(axis=-1)
    flux = u[..., x] * AIR_DENSITY * AMBIENT_KELVIN / (AMBIENT_KELVIN + in_door) * cell**2
    by_height = flux.mean(axis=0).sum(axis=0)[: refinement * DOOR_HEIGHT]
    above = np.flatnonzero(by_height < 0)[-1] + 1
    turn = above - 0.5 + by_height[above - 1] / (by_height[above - 1] - by_height[above])
    # The thermocouples hung in a corner, 0.3 m from the door's wall and from the next.
    inset = round(0.3 / cell)
    corner = temperature[:, inset, refinement * ROOM_HEIGHT * 3 // 5 :, x - 1 - inset]
    return DoorFlow(
        mass_flow=float(np.abs(flux.mean(axis=0)).sum() / 2),
        neutral_plane=float(turn / len(by_height)),
        layer_temperature=float(corner.mean()),
    )
