"""An object's evaluated mesh, and writing that as OBJ."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .axes import Array


@dataclass(frozen=True)
class Faces:
    """Polygons are kept whole, since the diagonals of Blender's triangles flip as a mesh bends."""

    corners: bytes  # the index of each corner's vertex, as int32
    starts: bytes  # where each face starts among the corners

    @cached_property
    def text(self) -> str:
        corners = list(map(str, (np.frombuffer(self.corners, np.int32) + 1).tolist()))
        bounds = [*np.frombuffer(self.starts, np.int32).tolist(), len(corners)]
        spans = zip(bounds, bounds[1:], strict=False)
        return "".join(f"f {' '.join(corners[start:end])}\n" for start, end in spans)


@contextmanager
def mesh_of(evaluated: Any) -> Iterator[Any]:
    """None for an object with no geometry."""
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def indices(collection: Any, name: str, width: int = 1) -> Any:
    values = np.empty(width * len(collection), np.int32)
    collection.foreach_get(name, values)
    return values


def vertices_of(mesh: Any) -> Array:
    values = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", values)
    return values.reshape(-1, 3).astype(float)


def surface_of(evaluated: Any) -> tuple[Array, Faces]:
    with mesh_of(evaluated) as mesh:
        if not mesh or not mesh.polygons:
            return np.empty((0, 3)), Faces(b"", b"")
        corners, starts = indices(mesh.loops, "vertex_index"), indices(mesh.polygons, "loop_start")
        return vertices_of(mesh), Faces(corners.tobytes(), starts.tobytes())


def line_of(evaluated: Any) -> Array | None:
    """The points of a curve in order, or None unless it is a single line with no faces."""
    with mesh_of(evaluated) as mesh:
        if not mesh or mesh.polygons or not mesh.edges:
            return None
        points, edges = vertices_of(mesh), indices(mesh.edges, "vertices", 2).reshape(-1, 2)
    in_a_row = np.count_nonzero(np.abs(edges[:, 0] - edges[:, 1]) == 1)
    if in_a_row != len(points) - 1:
        return None
    is_closed = len(edges) == len(points)
    return np.vstack([points, points[:1]]) if is_closed else points


def write_obj(path: Path, points: Array, faces: Faces) -> None:
    vertices = ("v %.6f %.6f %.6f\n" * len(points)) % tuple(points.ravel().tolist())
    # Flue takes a file with nothing in it as broken, and one with only a comment as empty.
    path.write_text("# Metres, y up\n" + vertices + faces.text, encoding="ascii")
