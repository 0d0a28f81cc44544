"""Builds small shots in Blender, and reads what the add-on makes of them."""

import configparser
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest


def mark(obj, role, **values):
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.flue.mark(role=role)
    for name, value in values.items():
        setattr(getattr(obj.flue, role), name, value)
    return obj


def cube(location=(0, 0, 1), size=0.5):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    return bpy.context.object


def empty(location=(0, 0, 1), radius=0.3):
    bpy.ops.object.empty_add(type="SPHERE", radius=radius, location=location)
    return bpy.context.object


def add_domain(preset="smoke", center=(0, 0, 1), size=2):
    domain = mark(cube(center, size), "domain")
    bpy.ops.flue.preset(preset=preset)
    domain.flue.resolution, domain.flue.preview_resolution = 16, 8
    domain.flue.detail.factor = 1
    return domain


def key(owner, name, values):
    """`values` are by frame."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def folder(quality="bake"):
    return Path(bpy.data.filepath).with_name("shot_flue") / quality


def written():
    """The sections of the scene that was last written."""
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.read_string((folder() / "scene.ini").read_text())
    return parser


def write():
    bpy.ops.flue.bake(action="write")
    return written()


def refused(text, action="bake"):
    with pytest.raises(RuntimeError, match=text):
        bpy.ops.flue.bake(action=action)


def messages():
    return [message.text for message in sys.modules["flue_blender"].operators.latest.messages]


def keyframes(text):
    """A row for each keyframe: its time, and then its numbers."""
    parts = text.replace(":", " ").replace("@", " ").split("|")
    return np.array([part.split() for part in parts], dtype=float)


def at_time(rows, time):
    return np.array([np.interp(time, rows[:, 0], column) for column in rows.T[1:]])


def to_blender(points):
    return np.asarray(points)[..., [0, 2, 1]] * [1, -1, 1]


def obj_points(name):
    lines = (folder() / name).read_text().splitlines()
    return np.array([line.split()[1:] for line in lines if line.startswith("v ")], dtype=float)


def world_points(obj, frame):
    """Where Blender itself has the vertices."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(evaluated.matrix_world)
    points = np.array([vertex.co for vertex in evaluated.data.vertices])
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def results(domain, kind):
    return [entry.object for entry in domain.flue.results if entry.object.type == kind]


def shown_voxels(domain, frame, name):
    """The places in the scene, and the values, of the grid that Blender shows on a frame."""
    pyopenvdb = pytest.importorskip("pyopenvdb")
    bpy.context.scene.frame_set(frame)
    (volume,) = results(domain, "VOLUME")
    evaluated = volume.evaluated_get(bpy.context.evaluated_depsgraph_get())
    grid = pyopenvdb.read(evaluated.data.grids.frame_filepath, name)
    low, high = np.array(grid.evalActiveVoxelBoundingBox())
    values = np.zeros(high - low + 1, np.float32)
    grid.copyToArray(values, ijk=tuple(map(int, low)))
    corner = grid.transform.indexToWorld(tuple(map(float, low)))
    places = corner + np.argwhere(values > 0) * grid.transform.voxelSize()
    matrix = np.array(evaluated.matrix_world)
    return places @ matrix[:3, :3].T + matrix[:3, 3], values[values > 0]


def rendered(scene, frame):
    """Linear RGBA, by row from the bottom."""
    scene.render.image_settings.file_format, scene.render.film_transparent = "OPEN_EXR", True
    scene.cycles.samples, scene.cycles.use_denoising = 2, False
    scene.frame_set(frame)
    scene.render.filepath = str(folder() / "render.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
