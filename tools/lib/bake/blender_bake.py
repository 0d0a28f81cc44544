# Adds a bake's volume, liquids and sparks to a Blender scene, and changes nothing else in it.
#
# In each function `folder` may start with //, `offset` is a file's number less that of the frame
# that shows it, and `unit_scale` is the length of one of the scene's units, in metres.

import json
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from blender_fire import fire_material
from blender_nodes import add_node, empty_material
from blender_player import show_mesh, start_player
from blender_sparks import sparks_object

INDEXES = ("smoke.json", "mesh.json", "particles.json")
DARKEST_TINT = 1e-3  # black would absorb without limit


def read_index(folder: str, name: str) -> dict[str, Any]:
    """The index is empty if the bake has no such file."""
    path = bpy.path.abspath(os.path.join(folder, name))
    if not os.path.isfile(path):
        return {}
    with open(path, encoding="utf-8") as file:
        return dict(json.load(file))


def read_main_index(folder: str) -> dict[str, Any]:
    """Every index has the bake's timing, place, camera and light."""
    for name in INDEXES:
        if index := read_index(folder, name):
            return index
    raise FileNotFoundError(f"{folder} has none of {', '.join(INDEXES)}")


def volume_object(folder: str, bake: dict[str, Any], offset: int, unit_scale: float) -> Any:
    volume = bpy.data.volumes.new("Flue")
    # If Flue 1.0.0 began the bake, its early files may lack grids that the last one has.
    volume.filepath = os.path.join(folder, f"smoke_{bake['last']:04d}.vdb")
    volume.grids.load()
    volume.materials.append(fire_material(bake, "color" in volume.grids, unit_scale))
    volume.render.space = "WORLD"  # in the object's space, Cycles scales only some shaders
    # Blender looks for this grid among those that are loaded, and what follows unloads them.
    volume.velocity_grid = "velocity"
    volume.velocity_unit = "SECOND"
    volume.filepath = os.path.join(folder, f"smoke_{bake['first']:04d}.vdb")
    volume.is_sequence = True
    volume.frame_start = bake["first"] - offset
    volume.frame_offset = bake["first"] - 1
    volume.frame_duration = bake["last"] - bake["first"] + 1
    return bpy.data.objects.new("Flue", volume)


def water_material(liquid: dict[str, Any], unit_scale: float) -> Any:
    """Clear glass, inside which light takes on the liquid's colour over a depth of `clarity`."""
    material = empty_material("Flue water")
    material.diffuse_color = (*liquid["color"], 1)
    if hasattr(material, "use_raytrace_refraction"):  # for Eevee
        material.use_raytrace_refraction = True
    else:
        material.use_screen_refraction = True
    add = partial(add_node, material)
    glass = add("BsdfGlass", (1, 1, 1, 1), 0)
    glass.inputs["IOR"].default_value = liquid["refractive_index"]  # its place is not fixed
    # Light falls straight through, or what is under water would be lit only by noisy caustics.
    ray = add("LightPath").outputs
    is_lighting = add("Math", ray["Is Shadow Ray"], ray["Is Diffuse Ray"]).outputs[0]  # their sum
    surface = add("MixShader", is_lighting, glass.outputs[0], add("BsdfTransparent").outputs[0])
    # The node absorbs (1 - colour) * density in a unit of length.
    clarity = liquid["clarity"] / unit_scale
    absorption = -np.log(np.maximum(liquid["color"], DARKEST_TINT)) / clarity
    density = absorption.max()
    volume = add("VolumeAbsorption", (*(1 - absorption / (density or 1)), 1), density)
    add("OutputMaterial", surface.outputs[0], volume.outputs[0])
    return material


def liquid_object(folder: str, description: dict[str, Any], offset: int, unit_scale: float) -> Any:
    mesh = bpy.data.meshes.new("Flue water")
    mesh.materials.append(water_material(description, unit_scale))
    liquid = bpy.data.objects.new("Flue water", mesh)
    liquid["flue_files"] = os.path.join(folder, description["files"])
    liquid["flue_offset"] = offset
    return liquid


def add_bake(
    scene: Any,
    folder: str,
    collection: Any,
    first_frame: int | None = None,
    unit_scale: float = 1.0,
) -> list[Any]:
    """Returns the objects that it has put in the collection. `first_frame` is the scene's frame
    that shows the bake's first file. Without it, each file shows on the frame of its number."""
    first_file = read_main_index(folder)["first"]
    offset = 0 if first_frame is None else first_file - first_frame
    smoke, water, particles = (read_index(folder, name) for name in INDEXES)
    objects = []
    if particles:  # first, so that a broken file leaves nothing behind
        objects.append(sparks_object(folder, particles, offset))
    if smoke:
        objects.append(volume_object(folder, smoke, offset, unit_scale))
    for description in water.get("meshes", ()):
        objects.append(liquid_object(folder, description, offset, unit_scale))
        show_mesh(objects[-1], scene.frame_current)
        start_player()
    for added in objects:
        added["flue_material"] = added.data.materials[0]  # to tell it from one of the user's
        added.scale = [1 / unit_scale] * 3
        collection.objects.link(added)
    return objects


def remove_bake(objects: Iterable[Any]) -> None:
    """Deletes objects that add_bake made, with what it made for them and nothing else uses."""
    for added in list(objects):
        # Each comes before what it uses.
        parts = [added.data, added.get("flue_nodes"), added.get("flue_material")]
        bpy.data.objects.remove(added)
        for part in parts:
            if part and part.users == 0:
                bpy.data.batch_remove([part])
