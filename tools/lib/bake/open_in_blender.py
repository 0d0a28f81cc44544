"""Opens the Flue bake in this folder, with a fire material.

    blender -P open_in_blender.py

Or open this file in Blender's text editor and run it.

A new scene takes the bake's frame rate and range. A shot of your own keeps its own, and the bake
starts on its first frame.
"""

import json
import os
from typing import Any

import bpy

AMBIENT = 293.15  # K
FIRST_GLOW = 650.0  # K

# A scene as Blender starts with it.
FACTORY_RANGE = (1, 250)
FACTORY_FPS = 24

FPS_TOLERANCE = 0.002  # relative; 23.976 counts as 24


def own_folder() -> str:
    text = bpy.data.texts.get(os.path.basename(__file__))  # when run from the text editor
    path = bpy.path.abspath(text.filepath) if text and not os.path.isfile(__file__) else __file__
    return str(os.path.dirname(os.path.abspath(path)))


def fire_material(bake: dict[str, Any], has_color: bool) -> Any:
    """Black-body colour, with a brightness that follows a cube as it does in Flue."""
    material = bpy.data.materials.new("Flue fire")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.clear()

    def add(kind: str, *inputs: Any) -> Any:
        node = nodes.new("ShaderNode" + kind)
        node.location = (200 * len(nodes), 0)
        for socket, value in zip(node.inputs, inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def math(operation: str, *inputs: Any) -> Any:
        node = add("Math", *inputs)
        node.operation = operation
        return node.outputs[0]

    grid = add("Attribute")
    grid.attribute_name = "temperature"  # absolute kelvin / 1000
    scale = bake["temperature_scale"]
    kelvin = math("MULTIPLY_ADD", grid.outputs["Fac"], 1000 * scale, AMBIENT * (1 - scale))
    glow = math("MAXIMUM", math("MULTIPLY_ADD", kelvin, 1e-3, -FIRST_GLOW / 1000), 0)
    # The Blackbody node has a luminance of 1, which in a flame is a red of about 2.5.
    strength = math("MULTIPLY", math("POWER", glow, 3), bake["flame"] / 2.5)
    color = add("Blackbody", kelvin)
    shader = add("VolumePrincipled")
    shader.inputs["Color"].default_value = (*bake["smoke_color"], 1)
    shader.inputs["Color Attribute"].default_value = "color" if has_color else ""
    shader.inputs["Density"].default_value = bake["extinction"]
    links.new(strength, shader.inputs["Emission Strength"])
    links.new(color.outputs[0], shader.inputs["Emission Color"])
    links.new(shader.outputs[0], add("OutputMaterial").inputs["Volume"])
    return material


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
    folder = own_folder()
    with open(os.path.join(folder, "smoke.json"), encoding="utf-8") as file:
        bake = json.load(file)
    scene = bpy.context.scene
    if not has_own_timing(scene):
        take_timing(scene, bake)
    elif abs(frame_rate(scene) / bake["fps"] - 1) > FPS_TOLERANCE:
        print(
            f"Flue: the bake has {bake['fps']:g} frames a second and this scene has "
            f"{frame_rate(scene):g}, so it plays at another speed. To match it, bake with "
            f"--set time.fps={frame_rate(scene):g} and without --every."
        )
    volume = load_sequence(folder, bake)
    volume.frame_start = scene.frame_start
    scene.collection.objects.link(bpy.data.objects.new("Flue", volume))
    cube = scene.objects.get("Cube")
    if cube and not bpy.data.filepath:  # the start-up cube would hide the fire
        cube.hide_viewport = cube.hide_render = True


main()
