# Shows a bake's particles. One mesh holds the points of every frame, and geometry nodes turn those
# of the present frame into streaks. So a saved file renders them with no script and no other file.

import os
from functools import partial
from typing import Any

import bpy
import numpy as np
from blender_nodes import (
    add_attribute,
    add_math,
    add_node,
    connect,
    empty_material,
    stop_sampling_as_light,
)

MAX_POINTS = 10_000_000  # of all frames; each takes about 50 bytes in the file

PARTICLE = np.dtype(
    [
        ("position", "<f4", 3),
        ("velocity", "<f4", 3),
        ("radius", "<f4"),
        ("temperature", "<f4"),
        ("emission", "<f4"),
        ("color", "u1", 3),
        ("alpha", "u1"),
    ]
)


def read_particles(path: str) -> Any:
    with open(path, "rb") as file:
        while file.readline() not in (b"end_header\n", b""):
            pass
        return np.fromfile(file, PARTICLE)


def read_frames(folder: str, numbers: range) -> list[Any]:
    """If there are too many points, each frame keeps the same share of its own."""
    paths = [bpy.path.abspath(os.path.join(folder, f"particles_{n:04d}.ply")) for n in numbers]
    total = sum(map(os.path.getsize, paths)) // PARTICLE.itemsize
    stride = total // MAX_POINTS + 1
    if stride > 1:
        print(f"Flue: the bake has {total} particles in all, so only one in {stride} is shown.")
    return [read_particles(path)[::stride].copy() for path in paths]


def linear_colors(particles: Any) -> Any:
    encoded = particles["color"] / np.float32(255)
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return np.column_stack([linear, np.ones(len(particles), np.float32)])


def points_mesh(frames: list[Any], first_frame: int) -> Any:
    particles = np.concatenate(frames)
    shown_on = np.repeat(first_frame + np.arange(len(frames)), [len(each) for each in frames])
    mesh = bpy.data.meshes.new("Flue sparks")
    mesh.vertices.add(len(particles))
    mesh.vertices.foreach_set("co", particles["position"].ravel())
    # Particles fade by thinning, since a ray can cross only a few clear surfaces. Cycles takes its
    # motion blur from the attribute that is called velocity.
    for name, kind, member, values in (
        ("frame", "FLOAT", "value", shown_on),
        ("velocity", "FLOAT_VECTOR", "vector", particles["velocity"]),
        ("spark_radius", "FLOAT", "value", particles["radius"] * particles["alpha"] / 255),
        ("spark_color", "FLOAT_COLOR", "color", linear_colors(particles)),
        ("emission", "FLOAT", "value", particles["emission"]),
    ):
        attribute = mesh.attributes.new(name, kind, "POINT")
        attribute.data.foreach_set(member, np.ascontiguousarray(values, np.float32).ravel())
    mesh.update()
    return mesh


def sparks_material() -> Any:
    """Embers glow, and other particles are matt."""
    material = empty_material("Flue sparks")
    add = partial(add_node, material)
    color, _ = add_attribute(material, "spark_color")
    _, strength = add_attribute(material, "emission")
    matt = add("BsdfDiffuse", color)
    glowing = add("Emission", color, strength)
    is_ember = add_math(material, "GREATER_THAN", strength, 0)
    either = add("MixShader", is_ember, matt.outputs[0], glowing.outputs[0])
    add("OutputMaterial", either.outputs[0])
    stop_sampling_as_light(material)
    return material


def empty_geometry_nodes(name: str) -> Any:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    if bpy.app.version < (4, 0):
        tree.inputs.new("NodeSocketGeometry", "Geometry")
        tree.outputs.new("NodeSocketGeometry", "Geometry")
    else:
        for side in "INPUT", "OUTPUT":
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return tree


def add_step(tree: Any, kind: str, inputs: dict[str | int, Any], **settings: str) -> Any:
    """Adds a node and returns its first output. Which sockets it has depends on its settings."""
    node = tree.nodes.new(kind)
    node.location = (200 * len(tree.nodes), 0)
    for name, setting in settings.items():
        setattr(node, name, setting)
    for key, value in inputs.items():
        connect(node.inputs[key], value)
    return next((socket for socket in node.outputs if socket.enabled), None)


def streak_nodes(material: Any, streak_seconds: float) -> Any:
    tree = empty_geometry_nodes("Flue sparks")
    add = partial(add_step, tree)
    frame, radius, velocity = (
        add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)
        for name, kind in (
            ("frame", "FLOAT"),
            ("spark_radius", "FLOAT"),
            ("velocity", "FLOAT_VECTOR"),
        )
    )
    now = add("GeometryNodeInputSceneTime", {}).node.outputs["Frame"]
    nearest = add("ShaderNodeMath", {0: now}, operation="ROUND")
    is_now = add("ShaderNodeMath", {0: frame, 1: nearest, 2: 0.25}, operation="COMPARE")

    speed = add("ShaderNodeVectorMath", {0: velocity}, operation="LENGTH")
    reach = {0: speed, 1: streak_seconds / 2, 2: radius}
    half_length = add("ShaderNodeMath", reach, operation="MULTIPLY_ADD")
    align = "Euler" if bpy.app.version < (4, 2) else "Rotation"  # 4.2 deprecates the first
    placing = {
        "Points": add("NodeGroupInput", {}),
        "Selection": is_now,
        "Instance": add("GeometryNodeMeshIcoSphere", {"Radius": 1, "Subdivisions": 1}),
        "Rotation": add(f"FunctionNodeAlign{align}ToVector", {"Vector": velocity}, axis="Z"),
        "Scale": add("ShaderNodeCombineXYZ", {0: radius, 1: radius, 2: half_length}),
    }
    instances = add("GeometryNodeInstanceOnPoints", placing)
    streaks = add("GeometryNodeRealizeInstances", {0: instances})  # which keeps the attributes
    add("NodeGroupOutput", {0: add("GeometryNodeSetMaterial", {0: streaks, "Material": material})})
    return tree


def sparks_object(folder: str, index: dict[str, Any], offset: int) -> Any:
    """`offset` is a file's number less that of the frame that shows it."""
    frames = read_frames(folder, range(index["first"], index["last"] + 1))
    mesh = points_mesh(frames, index["first"] - offset)
    material = sparks_material()
    mesh.materials.append(material)
    sparks = bpy.data.objects.new("Flue sparks", mesh)
    streaks = streak_nodes(material, index["streak_seconds"])
    sparks.modifiers.new("Flue sparks", "NODES").node_group = streaks
    sparks["flue_nodes"] = streaks  # to tell them from the user's
    return sparks
