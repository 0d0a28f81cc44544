"""Opens the Flue bake in this folder, with materials for fire, water and sparks.

    blender -P open_in_blender.py

Or open this file in Blender's text editor and run it.

A new scene takes the bake's frame rate, range, camera, light, sky and ground. A shot of your own
keeps its own. The bake starts on its first frame, unless time.first_frame gave it another.

For water this script keeps a copy of itself in the scene, which plays the meshes when a saved file
is opened with scripts allowed.
"""

import os
from typing import Any

import bpy
from blender_bake import add_bake, read_main_index
from blender_player import PLAYER, embed_player, own_path
from blender_stage import set_stage

# A scene as Blender starts with it.
FACTORY_RANGE = (1, 250)
FACTORY_FPS = 24
FACTORY_OBJECTS = {"Camera", "Cube", "Light"}

FPS_TOLERANCE = 0.002  # relative; 23.976 counts as 24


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


def hide_start_up_cube(scene: Any) -> None:
    """It would hide the bake. One that has been moved or saved is the user's."""
    cube = scene.objects.get("Cube")
    if cube and not bpy.data.filepath and cube.matrix_basis.is_identity:
        cube.hide_viewport = cube.hide_render = True


def main() -> None:
    folder = os.path.dirname(own_path())
    bake = read_main_index(folder)
    scene = bpy.context.scene
    is_new = not has_own_timing(scene) and set(scene.objects.keys()) <= FACTORY_OBJECTS
    if not has_own_timing(scene):
        take_timing(scene, bake)
    elif abs(frame_rate(scene) / bake["fps"] - 1) > FPS_TOLERANCE:
        print(
            f"Flue: the bake has {bake['fps']:g} frames a second and this scene has "
            f"{frame_rate(scene):g}, so it plays at another speed. To match it, bake with "
            f"--set time.fps={frame_rate(scene):g} and without --every."
        )
    first_frame = scene.frame_start if bake["first_frame"] == 1 else None
    units = scene.unit_settings
    unit_scale = 1 if units.system == "NONE" else units.scale_length
    objects = add_bake(scene, folder, scene.collection, first_frame, unit_scale)
    if any("flue_files" in added for added in objects):
        embed_player(scene)
    if is_new and unit_scale == 1:
        set_stage(scene, folder, bake)
    hide_start_up_cube(scene)


if os.path.basename(__file__) != PLAYER:
    main()
