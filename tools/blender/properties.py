"""`Object.flue`: an object's role, and a group of properties for each of Flue's sections.

The groups are made from the parameter table. Their values are in Flue's units, whatever the scene's
are, and their vectors in Blender's axes."""

import re
from typing import Any

import bpy
from bpy import props

from .axes import to_blender, to_flue
from .catalog import DOMAIN_SECTIONS, FRAME_KEYS, ROLES, offered_keys
from .presets import PRESETS
from .table import Key, Table, Value

SWITCH = ("off", "on")
LARGEST_INTEGER = 2**31 - 1
FRAME_LABELS = {"start": "Start Frame", "time": "At Frame", "stop": "Stop Frame"}
SHAPES = [
    ("own", "Its Own", "A mesh's surface. An empty is a box if drawn as a cube, or else a sphere"),
    ("sphere", "Sphere", "A sphere that fits the object's bounds"),
    ("box", "Box", "The object's bounds"),
    ("cylinder", "Cylinder", "A cylinder along the object's Z that fits its bounds"),
    ("cone", "Cone", "A cone with its tip towards the object's Z that fits its bounds"),
    ("everywhere", "Everywhere", "The whole domain"),
]

OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}  # so that a linked character can be marked in a shot

table: Table = {}  # what the present properties were made from; empty without a flue program
classes: list[type] = []


def title(name: str) -> str:
    return name.replace("_", " ").title()


def description_of(key: Key) -> str:
    text = key.help.replace("`", "").replace("own y", "own Z")
    text = re.sub(r"\bthe grid\b", "the domain", text)
    if key.type == "number" and key.choices:
        text += f". 0 is {key.choices[0]}"
    return text[:1].upper() + text[1:]


def property_of(key: Key) -> Any:
    common: dict[str, Any] = {
        "name": title(key.name) + (f" ({key.unit})" if key.unit else ""),
        "description": description_of(key),
        "options": {"ANIMATABLE"} if key.takes_keyframes else set(),
        "override": OVERRIDABLE,
    }
    if isinstance(key.default, str):
        if key.type == "ramp":
            return props.StringProperty(default=key.default, **common)
        if key.choices == SWITCH:
            return props.BoolProperty(default=key.default == "on", **common)
        items = [(word, title(word), "") for word in key.choices]
        return props.EnumProperty(items=items, default=key.default or key.choices[0], **common)
    if key.type == "integer":
        low, high = int(key.low), min(int(key.high), LARGEST_INTEGER)
        return props.IntProperty(default=int(key.default[0]), min=low, max=high, **common)
    common |= {"min": min(key.low, *key.default, *[0] * len(key.choices)), "max": key.high}
    if key.type == "color":
        return props.FloatVectorProperty(default=key.default, subtype="COLOR", **common)
    if key.type == "vector":
        return props.FloatVectorProperty(default=to_blender(key.default), subtype="XYZ", **common)
    subtype = "FACTOR" if (key.low, key.high) == (0, 1) else "NONE"
    precision = 0 if key.unit == "K" else 3
    return props.FloatProperty(
        default=key.default[0], subtype=subtype, precision=precision, **common
    )


def value_of(group: Any, key: Key) -> Value:
    """The inverse of property_of."""
    value = getattr(group, key.name)
    if isinstance(value, bool):
        return SWITCH[value]
    if isinstance(value, str):
        return value
    if key.type == "vector":
        return to_flue(value)
    return tuple(value) if key.type == "color" else (value,)


def is_frame_key(section: str, name: str) -> bool:
    return section in ROLES and name in FRAME_KEYS


def fixed(make: Any, name: str, description: str, **options: Any) -> Any:
    """A property that takes no keyframes."""
    return make(name=name, description=description, options=set(), override=OVERRIDABLE, **options)


def section_properties(section: str) -> dict[str, Any]:
    made = {}
    for name, key in offered_keys(table, section).items():
        if is_frame_key(section, name):
            label = FRAME_LABELS[name]
            help_text = f"The {'last' if name == 'stop' else 'first'} frame on which it acts"
            made[f"use_{name}"] = fixed(props.BoolProperty, f"Use {label}", help_text)
            made[name] = fixed(props.IntProperty, label, help_text, default=1)
        else:
            made[name] = property_of(key)
    return made


def group_of(name: str, annotations: dict[str, Any]) -> type:
    group = type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations})
    bpy.utils.register_class(group)
    classes.append(group)
    return group


def pointer_to(name: str, annotations: dict[str, Any]) -> Any:
    return props.PointerProperty(type=group_of(name, annotations), override=OVERRIDABLE)


def own_properties() -> dict[str, Any]:
    """Files store the place of a choice in its list, so these lists may only be appended to."""
    roles = [("none", "None", "Takes no part"), ("domain", "Domain", "The box that is simulated")]
    roles += [(role, label, text) for role, (label, text, _icon) in ROLES.items()]
    presets = [(name, title(name), preset.description) for name, preset in PRESETS.items()]
    cells = "The number of cells along the domain's longest side"
    result = {"object": props.PointerProperty(type=bpy.types.Object)}
    is_relative = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
    return {
        "role": fixed(props.EnumProperty, "Role", "Its part in the simulation", items=roles),
        "shape": fixed(props.EnumProperty, "Shape", "Where it acts", items=SHAPES),
        "reach": props.FloatProperty(
            name="Reach (m)",
            description="How far from the curve it acts",
            default=0.3,
            min=1e-4,
            override=OVERRIDABLE,
        ),
        "preset": fixed(props.EnumProperty, "Preset", "The last one applied", items=presets),
        "resolution": fixed(props.IntProperty, "Resolution", cells, default=112, min=8, max=4096),
        "preview_resolution": fixed(
            props.IntProperty, "Preview", f"{cells}, in a preview", default=56, min=8, max=4096
        ),
        "use_sparks": fixed(props.BoolProperty, "Sparks", "Flames give off sparks"),
        "folder": props.StringProperty(
            name="Folder",
            description="Where scenes and bakes go; by default NAME_flue, beside NAME.blend",
            subtype="DIR_PATH",
            options=is_relative,
        ),
        "results": props.CollectionProperty(type=group_of("FlueResult", result)),
    }


def register(new_table: Table) -> None:
    """Blender keeps the values in a file while their properties are not registered."""
    unregister()
    table.update(new_table)
    annotations = own_properties()
    for section in (DOMAIN_SECTIONS | ROLES) if table else ():
        annotations[section] = pointer_to(f"Flue{title(section)}", section_properties(section))
    bpy.types.Object.flue = pointer_to("FlueObject", annotations)


def unregister() -> None:
    if classes:
        del bpy.types.Object.flue
    while classes:
        bpy.utils.unregister_class(classes.pop())
    table.clear()
