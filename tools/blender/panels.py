"""The Flue tab of the 3D viewport's sidebar: baking, the active object, and the domain."""

import textwrap
from typing import Any

import bpy

from . import operators, preferences, properties
from .catalog import DOMAIN_SECTIONS, FORCE_UNITS, ROLES, first_keys, offered_keys, used_keys
from .domain import box_of, domains_of, folder_of, grid_in, unit_scale
from .messages import UserError
from .presets import PRESETS
from .result import has_liquid
from .task import can_resume

LETTER_WIDTH, TEXT_MARGIN = 6.5, 70  # pixels, at an interface scale of 1
LABEL_SHARE = 0.6  # of a row; Blender's own 0.4 would cut the units off

classes: list[type] = []


def draw_text(layout: Any, context: Any, text: str, icon: str) -> None:
    """A label does not wrap by itself."""
    width = context.region.width / context.preferences.system.ui_scale - TEXT_MARGIN
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(int(width / LETTER_WIDTH), 10))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def draw_property(layout: Any, group: Any, name: str) -> None:
    split = layout.split(factor=LABEL_SHARE)
    label = group.bl_rna.properties[name].name
    if name in ("strength", "inward") and hasattr(group, "kind"):
        label = label.replace("m/s²", FORCE_UNITS.get(group.kind, "m/s²"))
    split.label(text=label)
    if hasattr(group, f"use_{name}"):
        row = split.row(align=True)
        row.prop(group, f"use_{name}", text="")
        split = row.row()
        split.active = getattr(group, f"use_{name}")
    split.column(align=True).prop(group, name, text="")


def draw_keys(layout: Any, obj: Any, section: str, shows_first: bool) -> None:
    offered = used_keys(properties.table, section, obj.flue.force.kind)
    first = [name for name in first_keys(section, obj.flue.force.kind) if name in offered]
    column = layout.column()
    for name in first if shows_first else [name for name in offered if name not in first]:
        draw_property(column, getattr(obj.flue, section), name)


def draw_bake_buttons(layout: Any, domain: Any) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.5
    row.operator("flue.bake", text="Preview", icon="HIDE_OFF").action = "preview"
    row.operator("flue.bake", text="Bake", icon="RENDER_ANIMATION").action = "bake"
    row = layout.row(align=True)
    resume = row.row(align=True)
    resume.operator("flue.bake", text="Resume").action = "resume"
    row.operator("flue.bake", text="Write Scene").action = "write"
    row.operator("flue.load")
    resume.enabled = can_resume(folder_of(domain, "bake"))


def draw_liquid_advice(layout: Any, context: Any) -> None:
    """The add-on leaves render settings to the user."""
    if not context.scene.render.use_lock_interface:
        text = "Lock the interface before you render liquids from this window, or Blender may crash"
        draw_text(layout, context, text, "ERROR")
        layout.prop(context.scene.render, "use_lock_interface")
    layout.operator("flue.embed_player")


def draw_main(panel: Any, context: Any) -> None:
    layout, task, domains = panel.layout, operators.latest, domains_of(context.scene)
    if preferences.problem:
        draw_text(layout, context, preferences.problem, "ERROR")
        if preferences.chosen():
            layout.prop(preferences.chosen(), "program")
    elif task and operators.is_busy:
        layout.label(text=f"{task.status}: {task.fraction:.0%}", icon="TIME")
        if task.job:
            layout.operator("flue.cancel", icon="CANCEL")
        else:
            layout.label(text="Esc cancels")
    elif not domains:
        layout.operator("flue.add_domain", icon="CUBE")
    else:
        try:
            draw_bake_buttons(layout, domains[0])
        except UserError as error:
            draw_text(layout, context, str(error), "INFO")
        if has_liquid(domains[0]):
            draw_liquid_advice(layout, context)
    if task and not operators.is_busy and task.file == bpy.data.filepath:
        draw_text(layout, context, task.status, "CANCEL" if task.has_failed else "CHECKMARK")
        for message in task.messages:
            draw_text(layout.box(), context, message.text, "ERROR" if message.is_error else "INFO")


def draw_object(panel: Any, context: Any) -> None:
    layout, obj = panel.layout, context.object
    role = obj.flue.role
    layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
    if role == "none":
        grid = layout.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        grid.operator("flue.mark", text="Domain", icon="CUBE").role = "domain"
        for each, (label, _help, icon) in ROLES.items():
            grid.operator("flue.mark", text=label, icon=icon).role = each
        return
    layout.operator_menu_enum("flue.mark", "role", text=ROLES.get(role, ["Domain"])[0])
    if role in ROLES:
        is_curve = role == "force" and obj.flue.force.kind == "curve"
        draw_property(layout, obj.flue, "reach" if is_curve else "shape")
        draw_keys(layout, obj, role, shows_first=True)


def draw_object_rest(panel: Any, context: Any) -> None:
    draw_keys(panel.layout, context.object, context.object.flue.role, shows_first=False)
    panel.layout.prop(context.object, "hide_render", text="Hide in Renders", toggle=False)


def draw_domain(panel: Any, context: Any) -> None:
    layout, domain = panel.layout, domains_of(context.scene)[0]
    row = layout.row(align=True)
    for name in PRESETS:
        is_last = name == domain.flue.preset
        row.operator("flue.preset", text=name.title(), depress=is_last).preset = name
    for name in ("resolution", "preview_resolution", "folder"):
        draw_property(layout, domain.flue, name)
    try:
        grid = grid_in(box_of(domain, unit_scale(context.scene)), domain.flue.resolution)
    except UserError as error:
        draw_text(layout, context, str(error), "ERROR")
    else:
        x, z, y = grid.cells
        layout.label(text=f"{x} × {y} × {z} cells of {100 * grid.cell_size:.3g} cm")


def add_panel(name: str, label: str, draw: Any, poll: Any, parent: str = "", **more: Any) -> None:
    """A panel within another starts closed."""
    members = {
        "bl_label": label,
        "bl_space_type": "VIEW_3D",
        "bl_region_type": "UI",
        "bl_category": "Flue",
        "draw": draw,
        "poll": classmethod(lambda _class, context: bool(poll(context))),
    }
    if parent:
        members |= {"bl_parent_id": f"FLUE_PT_{parent}", "bl_options": {"DEFAULT_CLOSED"}}
    classes.append(type(f"FLUE_PT_{name}", (bpy.types.Panel,), members | more))
    bpy.utils.register_class(classes[-1])


def has_object(context: Any) -> bool:
    return bool(properties.table and context.object)


def has_item(context: Any) -> bool:
    return has_object(context) and context.object.flue.role in ROLES


def has_domain(context: Any) -> bool:
    return bool(properties.table and domains_of(context.scene))


def add_section_panels(section: str, label: str) -> None:
    def draw_first(panel: Any, context: Any) -> None:
        draw_keys(panel.layout, domains_of(context.scene)[0], section, shows_first=True)

    def draw_rest(panel: Any, context: Any) -> None:
        draw_keys(panel.layout, domains_of(context.scene)[0], section, shows_first=False)

    def draw_switch(panel: Any, context: Any) -> None:
        panel.layout.prop(domains_of(context.scene)[0].flue, "use_sparks", text="")

    def has_more(_context: Any) -> bool:
        return not set(offered_keys(properties.table, section)) <= set(first_keys(section, ""))

    header = {"draw_header": draw_switch} if section == "particles" else {}
    add_panel(section, label, draw_first, lambda _context: True, "domain", **header)
    add_panel(f"{section}_more", "More", draw_rest, has_more, section)


def register() -> None:
    add_panel("main", "Flue", draw_main, lambda _context: True)
    add_panel("object", "Object", draw_object, has_object)
    add_panel("object_more", "More", draw_object_rest, has_item, "object")
    add_panel("domain", "Domain", draw_domain, has_domain)
    for section, label in DOMAIN_SECTIONS.items():
        add_section_panels(section, label)


def unregister() -> None:
    while classes:
        bpy.utils.unregister_class(classes.pop())
