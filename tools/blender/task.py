"""A bake from start to end: write the scene, run flue, show the result.

The work is a generator, so an operator can do a little of it at each tick of a timer."""

import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import bpy

from . import preferences
from .domain import absolute, find_domain, folder_of
from .export import Export, write_scene
from .job import CHECKPOINT, Job
from .messages import Message, UserError, messages_of_log
from .result import has_bake, show_result

TIME_SLICE = 0.2  # s of work between two redraws; less would spend most of the time on drawing


def can_resume(folder: str) -> bool:
    return Path(absolute(folder), CHECKPOINT).is_file()


class Task:
    def __init__(self, context: Any, action: str) -> None:
        """`action` is "preview", "bake", "resume" or "write"."""
        self.action, self.file = action, bpy.data.filepath
        self.status, self.fraction = "Reading the shot", 0.0
        self.messages: list[Message] = []
        self.job: Job | None = None
        self.is_cancelled = False
        self.work = self.run(context.scene, context.view_layer)

    @property
    def has_failed(self) -> bool:
        return any(message.is_error for message in self.messages)

    def advance(self) -> bool:
        """Works for a moment, and returns whether there is more to do."""
        deadline = time.monotonic() + TIME_SLICE
        try:
            for _ in self.work:
                if self.job or time.monotonic() > deadline:
                    return True
        except (UserError, OSError) as error:
            self.messages.append(Message(str(error), is_error=True))
        if self.has_failed:
            self.status = "Failed"
        return False

    def cancel(self) -> None:
        self.is_cancelled = True
        if self.job:
            self.job.stop()

    def run(self, scene: Any, view_layer: Any) -> Generator[None, None, None]:
        program = preferences.connect()
        is_preview = self.action == "preview"
        folder = folder_of(find_domain(scene), "preview" if is_preview else "bake")
        if self.action == "resume" and not can_resume(folder):
            raise UserError("There is no bake to resume")
        path, export = Path(absolute(folder)), Export()
        with closing(write_scene(scene, view_layer, path, is_preview, export)) as writing:
            for self.fraction in writing:
                yield
                if self.is_cancelled:
                    self.status = "Cancelled"
                    return
        self.messages += export.notes
        if self.action == "write":
            self.status = f"Wrote the scene in {folder}"
            return

        # The user works on while flue runs, and an undo makes every reference to Blender's data stale.
        scene_name = scene.name
        yield from self.simulate(program, path, export)
        if absolute(folder) != str(path):  # the file has been saved in another folder meanwhile
            folder = str(path)
        if self.job and self.job.has_ended and has_bake(folder):
            while bpy.app.is_job_running("RENDER"):  # which may be reading the old result
                yield
            scene = bpy.data.scenes.get(scene_name)
            if not scene:
                raise UserError("The scene has been renamed or removed. Use Load Bake in it")
            self.messages += show_result(scene, find_domain(scene), folder)

    def simulate(self, program: str, path: Path, export: Export) -> Generator[None, None, None]:
        threads = preferences.chosen().threads if preferences.chosen() else 0
        job = self.job = Job([program, *export.arguments], path, self.action == "resume", threads)
        try:
            while job.is_running():
                self.status = "Stopping" if job.is_stopping else job.status
                self.fraction = job.fraction
                yield
        finally:
            job.process.terminate()  # if Blender quits, or opens another file
        messages = messages_of_log(job.log(), export.names)
        status = job.process.returncode
        if self.is_cancelled and status != 0:
            self.messages += [message for message in messages if not message.is_error]
            self.status = f"Stopped after {job.status.lower()}" if job.has_ended else "Cancelled"
            return
        self.messages += messages
        if status != 0 and not self.has_failed:
            raise UserError(f"flue ended with status {status}; its log is in {path}")
        self.status = "Previewed" if self.action == "preview" else "Baked"
