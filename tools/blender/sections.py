"""Samples the properties of the domain and of each marked object, and gives their sections.

Values are read from Blender at each moment, and no F-curve is looked at. So drivers, the NLA and
layered actions all carry over."""

from collections import Counter
from typing import Any

import numpy as np

from . import properties
from .axes import pose_of
from .catalog import SIDES, used_keys
from .properties import is_frame_key, value_of
from .scene_text import Lines, decimals, key_lines
from .shapes import Stage, shape_of
from .table import Value
from .timeline import Moment

WORLD_VELOCITY_ROLES = ("liquid", "particles")  # in Flue, the others' turns with the shape
FILM_TIME_SECTIONS = ("render",)


class Settings:
    """The keys of one section, from one object's properties."""

    def __init__(self, obj: Any, section: str, stage: Stage) -> None:
        self.obj, self.section, self.timeline = obj, section, stage.timeline
        self.group = getattr(obj.flue, section)
        self.keys = used_keys(properties.table, section, obj.flue.force.kind)
        self.moments: list[Moment] = []
        self.values: dict[str, list[Value]] = {
            name: [] for name in self.keys if not is_frame_key(section, name)
        }

    def is_speed(self, name: str) -> bool:
        return (self.section, name) == ("time", "speed")

    def add(self, moment: Moment) -> None:
        may_change = self.obj.animation_data is not None
        for name, values in self.values.items():
            key = self.keys[name]
            is_known = values and not (may_change and key.takes_keyframes)
            if self.is_speed(name):
                values.append((self.timeline.speed(moment.frame),))
            else:
                values.append(values[0] if is_known else value_of(self.group, key))
        self.moments.append(moment)

    def time_of(self, name: str) -> float | None:
        """The take's time of `start`, `time` or `stop`, or None if it has no such limit."""
        if name not in self.keys or not getattr(self.group, f"use_{name}"):
            return None
        frame = getattr(self.group, name)
        if name == "stop":
            return max(self.timeline.take_time(frame), 0)
        time = self.timeline.take_time(frame - 1)  # when the step towards that frame begins
        return time if time >= 0 else None

    def lines(self) -> Lines:
        lines = []
        for name, key in self.keys.items():
            if name in self.values:
                is_film = self.section in FILM_TIME_SECTIONS or self.is_speed(name)
                times = [each.film_time if is_film else each.take_time for each in self.moments]
                lines += key_lines(key, times, self.values[name])
            elif (time := self.time_of(name)) is not None:
                lines.append(f"{name} = {decimals([time])}")
        return lines


class Sides(Settings):
    """[boundary], with the commonest condition as `all`."""

    def lines(self) -> Lines:
        sides = {side: self.values.pop(side)[0] for side in SIDES}
        self.keys = {name: self.keys[name] for name in self.values}
        common = Counter(sides.values()).most_common(1)[0][0]
        others = [f"{side} = {kind}" for side, kind in sides.items() if kind != common]
        return [f"all = {common}", *others, *super().lines()]


class Item:
    """A marked object. Its section has a number for a name."""

    def __init__(self, obj: Any, number: int, stage: Stage) -> None:
        self.obj, self.role, self.stage = obj, obj.flue.role, stage
        self.header = f"{self.role} {number}"
        self.settings = Settings(obj, self.role, stage)
        self.shape = shape_of(obj, stage, f"{self.role}_{number}")

    def add(self, depsgraph: Any, moment: Moment) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        pose = pose_of(evaluated.matrix_world, self.stage.unit_scale)
        self.settings.add(moment)
        if self.role != "liquid" or (not self.shape.poses and self.is_poured(moment)):
            self.shape.add(evaluated, moment, pose)

    def is_poured(self, moment: Moment) -> bool:
        """A liquid takes its shape once, when it appears."""
        timeline = self.stage.timeline
        is_last = moment.frame >= timeline.first + timeline.count - 1
        is_timed = self.settings.time_of("time") is not None
        return not is_timed or is_last or moment.frame >= self.settings.group.time - 1

    def orient_vectors(self) -> None:
        """A velocity or a direction is along the object's own axes, however its shape is given."""
        for name, values in self.settings.values.items():
            if self.settings.keys[name].type != "vector":
                continue
            for index, value in enumerate(values):
                pose = self.shape.poses[min(index, len(self.shape.poses) - 1)]
                vector = np.array(value, dtype=float)
                vector[0] *= -1 if pose.stretch[0, 0] < 0 else 1
                if self.role in WORLD_VELOCITY_ROLES or not self.shape.turns_with_object:
                    is_own_up = name == "direction" and not vector.any()
                    vector = pose.rotation[:, 1] if is_own_up else pose.rotation @ vector
                values[index] = tuple(vector.round(6))

    def lines(self) -> Lines:
        self.orient_vectors()
        return [*self.shape.lines(), *self.settings.lines()]
