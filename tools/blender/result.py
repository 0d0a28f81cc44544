"""Puts a bake into the scene, in place of the domain's last one."""

import os
from typing import Any

import bpy
from blender_bake import INDEXES, add_bake, remove_bake
from blender_player import show_flue_meshes, start_player

from .domain import absolute, unit_scale
from .job import OUTPUT
from .messages import UserError


def has_bake(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(absolute(folder), OUTPUT, name)) for name in INDEXES)


def show_result(scene: Any, view_layer: Any, domain: Any, folder: str) -> None:
    """The domain points to its result, so renaming that is safe, and copies of it are the user's."""
    if not has_bake(folder):
        raise UserError(f"There is no bake in {os.path.join(absolute(folder), OUTPUT)}")
    results = domain.flue.results
    old = [entry.object for entry in results if entry.object]
    results.clear()
    remove_bake(old)
    view_layer.update()  # frees the old grids, which Blender caches by the names of their files
    output = os.path.join(folder, OUTPUT)
    for obj in add_bake(scene, output, scene.collection, unit_scale=unit_scale(scene)):
        results.add().object = obj


def has_liquid(domain: Any) -> bool:
    return any(entry.object and "flue_files" in entry.object for entry in domain.flue.results)


def on_load(*_arguments: Any) -> None:
    """Opening a file removes the handler that plays liquids."""
    if any("flue_files" in obj for obj in bpy.data.objects):
        start_player()


def register() -> None:
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(on_load))


def unregister() -> None:
    bpy.app.handlers.load_post.remove(on_load)
    if show_flue_meshes in bpy.app.handlers.frame_change_pre:
        bpy.app.handlers.frame_change_pre.remove(show_flue_meshes)
