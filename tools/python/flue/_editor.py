"""Changes a running simulation, and keeps its scene true. tools/python/edits.c is the other half.

Each change is a section with the present time, as in the viewer's recordings. The caller holds the
session.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._errors import InputError
from ._scene import Scene
from ._section import Section, locate_nowhere, split_title
from ._session import Session
from ._table import BODIES, EVENTS, MOVABLE, is_named, plain
from ._values import Value, text_of


def _no_later_than(seconds: float) -> str:
    """`start` and `stop` are floats, and one that was rounded up would act a substep late."""
    single = np.float32(seconds)
    return repr(float(single if float(single) <= seconds else np.nextafter(single, np.float32(0))))


def _about_event(message: str) -> str:
    """Removes the number that an event was given, which the user has not seen."""
    return re.sub(r"^\[(\w+) \d+\]", r"[\1]", locate_nowhere(message))


def _angles(rotation: Value) -> np.ndarray[Any, Any]:
    try:
        angles = [float(word) for word in (text_of("move", "rotation", rotation) or "").split()]
    except ValueError:
        angles = []
    if len(angles) not in (1, 3):
        raise InputError("a rotation is three angles in degrees, or one about z")
    return np.array([0.0, 0.0, *angles][-3:], np.float32)


class Editor:
    def __init__(self, session: Session, scene: Scene) -> None:
        self._session = session
        self.scene = scene
        self._is_behind = False  # the native scene lacks events that have been played
        self._text_without_events: bytes | None = None

    def note_unrecorded(self, action: str) -> None:
        self.scene._unrecorded |= {action}

    def catch_up(self) -> None:
        if self._is_behind:
            self._move_to("catch_up", self.scene)

    def set(self, sections: Iterable[Section]) -> None:
        """Settings become one [change], and each object's keys an [adjust]."""
        settings: dict[str, Value] = {}
        objects: dict[str, dict[str, Value]] = {}
        for section in sections:
            if None in section._texts.values():
                raise InputError(f"[{section._title()}]: during a run, a key needs a value")
            if not is_named(section._kind):
                settings.update({f"{section._kind}.{k}": v for k, v in section._texts.items()})
            elif section._kind in ("emitter", "force"):
                target = self.scene._find(section._title())._title()
                objects.setdefault(target, {}).update(section._texts)
            else:
                raise InputError(
                    f"[{section._title()}]: only emitters and forces can be set during a run; "
                    "move it, or remove it and add another"
                )
        events = [Section("change", None, settings)] if settings else []
        events += [Section("adjust", None, {"target": to, **keys}) for to, keys in objects.items()]
        self._play(events)

    def move(self, name: str, to: Value, rotation: Value) -> None:
        event = Section("move", None, {"target": self.scene._find(name)._title(), "to": to})
        if to is None:
            raise InputError("a move needs a position")
        self._play([event], None if rotation is None else _angles(rotation))
        if rotation is not None:
            self.note_unrecorded("a move's rotation")

    def add(self, given: Section) -> str:
        if not isinstance(given, Section) or not is_named(given._kind):
            raise InputError(f"expected an object or an event, such as an Emitter, not {given!r}")
        section = self.scene._named(given)
        if self.scene._has(section):
            raise InputError(f"the scene already has [{section._title()}]")
        if section._kind in EVENTS and "time" not in section._given():
            self._play([section])
            return section._title()
        now = self._now()
        scene = self.scene.copy()
        if section._kind in MOVABLE:
            section = section._with({"start": section._given().get("start", _no_later_than(now))})
            scene._unrecorded |= {"an object that was added"}
        elif section._kind != "probe":
            section = section._with({"time": section._given().get("time", repr(now))})
        scene._put(section)
        self._move_to("add_section", scene)
        self._give_notes_on(section)
        return section._title()

    def remove(self, name: str) -> None:
        """Its section stays for the events that have acted on it, but under another name."""
        section = self.scene._find(name)
        if section._kind not in MOVABLE + BODIES:
            raise InputError(f"[{section._title()}] is not an object, so it cannot be removed")
        now = self._now()
        stop = {"stop": _no_later_than(now)} if section._kind in MOVABLE else {}
        removed = section._with(stop, self.scene._unused_name(section._kind, "removed "))

        def updated(other: Section) -> Section:
            for key in other._given().keys() & {"target", "follow"}:
                kind, name = split_title(other._given()[key])
                if (kind, plain(name)) == (section._kind, plain(section._name or "")):
                    return other._with({key: removed._title()})
            return removed if other is section else other

        scene = self.scene.copy()
        scene._replace_all(map(updated, self.scene._sections.values()))
        scene._unrecorded |= {"an object that was removed"}
        self._move_to("remove_object", scene, number=self.scene._index(section))

    def _give_notes_on(self, section: Section) -> None:
        def if_about_it(note: str) -> str:
            note = locate_nowhere(note)
            return note if note.startswith(f"[{section._title()}]") else ""

        self._session.call("give_notes", locate=if_about_it)

    def _now(self) -> float:
        """A scene has no times before 0, so what is left of the run-up comes first."""
        while self._session.call("run_up", locate=self.scene._locate):
            pass
        return float(self._session.call("event_time"))

    def _move_to(self, handler: str, scene: Scene, number: int = 0) -> None:
        def commit() -> None:
            self.scene = scene
            self._is_behind = False
            self._text_without_events = None

        self._session.call(
            handler, text=scene._text(), number=number, locate=scene._locate, on_success=commit
        )

    def _text_ending_with(self, event: Section) -> bytes:
        """Earlier events are left out, so that the cost of one does not grow with their number."""
        if self._text_without_events is None:
            lasting = (each for each in self.scene._sections.values() if each._kind not in EVENTS)
            self._text_without_events = "".join(map(str, lasting)).encode()
        return self._text_without_events + str(event).encode()

    def _play(self, events: list[Section], rotation: np.ndarray[Any, Any] | None = None) -> None:
        now = repr(self._now())
        events = [event._with({"time": now}) for event in events]
        if len(events) > 1:  # so that a wrong value in a later one leaves the earlier ones undone
            for event in events:
                text = self._text_ending_with(self.scene._named(event))
                self._session.call("check_syntax", text=text, locate=_about_event)
        for event in events:
            self._play_one(self.scene._named(event), rotation)

    def _play_one(self, event: Section, rotation: np.ndarray[Any, Any] | None) -> None:
        def commit() -> None:
            self.scene._put(event)
            self._is_behind = True

        self._session.call(
            "play_event",
            text=self._text_ending_with(event),
            values=rotation,
            locate=_about_event,
            on_success=commit,
        )
