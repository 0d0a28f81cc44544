"""Puts a bake into the scene, in place of the domain's last one."""

import os
from typing import Any

from blender_bake import add_bake, remove_bake

from .domain import absolute, unit_scale
from .job import OUTPUT
from .messages import UserError

INDEXES = ("smoke.json", "mesh.json", "particles.json")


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
    was_locked = scene.render.use_lock_interface
    output = os.path.join(folder, OUTPUT)
    for obj in add_bake(scene, output, scene.collection, unit_scale=unit_scale(scene)):
        results.add().object = obj
    scene.render.use_lock_interface = was_locked
