"""Makes a shot to try the add-on in: a rigged figure that waves, 10 m from the origin, at night.

blender -P waving_figure.py
"""

from math import radians, sin, tau
from typing import Any

import bpy

# isort: split
import bmesh
import numpy as np
from mathutils import Matrix, Vector

PLACE = Vector((8, 6, 0))
FIRST_FRAME, LAST_FRAME, FPS = 1001, 1036, 24
WAVE_FRAMES = 20  # from side to side and back
JOINT_BLEND = 0.025  # m over which the skin passes from one bone to the next

Point = tuple[float, float, float]
Limb = tuple[Point, Point, float, float]  # its two ends, and its radius at each

# Each bone's parent, and the flesh round it. The bone runs along the first limb.
BONES: dict[str, tuple[str, list[Limb]]] = {
    "hips": ("", [((0, 0, 0.95), (0, 0, 1.12), 0.115, 0.105)]),
    "chest": (
        "hips",
        [
            ((0, 0, 1.12), (0, 0, 1.38), 0.105, 0.11),
            ((0.03, 0, 1.15), (0.08, 0, 1.37), 0.09, 0.105),
            ((-0.03, 0, 1.15), (-0.08, 0, 1.37), 0.09, 0.105),
        ],
    ),
    "head": (
        "chest",
        [((0, 0, 1.46), (0, 0, 1.6), 0.06, 0.048), ((0, -0.02, 1.63), (0, 0, 1.7), 0.07, 0.092)],
    ),
}
for side, x in ("L", 1), ("R", -1):
    shoulder, elbow, wrist = (0.2 * x, 0, 1.42), (0.42 * x, 0, 1.23), (0.61 * x, 0, 1.05)
    hip, knee, ankle = (0.08 * x, 0, 0.93), (0.15 * x, -0.02, 0.5), (0.2 * x, 0.01, 0.08)
    hand = ((0.64 * x, 0, 1.02), (0.71 * x, 0, 0.95), 0.042, 0.028)
    foot = ((0.2 * x, 0.02, 0.045), (0.25 * x, -0.15, 0.03), 0.045, 0.03)
    BONES[f"arm.{side}"] = ("chest", [(shoulder, elbow, 0.064, 0.043)])
    BONES[f"forearm.{side}"] = (f"arm.{side}", [(elbow, wrist, 0.047, 0.03), hand])
    BONES[f"thigh.{side}"] = ("hips", [(hip, knee, 0.095, 0.056)])
    BONES[f"shin.{side}"] = (f"thigh.{side}", [(knee, ankle, 0.06, 0.036), foot])


def add_object(name: str, data: Any, location: Any = (0, 0, 0)) -> Any:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def material(name: str, shade: float, roughness: float) -> Any:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (shade, shade, shade, 1)
    shader.inputs["Roughness"].default_value = roughness
    return made


def add_body(voxel_size: float) -> Any:
    """Each limb is a cone between two balls. Remeshing melts them into one skin."""
    parts = bmesh.new()
    for _parent, limbs in BONES.values():
        for start, end, *radii in limbs:
            for center, radius in zip((start, end), radii, strict=True):
                there = Matrix.Translation(center)
                bmesh.ops.create_icosphere(parts, subdivisions=2, radius=radius, matrix=there)
            along = Vector(end) - Vector(start)
            pose = Matrix.LocRotScale(Vector(start) + along / 2, along.to_track_quat("Z"), None)
            sizes = {"radius1": radii[0], "radius2": radii[1], "depth": along.length}
            bmesh.ops.create_cone(parts, cap_ends=True, segments=12, matrix=pose, **sizes)
    body = add_object("Figure", bpy.data.meshes.new("Parts"))
    parts.to_mesh(body.data)
    remesh = body.modifiers.new("Remesh", "REMESH")
    remesh.voxel_size, remesh.use_smooth_shade = voxel_size, True
    body.modifiers.new("Smooth", "SMOOTH").iterations = 3
    evaluated = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    body.data = bpy.data.meshes.new_from_object(evaluated)
    body.modifiers.clear()
    body.data.materials.clear()
    body.data.materials.append(material("Charred", 0.012, 0.45))
    return body


def distances_to(limb: Limb, points: Any) -> Any:
    start, along = np.array(limb[0]), np.subtract(limb[1], limb[0])
    fraction = np.clip((points - start) @ along / (along @ along), 0, 1)
    radius = limb[2] + fraction * (limb[3] - limb[2])
    return np.linalg.norm(points - start - np.outer(fraction, along), axis=1) - radius


def add_rig(body: Any) -> Any:
    rig = add_object("Rig", bpy.data.armatures.new("Rig"), PLACE)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, limbs) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = limbs[0][:2]
        bone.parent = rig.data.edit_bones.get(parent)
        bone.align_roll((0, -1, 0))  # so that its Z faces the camera
    bpy.ops.object.mode_set(mode="OBJECT")
    points = np.array([vertex.co for vertex in body.data.vertices])
    for name, (_parent, limbs) in BONES.items():
        distances = np.min([distances_to(limb, points) for limb in limbs], axis=0)
        weights = np.exp(-np.maximum(distances, 0) / JOINT_BLEND)
        group = body.vertex_groups.new(name=name)
        for index in np.flatnonzero(weights > 0.01):
            group.add([int(index)], weights[index], "REPLACE")
    body.parent = rig
    body.modifiers.new("Rig", "ARMATURE").object = rig
    return rig


def animate(rig: Any) -> None:
    for frame in range(FIRST_FRAME - 1, LAST_FRAME + 1, 2):
        phase = tau * (frame - FIRST_FRAME) / WAVE_FRAMES
        angles = {
            "arm.L": 62 + 14 * sin(phase),
            "forearm.L": 52 + 32 * sin(phase - 0.7),
            "arm.R": 22 + 4 * sin(phase - 1),
            "forearm.R": 14,
            "chest": 4 + 2.5 * sin(phase + 0.5),
            "head": -5,
        }
        for name, angle in angles.items():
            bone = rig.pose.bones[name]
            bone.rotation_mode, bone.rotation_euler.z = "XYZ", radians(angle)
            bone.keyframe_insert("rotation_euler", frame=frame)


def add_stage(scene: Any) -> None:
    ground = add_object("Ground", bpy.data.meshes.new("Ground"), PLACE - Vector((0, 0, 0.005)))
    corners = [(-50, -50, 0), (50, -50, 0), (50, 50, 0), (-50, 50, 0)]
    ground.data.from_pydata(corners, [], [(0, 1, 2, 3)])
    ground.data.materials.append(material("Ground", 0.03, 0.7))
    eye = PLACE + Vector((0.1, -6, 0.9))
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), eye)
    scene.camera.rotation_euler, scene.camera.data.lens = (radians(94.5), 0, 0), 68
    scene.world = bpy.data.worlds.new("Night")
    scene.world.color = (0.002, 0.004, 0.01)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = 320, 512


def make_shot(voxel_size: float = 0.016) -> Any:
    """Fills an empty scene, and returns the figure, which is left selected."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.render.fps = FIRST_FRAME, LAST_FRAME, FPS
    body = add_body(voxel_size)
    animate(add_rig(body))
    add_stage(scene)
    scene.frame_set(FIRST_FRAME)
    bpy.ops.object.select_all(action="DESELECT")
    body.select_set(True)
    bpy.context.view_layer.objects.active = body
    return body


if __name__ == "__main__":
    bpy.data.batch_remove(list(bpy.data.objects))
    make_shot()
