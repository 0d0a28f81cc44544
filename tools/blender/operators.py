"""The add-on's buttons. From a script, `bpy.ops.flue.bake()` returns when the bake is done."""

import time
from typing import Any

import bpy
from blender_player import embed_player
from bpy.props import EnumProperty

from . import preferences
from .catalog import ROLES
from .domain import domains_of, find_domain, folder_of
from .marking import add_domain, apply_preset, check_can_mark, mark
from .messages import UserError, quoted
from .presets import PRESETS
from .result import show_result
from .shapes import has_shape
from .task import Task

TICK = 0.05  # s

ACTIONS = [
    ("bake", "Bake", "Simulate at full resolution, in the background"),
    ("preview", "Preview", "Simulate coarsely, in the background. A bake's files are kept"),
    ("resume", "Resume", "Go on with a bake that was stopped"),
    ("write", "Write Scene", "Only write the bake's scene, for `flue run` on a render farm"),
]

latest: Task | None = None  # whose progress and messages the panel shows
is_busy = False


class Command(bpy.types.Operator):  # type: ignore[misc]
    """An operator that is done at once, and reports the user's mistakes."""

    bl_options = {"REGISTER", "UNDO"}

    def act(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.act(context)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Mark(Command):
    """Give the selected objects this role"""

    bl_idname, bl_label = "flue.mark", "Mark for Flue"
    __annotations__ = {
        "role": EnumProperty(
            name="Role",
            items=[
                ("domain", "Domain", "The box that is simulated"),
                *((role, label, text) for role, (label, text, _icon) in ROLES.items()),
                ("none", "None", "Takes no part"),
            ],
        )
    }

    def act(self, context: Any) -> None:
        preferences.connect()
        chosen = [context.object] if self.role == "domain" else context.selected_objects
        if not any(chosen):
            raise UserError("Select an object first")
        if len(chosen) > 1:  # a box selection takes in the domain, cameras and lights too
            chosen = [obj for obj in chosen if obj.flue.role != "domain" and has_shape(obj)]
        for obj in chosen:
            check_can_mark(obj, self.role)
        context.view_layer.update()
        for obj in chosen:
            mark(context.scene, obj, self.role)


class AddDomain(Command):
    """Add a domain round the selected objects, with room above them"""

    bl_idname, bl_label = "flue.add_domain", "Add Domain"

    def act(self, context: Any) -> None:
        preferences.connect()
        for domain in domains_of(context.scene):
            raise UserError(f"This scene has a domain already: {quoted(domain.name)}")
        context.view_layer.update()
        add_domain(context.scene, context.collection, context.selected_objects)


class ApplyPreset(Command):
    """Set the domain, every emitter and the trails of debris to this preset, for the domain's present size"""

    bl_idname, bl_label = "flue.preset", "Apply Preset"
    __annotations__ = {
        "preset": EnumProperty(
            name="Preset",
            items=[(name, name.title(), preset.description) for name, preset in PRESETS.items()],
        )
    }

    def act(self, context: Any) -> None:
        preferences.connect()
        context.view_layer.update()
        apply_preset(context.scene, self.preset)


class LoadBake(Command):
    """Show the bake that is in the folder, such as one from a render farm"""

    bl_idname, bl_label = "flue.load", "Load Bake"

    def act(self, context: Any) -> None:
        domain = find_domain(context.scene)
        folder = folder_of(domain, "bake")
        for note in show_result(context.scene, domain, folder):
            self.report({"WARNING"}, note.text)


class EmbedPlayer(Command):
    """Keep a script in this file that plays the liquid where the add-on is not installed, as on a
    render farm. It also turns on Lock Interface"""

    bl_idname, bl_label = "flue.embed_player", "Embed Liquid Player"

    def act(self, context: Any) -> None:
        embed_player(context.scene)


class Cancel(Command):
    """Stop after this frame, so that a bake can resume. Press again to stop at once"""

    bl_idname, bl_label = "flue.cancel", "Cancel"
    bl_options = {"INTERNAL"}

    def act(self, context: Any) -> None:
        if latest and is_busy:
            latest.cancel()


class Bake(bpy.types.Operator):  # type: ignore[misc]
    bl_idname, bl_label = "flue.bake", "Bake"
    bl_options = {"UNDO"}
    __annotations__ = {"action": EnumProperty(name="Action", items=ACTIONS, options={"SKIP_SAVE"})}

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not is_busy

    @classmethod
    def description(cls, _context: Any, chosen: Any) -> str:
        return next(text for action, _label, text in ACTIONS if action == chosen.action)

    def start(self, context: Any) -> None:
        global latest
        self.task = latest = Task(context, self.action)

    def outcome(self) -> set[str]:
        for message in self.task.messages:
            self.report({"ERROR" if message.is_error else "WARNING"}, message.text)
        return {"CANCELLED" if self.task.has_failed else "FINISHED"}

    def execute(self, context: Any) -> set[str]:
        self.start(context)
        while self.task.advance():
            time.sleep(TICK if self.task.job else 0)
        return self.outcome()

    def invoke(self, context: Any, _event: Any) -> set[str]:
        global is_busy
        self.start(context)
        is_busy = True
        self.timer = context.window_manager.event_timer_add(TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type == "TIMER":
            has_more, shown = False, (self.task.status, self.task.fraction)
            try:
                has_more = self.task.advance()
            finally:
                if not has_more:
                    self.cancel(context)
            if not has_more or shown != (self.task.status, self.task.fraction):
                redraw_sidebars(context)
            return {"PASS_THROUGH"} if has_more else self.outcome()
        if self.task.job:
            return {"PASS_THROUGH"}
        # While the shot is being read, an edit or an undo would pull objects from under it.
        if event.type == "ESC" and event.value == "PRESS":
            self.task.cancel()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it quits or opens another file."""
        global is_busy
        is_busy = False
        context.window_manager.event_timer_remove(self.timer)
        self.task.work.close()


def redraw_sidebars(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


CLASSES = (Mark, AddDomain, ApplyPreset, LoadBake, EmbedPlayer, Cancel, Bake)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)


def unregister() -> None:
    global is_busy
    if latest:
        latest.work.close()
    is_busy = False
    for each in CLASSES:
        bpy.utils.unregister_class(each)
