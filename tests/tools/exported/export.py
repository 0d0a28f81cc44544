"""Makes the files in this folder, which test_mesh_imports.py reads:

    blender -b --factory-startup -P export.py

The scene has three boxes that share one mesh: a plain one, one that is mirrored and overlaps it,
and one under a turned and scaled parent. Seams split every corner. Blender's own OBJ of the scene
is the truth."""

from pathlib import Path

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's glTF exporter needs this name, which NumPy 1.24 lacks
FOLDER = Path(__file__).resolve().parent


def path(name):
    return str(FOLDER / name)


def make_boxes():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(10.3, -0.3, 0.25))
    plain = bpy.context.object
    plain.scale = (0.41, 0.27, 0.33)
    bpy.ops.object.empty_add(location=(10.6, -0.7, 0.5), rotation=(0.3, 0.2, 0.9))
    parent = bpy.context.object
    parent.scale = (0.5, 0.4, 0.7)
    mirrored, child = plain.copy(), plain.copy()
    mirrored.location, mirrored.scale = (10.45, -0.33, 0.41), (-0.3, 0.17, 0.29)
    child.parent, child.location, child.scale = parent, (0.1, 0, 0.3), (0.9, 0.6, 0.4)
    for copy in (mirrored, child):
        bpy.context.collection.objects.link(copy)
    return plain


def add_rig(skin):
    """One bone, away from the origin, that moves the box after the first frame."""
    bpy.ops.object.armature_add(location=(10.2, -0.1, 0.1), rotation=(0.5, 0, 0.2))
    rig = bpy.context.object
    skin.data = skin.data.copy()
    skin.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    skin.modifiers.new("Rig", "ARMATURE").object = rig
    bpy.context.view_layer.update()
    skin.parent, skin.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    bone = rig.pose.bones[0]
    for frame in (2, 1):
        bone.location.x = frame - 1
        bone.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_end = 2


plain = make_boxes()
bpy.ops.wm.obj_export(filepath=path("boxes.obj"), export_materials=False, export_uv=False)
bpy.ops.export_mesh.ply(filepath=path("boxes.ply"))
bpy.ops.export_scene.gltf(filepath=path("boxes.glb"))
bpy.ops.export_scene.gltf(filepath=path("two words.gltf"), export_format="GLTF_SEPARATE")
bpy.ops.export_scene.fbx(filepath=path("boxes.fbx"))
bpy.ops.export_scene.fbx(
    filepath=path("x_up.fbx"), axis_up="X", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL"
)
add_rig(plain)
bpy.ops.export_scene.gltf(filepath=path("rigged.glb"))
bpy.ops.export_scene.fbx(filepath=path("rigged.fbx"), bake_anim=False)
