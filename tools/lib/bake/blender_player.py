# Plays the meshes of liquids. Blender cannot play a sequence of meshes by itself, so a handler reads
# one at each change of frame. This module imports no other, since a copy of it runs alone.

import os
from typing import Any

import bpy
import numpy as np

PLAYER = "flue_player.py"  # the name of the copy
SHARP_ANGLE = 1.0  # radians; where water meets a wall, the shading is not smoothed
PLY_FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def own_path() -> str:
    text = bpy.data.texts.get(os.path.basename(__file__))  # when run from the text editor
    path = bpy.path.abspath(text.filepath) if text and not os.path.isfile(__file__) else __file__
    return str(os.path.abspath(path))


def read_ply(path: str) -> tuple[Any, Any]:
    """Returns the coordinates of the points, and the corners of the triangles."""
    with open(path, "rb") as file:
        counts = []
        while (line := file.readline()) not in (b"end_header\n", b""):
            if line.startswith(b"element "):
                counts.append(int(line.split()[2]))
        points = np.fromfile(file, "<f4", 3 * counts[0])
        return points, np.fromfile(file, PLY_FACE, counts[1])["corners"].ravel()


def fill_mesh(mesh: Any, points: Any, corners: Any) -> None:
    count = len(corners) // 3
    mesh.vertices.add(len(points) // 3)
    mesh.vertices.foreach_set("co", points)
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.add(count)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    if bpy.app.version < (4, 0):
        mesh.polygons.foreach_set("loop_total", np.full(count, 3, dtype=np.int32))
    mesh.polygons.foreach_set("use_smooth", np.ones(count, dtype=bool))
    mesh.update(calc_edges=True)
    if bpy.app.version < (4, 1):
        mesh.use_auto_smooth = True
        mesh.auto_smooth_angle = SHARP_ANGLE
    else:
        mesh.set_sharp_from_angle(angle=SHARP_ANGLE)


def show_mesh(liquid: Any, frame: int) -> None:
    """Outside the bake's range, the liquid has no mesh."""
    path = bpy.path.abspath(f"{liquid['flue_files']}_{frame + liquid['flue_offset']:04d}.ply")
    liquid.data.clear_geometry()
    if os.path.isfile(path):
        fill_mesh(liquid.data, *read_ply(path))


def show_flue_meshes(scene: Any, _depsgraph: Any = None) -> None:
    for liquid in scene.objects:
        # A linked mesh is not this file's to change, and replacing one can crash Blender.
        if "flue_files" in liquid and not liquid.data.library:
            show_mesh(liquid, scene.frame_current)


def start_player() -> None:
    handlers = bpy.app.handlers.frame_change_pre
    if not any(handler.__name__ == show_flue_meshes.__name__ for handler in handlers):
        handlers.append(show_flue_meshes)


def embed_player(scene: Any) -> None:
    """Keeps a copy of this file in the .blend, which plays the meshes wherever scripts may run."""
    if PLAYER not in bpy.data.texts:
        copy = bpy.data.texts.load(own_path(), internal=True)
        copy.name = PLAYER
        copy.use_module = True
    scene.render.use_lock_interface = True  # the window must not draw a mesh while it is replaced


if os.path.basename(__file__) == PLAYER:
    start_player()
