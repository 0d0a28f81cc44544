"""Writes a Blender scene as scene.ini and the meshes in shapes/, in a folder that can be moved."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .catalog import DOMAIN_SECTIONS, ROLES
from .domain import box_of, find_domain, grid_in, unit_scale
from .folder import SCENE_FILE, SIGNATURE, claim_folder
from .messages import Message, UserError, quoted
from .scene_text import Lines, decimals, name_comment
from .sections import Item, Settings, Sides
from .shapes import Stage
from .timeline import Timeline, go_to, keeping_the_frame


@dataclass
class Export:
    names: dict[str, str] = field(default_factory=dict)  # of the object behind each section
    notes: list[Message] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)  # with which `flue` bakes the scene


@contextmanager
def naming(obj: Any) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{quoted(obj.name)}: {error}") from error


def marked_objects(scene: Any, view_layer: Any, export: Export) -> list[Any]:
    """Blender does not move or deform an object that is disabled, so that is left out. The rest
    keep the scene's order, so that renaming one changes nothing in the bake."""
    enabled = {
        obj
        for obj in view_layer.objects
        if not obj.hide_viewport and obj.evaluated_get(view_layer.depsgraph).is_evaluated
    }
    marked = [obj for obj in scene.objects if obj.flue.role in ROLES]
    for obj in marked:
        if obj not in enabled:
            text = f"{quoted(obj.name)} is disabled in viewports or excluded, so it takes no part"
            export.notes.append(Message(text))
    marked = [obj for obj in marked if obj in enabled]
    if not any(obj.flue.role in ("emitter", "liquid", "tap", "particles") for obj in marked):
        raise UserError(
            "Nothing gives smoke or liquid. Mark an enabled object as Emitter or Liquid"
        )
    return marked


def read_timeline(scene: Any, domain: Any) -> Generator[float, None, Timeline]:
    speeds = []
    for frame in range(scene.frame_start - 1, scene.frame_end + 1):
        if domain.animation_data:
            go_to(scene, frame)
            yield 0
        speeds.append(domain.flue.time.speed)
    fps = scene.render.fps / scene.render.fps_base
    return Timeline(scene.frame_start, float(f"{fps:.7g}"), speeds, domain.flue.time.run_up)


def domain_settings(domain: Any, stage: Stage, is_preview: bool) -> list[Settings]:
    left_out = {"particles": not domain.flue.use_sparks, "detail": is_preview}
    return [
        (Sides if section == "boundary" else Settings)(domain, section, stage)
        for section in DOMAIN_SECTIONS
        if not left_out.get(section)
    ]


def domain_sections(settings: list[Settings], stage: Stage) -> dict[str, Lines]:
    grid, timeline = stage.grid, stage.timeline
    sections = {
        "grid": [
            f"cells = {' '.join(map(str, grid.cells))}",
            f"height = {decimals([grid.size[1]])}",
            f"origin = {decimals(grid.origin)}",
        ],
        "time": [
            f"fps = {timeline.fps:.7g}",
            f"first_frame = {timeline.first}",
            f"frames = {timeline.count}",
        ],
    }
    for each in settings:
        if each.section == "particles":
            sections["particles sparks"] = ["source = flames", *each.lines()]
        else:
            sections.setdefault(each.section, []).extend(each.lines())
    return sections


def write_scene(
    scene: Any, view_layer: Any, folder: Path, is_preview: bool, export: Export
) -> Generator[float, None, None]:
    """Steps through the shot, and fills in `export`. It yields the fraction done after each frame,
    so that the interface can be drawn."""
    domain, metres = find_domain(scene), unit_scale(scene)
    with keeping_the_frame(scene):
        go_to(scene, scene.frame_start)
        box = box_of(domain, metres)
        marked = marked_objects(scene, view_layer, export)
        timeline = yield from read_timeline(scene, domain)
        resolution = domain.flue.preview_resolution if is_preview else domain.flue.resolution
        stage = Stage(folder, grid_in(box, resolution), timeline, metres)
        settings, items = domain_settings(domain, stage, is_preview), []
        for number, obj in enumerate(marked, start=1):
            with naming(obj):
                items.append(Item(obj, number, stage))
        claim_folder(folder)
        matrix, domain_moves = np.array(domain.matrix_world), False
        moments = timeline.moments()
        for done, moment in enumerate(moments, start=1):
            go_to(scene, moment.frame)
            domain_moves |= not np.allclose(domain.matrix_world, matrix)
            for each in settings:
                each.add(moment)
            for item in items:
                with naming(item.obj):
                    item.add(view_layer.depsgraph, moment)
            yield done / len(moments)
    if domain_moves:
        text = f"{quoted(domain.name)}: a domain stays where it is on the first frame"
        export.notes.append(Message(text))

    has_particles = domain.flue.use_sparks or any(item.role == "particles" for item in items)
    formats = "vdb,particles" if has_particles else "vdb"  # vdb includes the meshes of liquids
    export.arguments = ["run", SCENE_FILE, "--write", formats, "--half"]
    lines = [SIGNATURE, f"; flue {' '.join(export.arguments)}"]
    with naming(domain):
        for header, keys in domain_sections(settings, stage).items():
            export.names[header] = domain.name
            lines += ["", f"[{header}]", *keys] if keys else []
    for item in items:
        export.names[item.header] = item.obj.name
        with naming(item.obj):
            lines += ["", name_comment(item.obj.name), f"[{item.header}]", *item.lines()]
        export.notes += [Message(f"{quoted(item.obj.name)}: {note}") for note in item.shape.notes]
    (folder / SCENE_FILE).write_text("\n".join(lines) + "\n", encoding="ascii")
