"""Puts a bake into the scene, in place of the domain's last one."""

import os
from dataclasses import dataclass
from typing import Any

import bpy
from blender_bake import INDEXES, add_bake, remove_bake
from blender_player import show_flue_meshes, start_player

from .domain import absolute, unit_scale
from .job import OUTPUT
from .messages import Message, UserError, quoted


def has_bake(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(absolute(folder), OUTPUT, name)) for name in INDEXES)


@dataclass(frozen=True)
class Choices:
    """What the user has done with one of a bake's objects, and its successor takes over."""

    collections: list[Any]
    material: Any  # None if it has the bake's own

    @staticmethod
    def of(obj: Any) -> "Choices":
        material = obj.material_slots[0].material if obj.material_slots else None
        is_own = material == obj.get("flue_material")
        return Choices(list(obj.users_collection), None if is_own else material)

    def give_to(self, obj: Any) -> None:
        if self.material:
            obj.data.materials[0] = self.material
        if self.collections:
            obj.users_collection[0].objects.unlink(obj)
        for collection in self.collections:
            collection.objects.link(obj)


def part_of(obj: Any) -> tuple[str, str]:
    """Tells the volume, the sparks and each liquid apart."""
    return obj.type, os.path.basename(obj.get("flue_files", ""))


def take_old_results(scene: Any, domain: Any) -> list[Any]:
    """A domain that was copied from another scene still points to the result in that one."""
    objects = [entry.object for entry in domain.flue.results if entry.object]
    domain.flue.results.clear()
    return [obj for obj in objects if scene in obj.users_scene or not obj.users_scene]


def shows(obj: Any, output: str) -> bool:
    """Whether a volume or a liquid reads its frames from that folder."""
    path = obj.data.filepath if obj.type == "VOLUME" else obj.get("flue_files")
    return bool(path) and not obj.library and os.path.dirname(absolute(path)) == absolute(output)


def forget_old_grids(doubles: list[Any]) -> None:
    """Blender caches grids by their files' names, for as long as any evaluated volume uses them."""
    paths = {obj.data: obj.data.filepath for obj in doubles if obj.type == "VOLUME"}
    for volume in paths:
        volume.filepath = ""
    for scene in bpy.data.scenes:
        for view_layer in scene.view_layers:
            if view_layer.depsgraph:
                view_layer.update()
    for volume, path in paths.items():
        volume.filepath = path


def show_result(scene: Any, domain: Any, folder: str) -> list[Message]:
    """The domain points to its result, so renaming that is safe, and copies of it are the user's."""
    output = os.path.join(folder, OUTPUT)
    if not has_bake(folder):
        raise UserError(f"There is no bake in {absolute(output)}")
    old = take_old_results(scene, domain)
    choices = {part_of(obj): Choices.of(obj) for obj in old}
    remove_bake(old)
    # Copies of an old result, and the result of a deleted domain, play the new files too.
    doubles = [obj for obj in bpy.data.objects if shows(obj, output)]
    forget_old_grids(doubles)
    try:
        added = add_bake(scene, output, scene.collection, unit_scale=unit_scale(scene))
    except (OSError, ValueError) as error:
        raise UserError(f"The bake in {absolute(output)} is incomplete: {error}") from error
    for obj in added:
        domain.flue.results.add().object = obj
        if part_of(obj) in choices:
            choices[part_of(obj)].give_to(obj)
    return [
        Message(f"{quoted(obj.name)} shows this bake too. Delete or hide it, or it renders twice")
        for obj in doubles
        if scene in obj.users_scene and not obj.hide_render
    ]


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
