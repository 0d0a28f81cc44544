"""The scene's domain: which object it is, the grid that fills it, and its folder."""

import os
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from .axes import TO_FLUE, Array
from .messages import UserError, quoted

MAX_TILT = 1e-4  # radians
LEAST_CELLS = 4  # along an axis
LEAST_SIZE = 1e-4  # m


@dataclass(frozen=True)
class Box:
    """In the world, in Flue's axes and in metres."""

    low: Array
    size: Array


@dataclass(frozen=True)
class Grid:
    origin: Array
    cells: tuple[int, ...]
    cell_size: float

    @property
    def size(self) -> Array:
        return np.array(self.cells, dtype=float) * self.cell_size


def unit_scale(scene: Any) -> float:
    """The metres in one of Blender's units."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(units.scale_length)


def is_local(obj: Any) -> bool:
    return not obj.library and not obj.override_library


def domains_of(scene: Any) -> list[Any]:
    """A linked domain belongs to its own file's shot, and could not keep track of a result here."""
    return [obj for obj in scene.objects if obj.flue.role == "domain" and is_local(obj)]


def find_domain(scene: Any) -> Any:
    domains = domains_of(scene)
    if not domains:
        raise UserError(
            "This scene has no domain of its own. Add one, or select a box and mark it as Domain"
        )
    if len(domains) > 1:
        names = " and ".join(quoted(domain.name) for domain in domains)
        raise UserError(f"A scene can have one domain, and this one has {names}")
    return domains[0]


def own_corners(obj: Any) -> Array:
    """Two or more opposite corners of an object's bounds, in its own coordinates."""
    if obj.type == "EMPTY":
        return np.array([[-1.0] * 3, [1.0] * 3]) * float(obj.empty_display_size)
    return np.array(obj.bound_box, dtype=float)


def box_of(domain: Any, metres: float) -> Box:
    """Quarter turns are allowed, since they leave the sides along the world's axes."""
    matrix = np.array(domain.matrix_world, dtype=float)
    sorted_parts = np.sort(np.abs(matrix[:3, :3]), axis=0)
    if np.any(sorted_parts[1] > MAX_TILT * sorted_parts[2]):
        raise UserError(
            f"The domain {quoted(domain.name)} is rotated, and its sides must lie along the "
            "world's axes. Clear its rotation, and that of its parents"
        )
    corners = (own_corners(domain) @ matrix[:3, :3].T + matrix[:3, 3]) @ TO_FLUE.T * metres
    box = Box(corners.min(axis=0), np.ptp(corners, axis=0))
    if box.size.min() < LEAST_SIZE:
        raise UserError(f"The domain {quoted(domain.name)} is flat, and must be a box")
    return box


def grid_in(box: Box, resolution: int) -> Grid:
    """Cells are cubes. The grid has the box's floor and height, and its sides are within half a
    cell of the box's."""
    layers = max(round(resolution * box.size[1] / box.size.max()), LEAST_CELLS)
    cell_size = float(box.size[1] / layers)
    cells = tuple(max(round(side / cell_size), LEAST_CELLS) for side in box.size)
    return Grid(box.low + (box.size - np.array(cells) * cell_size) / 2, cells, cell_size)


def chosen_folder(domain: Any) -> str:
    stem = os.path.splitext(os.path.basename(bpy.data.filepath))[0]
    return str(domain.flue.folder or f"//{stem}_flue")


def absolute(path: str) -> str:
    return os.path.abspath(str(bpy.path.abspath(path)))


def folder_of(domain: Any, quality: str) -> str:
    """The folder of a "preview" or a "bake". It starts with // if it is relative to the file."""
    folder = chosen_folder(domain)
    if not os.path.isabs(folder):
        folder = "//" + folder
    if folder.startswith("//") and not bpy.data.filepath:
        raise UserError("Save the file first, since the bake goes beside it")
    for other in (each for scene in bpy.data.scenes for each in domains_of(scene)):
        if other != domain and absolute(chosen_folder(other)) == absolute(folder):
            raise UserError(
                f"The domain {quoted(other.name)} bakes into the same folder. "
                "Give one of them a Folder of its own"
            )
    return os.path.join(folder, quality)
