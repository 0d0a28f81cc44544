"""Giving objects their roles, with values that suit the domain's preset and its real size."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from . import properties
from .catalog import FRAME_KEYS, ROLES
from .domain import box_of, domains_of, find_domain, is_local, own_corners, unit_scale
from .messages import UserError, quoted
from .presets import TUNED_HEIGHT, apply_to_source, set_up_curve, set_up_domain, set_up_object

VISIBLE_ROLES = ("none", "emitter", "obstacle")  # the others only mark out a space

# A new domain round some objects, in their longest side.
SIDE_ROOM, HEADROOM = 0.3, 0.75


def domain_height(scene: Any, domain: Any) -> float:
    return float(box_of(domain, unit_scale(scene)).size[1])


def apply_preset(scene: Any, name: str) -> None:
    domain = find_domain(scene)
    height = domain_height(scene, domain)
    set_up_domain(domain, name, properties.table, height)
    for obj in scene.objects:
        if not obj.library:
            apply_to_source(obj, name, properties.table, height)


def suggest_frames(scene: Any, group: Any) -> None:
    """So that a start or a stop lies within the shot when it is switched on."""
    for name in FRAME_KEYS:
        if hasattr(group, name) and not group.is_property_set(name):
            setattr(group, name, scene.frame_end if name == "stop" else scene.frame_start)


def check_can_mark(obj: Any, role: str) -> None:
    """Blender saves no change to a linked object, and only some to an override."""
    if role == "domain" and not is_local(obj):
        raise UserError(f"{quoted(obj.name)} is linked, and a domain must be this file's own")
    if obj.library:
        raise UserError(f"{quoted(obj.name)} is linked. Make a library override of it first")


def mark(scene: Any, obj: Any, role: str) -> None:
    if role == obj.flue.role:
        return
    domains = domains_of(scene)
    sized_by = obj if role == "domain" else next(iter(domains), None)
    height = domain_height(scene, sized_by) if sized_by and role != "none" else TUNED_HEIGHT
    if (role in VISIBLE_ROLES) != (obj.flue.role in VISIBLE_ROLES):
        obj.hide_render = role not in VISIBLE_ROLES
        obj.display_type = "WIRE" if obj.hide_render else "TEXTURED"
    obj.flue.role = role
    if role == "domain":
        set_up_domain(obj, obj.flue.preset, properties.table, height)
        return
    set_up_object(obj, domains[0].flue.preset if domains else "fire", properties.table, height)
    if role in ROLES:
        suggest_frames(scene, getattr(obj.flue, role))
    if role == "emitter" and obj.type != "EMPTY":
        obj.flue.emitter.emit_from = "surface"
    if role == "force" and obj.type == "CURVE":
        set_up_curve(obj, height)


def add_domain(scene: Any, collection: Any, around: Sequence[Any]) -> Any:
    """An empty cube that stands round some objects, or on the cursor if there are none."""
    points = []
    for obj in around:
        matrix = np.array(obj.matrix_world)
        points += list(own_corners(obj) @ matrix[:3, :3].T + matrix[:3, 3])
    corners = np.array(points or [scene.cursor.location])
    side = np.ptp(corners, axis=0).max() or TUNED_HEIGHT / unit_scale(scene)
    low = corners.min(axis=0) - side * np.array([SIDE_ROOM, SIDE_ROOM, 0])
    high = corners.max(axis=0) + side * np.array([SIDE_ROOM, SIDE_ROOM, HEADROOM])
    domain = bpy.data.objects.new("Flue domain", None)
    domain.empty_display_type = "CUBE"
    domain.location, domain.scale = (low + high) / 2, (high - low) / 2
    domain.matrix_world = domain.matrix_basis  # which is otherwise stale until the next update
    collection.objects.link(domain)
    mark(scene, domain, "domain")
    return domain
