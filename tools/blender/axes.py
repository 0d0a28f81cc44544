"""Blender's axes, with Z up, and Flue's, with y up. Flue's (x, y, z) is Blender's (x, -z, y)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import degrees, tau
from typing import Any

import numpy as np
from mathutils import Euler, Matrix
from numpy.typing import NDArray

Array = NDArray[np.float64]

TO_FLUE = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
LEAST_SCALE = 1e-12  # an axis that is scaled by less has no direction


def to_flue(vector: Sequence[float]) -> tuple[float, ...]:
    return vector[0], vector[2], -vector[1]


def to_blender(vector: Sequence[float]) -> tuple[float, ...]:
    return vector[0], 0 - vector[2], vector[1]


@dataclass(frozen=True)
class Pose:
    """An object's matrix in Flue's axes and in metres, as a stretch, a rotation and a shift."""

    stretch: Array  # scale, shear and any mirroring, which a shape takes into itself
    rotation: Array
    position: Array

    def place(self, stretched: Array) -> Array:
        return np.asarray(stretched @ self.rotation.T + self.position)

    def stretched(self, points: Array) -> Array:
        """The points are in the object's own coordinates, as Blender gives them."""
        return np.asarray(points @ (self.stretch @ TO_FLUE).T)


def pose_of(matrix: Any, unit_scale: float) -> Pose:
    """The rotation keeps the object's own up, and its Y as nearly as it can. So a mirrored object is
    taken as mirrored along X."""
    whole = np.array(matrix, dtype=float) * unit_scale
    linear = TO_FLUE @ whole[:3, :3] @ TO_FLUE.T
    up, side = linear[:, 1], np.cross(linear[:, 1], linear[:, 2])
    rotation = np.identity(3)
    if np.linalg.norm(side) > LEAST_SCALE:
        up, side = up / np.linalg.norm(up), side / np.linalg.norm(side)
        rotation = np.column_stack([side, up, np.cross(side, up)])
    return Pose(rotation.T @ linear, rotation, TO_FLUE @ whole[:3, 3])


def next_angles(rotation: Array, before: Any) -> Any:
    """Near gimbal lock x and z swing widely together. If one went the short way round and the other
    the long way, the object would spin between two keyframes, so the way halfway is checked."""
    nearest = Matrix(rotation).to_euler("XYZ", before)

    def closeness_halfway(angles: Any) -> float:
        halfway = Euler([(a + b) / 2 for a, b in zip(before, angles, strict=True)])
        return float(np.sum(np.array(halfway.to_matrix()) * rotation))

    ways = [Euler((nearest.x, nearest.y, nearest.z + turn)) for turn in (0, tau, -tau)]
    return max(ways, key=closeness_halfway)


def continuous_angles(rotations: Sequence[Array]) -> list[tuple[float, ...]]:
    """Degrees about x, then y, then z, with no jump from one rotation to the next."""
    angles = [Matrix(rotations[0]).to_euler("XYZ")]
    for rotation in rotations[1:]:
        angles.append(next_angles(rotation, angles[-1]))
    return [tuple(map(degrees, each)) for each in angles]
