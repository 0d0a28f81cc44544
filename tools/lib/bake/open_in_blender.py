"""Opens the Flue bake in this folder, with a material for fire or for water.

    blender -P open_in_blender.py

Or open this file in Blender's text editor and run it.

A new scene takes the bake's frame rate and range, and for smoke its camera, light, sky and ground
too. A shot of your own keeps its own, and the bake starts on its first frame.

Blender cannot play a sequence of meshes by itself, so this script reads one for each frame. It keeps
a copy of itself in the scene, which does so again when a saved file is opened with scripts allowed.
"""

import json
import os
from functools import partial
from typing import Any

import bpy
import numpy as np
from blender_fire import fire_material
from blender_nodes import add_node, empty_material
from blender_stage import set_stage

# A scene as Blender starts with it.
FACTORY_RANGE = (1, 250)
FACTORY_FPS = 24
FACTORY_OBJECTS = {"Camera", "Cube", "Light"}

FPS_TOLERANCE = 0.002  # relative; 23.976 counts as 24

PLAYER = "flue_player.py"  # the name of the copy
DARKEST_TINT = 1e-3  # black would absorb without limit
SHARP_ANGLE = 1.0  # radians; where water meets a wall, the shading is not smoothed
PLY_FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def own_path() -> str:
    text = bpy.data.texts.get(os.path.basename(__file__))  # when run from the text editor
    path = bpy.path.abspath(text.filepath) if text and not os.path.isfile(__file__) else __file__
    return str(os.path.abspath(path))


def load_sequence(folder: str, bake: dict[str, Any]) -> Any:
    volume = bpy.data.volumes.new("Flue")
    # If Flue 1.0.0 began the bake, its early files may lack grids that the last one has.
    volume.filepath = os.path.join(folder, f"smoke_{bake['last']:04d}.vdb")
    volume.grids.load()
    volume.materials.append(fire_material(bake, "color" in volume.grids))
    # Blender looks for this grid among those that are loaded, and what follows unloads them.
    volume.velocity_grid = "velocity"
    volume.velocity_unit = "SECOND"
    volume.filepath = os.path.join(folder, f"smoke_{bake['first']:04d}.vdb")
    volume.is_sequence = True
    volume.frame_offset = bake["first"] - 1
    volume.frame_duration = bake["last"] - bake["first"] + 1
    return volume


def water_material(liquid: dict[str, Any]) -> Any:
    """Clear glass, inside which light takes on the liquid's colour over a depth of `clarity`."""
    material = empty_material("Flue water")
    material.diffuse_color = (*liquid["color"], 1)
    if hasattr(material, "use_screen_refraction"):  # for Eevee
        material.use_screen_refraction = True
    add = partial(add_node, material)
    glass = add("BsdfGlass", (1, 1, 1, 1), 0, liquid["refractive_index"])
    # Light falls straight through, or what is under water would be lit only by noisy caustics.
    ray = add("LightPath").outputs
    is_lighting = add("Math", ray["Is Shadow Ray"], ray["Is Diffuse Ray"]).outputs[0]  # their sum
    surface = add("MixShader", is_lighting, glass.outputs[0], add("BsdfTransparent").outputs[0])
    # The node absorbs (1 - colour) * density in a metre.
    absorption = -np.log(np.maximum(liquid["color"], DARKEST_TINT)) / liquid["clarity"]
    density = absorption.max()
    volume = add("VolumeAbsorption", (*(1 - absorption / (density or 1)), 1), density)
    add("OutputMaterial", surface.outputs[0], volume.outputs[0])
    return material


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


def show_flue_meshes(scene: Any, _depsgraph: Any = None) -> None:
    """Gives each liquid the mesh of the current frame. Outside the bake's range it has none."""
    for liquid in scene.objects:
        if "flue_files" in liquid:
            number = scene.frame_current + liquid["flue_offset"]
            path = bpy.path.abspath(f"{liquid['flue_files']}_{number:04d}.ply")
            liquid.data.clear_geometry()
            if os.path.isfile(path):
                fill_mesh(liquid.data, *read_ply(path))


def start_player() -> None:
    handlers = bpy.app.handlers.frame_change_pre
    if not any(handler.__name__ == show_flue_meshes.__name__ for handler in handlers):
        handlers.append(show_flue_meshes)


def add_liquids(scene: Any, folder: str, meshes: list[dict[str, Any]], offset: int) -> None:
    """`offset` is a file's number less that of the frame that shows it."""
    for description in meshes:
        mesh = bpy.data.meshes.new("Flue water")
        mesh.materials.append(water_material(description))
        liquid = bpy.data.objects.new("Flue water", mesh)
        liquid["flue_files"] = os.path.join(folder, description["files"])
        liquid["flue_offset"] = offset
        scene.collection.objects.link(liquid)
    if PLAYER not in bpy.data.texts:
        copy = bpy.data.texts.load(own_path(), internal=True)
        copy.name = PLAYER
        copy.use_module = True
    scene.render.use_lock_interface = True  # the window must not draw a mesh while it is replaced
    start_player()
    show_flue_meshes(scene)


def read_index(folder: str, name: str) -> dict[str, Any]:
    """The index is empty if the bake has no such sequence."""
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return {}
    with open(path, encoding="utf-8") as file:
        return dict(json.load(file))


def frame_rate(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def has_own_timing(scene: Any) -> bool:
    """Whether the scene has been saved, or given a frame range or a frame rate."""
    has_own_range = (scene.frame_start, scene.frame_end) != FACTORY_RANGE
    return bool(bpy.data.filepath) or has_own_range or frame_rate(scene) != FACTORY_FPS


def take_timing(scene: Any, bake: dict[str, Any]) -> None:
    scene.render.fps = max(round(bake["fps"]), 1)
    scene.render.fps_base = scene.render.fps / bake["fps"]
    scene.frame_start, scene.frame_end = bake["first"], bake["last"]
    scene.frame_set(bake["last"])


def main() -> None:
    folder = os.path.dirname(own_path())
    smoke, water = read_index(folder, "smoke.json"), read_index(folder, "mesh.json")
    bake = smoke or water
    if not bake:
        raise FileNotFoundError(f"{folder} has neither smoke.json nor mesh.json")
    scene = bpy.context.scene
    is_new = not has_own_timing(scene) and set(scene.objects.keys()) == FACTORY_OBJECTS
    if not has_own_timing(scene):
        take_timing(scene, bake)
    elif abs(frame_rate(scene) / bake["fps"] - 1) > FPS_TOLERANCE:
        print(
            f"Flue: the bake has {bake['fps']:g} frames a second and this scene has "
            f"{frame_rate(scene):g}, so it plays at another speed. To match it, bake with "
            f"--set time.fps={frame_rate(scene):g} and without --every."
        )
    if smoke:
        volume = load_sequence(folder, smoke)
        volume.frame_start = scene.frame_start
        scene.collection.objects.link(bpy.data.objects.new("Flue", volume))
        if is_new:
            set_stage(scene, smoke)
    if water:
        add_liquids(scene, folder, water["meshes"], bake["first"] - scene.frame_start)
    cube = scene.objects.get("Cube")
    if cube and not bpy.data.filepath:  # the start-up cube would hide the bake
        cube.hide_viewport = cube.hide_render = True


if os.path.basename(__file__) == PLAYER:
    start_player()
else:
    main()
