"""Where the flue program is, and keeping the properties in step with its table."""

import os
import shutil
from typing import Any

import bpy

from . import properties
from .messages import UserError
from .table import load_table

problem = ""  # why there is no table


def chosen() -> Any:
    """None if a script has registered the add-on without adding it to the preferences."""
    addon = bpy.context.preferences.addons.get(__package__)
    return addon and addon.preferences


def find_program() -> str:
    typed = chosen().program if chosen() else ""
    if typed and not shutil.which(typed):
        typed = os.path.expanduser(typed)
    found = shutil.which(typed or "flue")
    if not found:
        where = f"at {typed}" if typed else "on the PATH"
        raise UserError(f"There is no flue program {where}. Choose it in the add-on's preferences")
    return os.path.abspath(found)


def connect() -> str:
    """Returns the program's path. The properties are made again if its table is not theirs."""
    global problem
    try:
        program = find_program()
        table = load_table(program)
    except UserError as error:
        problem = str(error)
        raise
    problem = ""
    if table != properties.table:
        properties.register(table)
    return program


def try_to_connect(_preferences: Any = None, _context: Any = None) -> None:
    try:
        connect()
    except UserError:
        pass  # the panels show `problem`


class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__
    __annotations__ = {
        "program": bpy.props.StringProperty(
            name="Program",
            description="The flue program; by default the one on the PATH",
            subtype="FILE_PATH",
            update=try_to_connect,
        ),
        "threads": bpy.props.IntProperty(
            name="Threads", description="How many a bake uses; 0 is all cores", min=0, max=256
        ),
    }

    def draw(self, _context: Any) -> None:
        self.layout.prop(self, "program")
        self.layout.prop(self, "threads")
        if problem:
            self.layout.label(text=problem, icon="ERROR")


def register() -> None:
    bpy.utils.register_class(Preferences)
    properties.register({})
    try_to_connect()


def unregister() -> None:
    bpy.utils.unregister_class(Preferences)
