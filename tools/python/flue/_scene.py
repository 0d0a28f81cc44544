"""A scene as a list of sections, which is handed to the reader as text."""

from __future__ import annotations

import copy
import difflib
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from ._errors import InputError, warn
from ._files import write_file
from ._native import StrPath, call, path_text
from ._section import Part, Section, locate_nowhere, read_sections, sections_of, split_title
from ._table import SECTIONS, is_named, names_file, plain

MAX_FILE_BYTES = 64 << 20  # as for `flue run`


def builtin_scenes() -> list[str]:
    """The names of the scenes that `flue scenes` lists."""
    names: list[str] = call("list_builtin_scenes")
    return names


def _citing_this_package(message: str) -> str:
    return message.replace("`flue scenes`", "flue.builtin_scenes()")  # pip installs no program


def _identity(section: Section) -> tuple[str, str]:
    return section._kind, plain(section._name or "")


class Scene:
    """What a scene file holds. Its values are checked when it is loaded.

    Each part is a section, such as `Grid(cells=(64, 64))`, or a dict whose keys are those of
    --set, such as `{"emitter torch.radius": 0.1}`. Iterating gives the sections' titles, and
    `scene["emitter torch"]` gives the text of each key that is set in one, to read only.
    """

    def __init__(self, *parts: Part) -> None:
        self._sections: dict[tuple[str, str], Section] = {}
        self._origin = ""  # the file or the built-in scene, for messages
        self._folder = ""  # where relative paths start
        self._unrecorded: frozenset[str] = frozenset()  # done in a run, and not by any section
        self.set(*parts)

    @classmethod
    def read(cls, source: StrPath) -> Scene:
        """Reads a scene file or, if there is none of that name, a built-in scene."""
        source = path_text(source)
        if not os.path.exists(source) or os.path.isdir(source):
            found = call("read_builtin_scene", name=source, locate=_citing_this_package)
            return cls._from_reader(found, source, False)
        try:
            with open(source, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}") from error
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{source}: the limit is {MAX_FILE_BYTES >> 20} MB")
        return cls._from_reader(read_sections(data, source), source, True)

    @classmethod
    def _from_reader(cls, found: Iterable[Mapping[str, Any]], origin: str, is_file: bool) -> Scene:
        scene = cls()
        scene._origin = origin
        scene._folder = os.path.dirname(os.path.join(os.getcwd(), origin)) if is_file else ""
        scene._replace_all(map(Section._from_reader, found))
        return scene

    def set(self, *parts: Part) -> None:
        """Adds sections, or sets keys of those that are there. None restores a key's default.

        A section that could have a name but has none is always a new one, and is given a number.
        """
        for given in list(sections_of(parts)):
            section = self._named(given)
            texts = section._texts
            if section._kind == "time" and section._given().keys() & {"dt", "fps"}:
                texts = {"dt": None, "fps": None, **texts}  # each replaces the other
            self._put(self._sections.get(_identity(section), section)._with(texts))

    def remove(self, name: str) -> None:
        """Removes a section, such as "obstacle log", or just "log" if only one has that name."""
        del self._sections[_identity(self._find(name))]

    def copy(self) -> Scene:
        return copy.copy(self)

    def save(self, path: StrPath) -> None:
        """Writes a scene file for `flue run`. The files that it names get absolute paths."""
        if self._unrecorded:
            warn(
                f"{path_text(path)} may not repeat the run exactly, since a scene cannot fully "
                f"record {' or '.join(sorted(self._unrecorded))}; a checkpoint holds everything"
            )
        write_file(path, str(self).encode())

    def __copy__(self) -> Scene:
        scene = type(self).__new__(type(self))
        scene.__dict__.update(self.__dict__, _sections=dict(self._sections))
        return scene

    def __iter__(self) -> Iterator[str]:
        return iter([section._title() for section in self._sections.values()])

    def __getitem__(self, name: str) -> Mapping[str, str]:
        # In a plain dict, an assignment would seem to work and change nothing.
        return MappingProxyType(self._find(name)._given())

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self._matches(name))

    def __str__(self) -> str:
        return "\n".join(str(self._with_absolute_paths(each)) for each in self._sections.values())

    def __repr__(self) -> str:
        return f"<flue.Scene {' '.join(f'[{title}]' for title in self)}>"

    def _with_absolute_paths(self, section: Section) -> Section:
        paths = {
            key: os.path.join(self._folder, text)
            for key, text in section._given().items()
            if names_file(section._kind, key)
        }
        return section._with(paths)

    def _put(self, section: Section) -> None:
        self._sections[_identity(section)] = section

    def _replace_all(self, sections: Iterable[Section]) -> None:
        self._sections = {_identity(section): section for section in sections}

    def _has(self, section: Section) -> bool:
        return _identity(section) in self._sections

    def _unused_name(self, kind: str, prefix: str = "") -> str:
        names = (f"{prefix}{number}" for number in itertools.count(len(self._sections) + 1))
        return next(name for name in names if (kind, plain(name)) not in self._sections)

    def _named(self, section: Section) -> Section:
        if section._name is not None:
            return section
        return section._with({}, self._unused_name(section._kind))

    def _matches(self, title: str) -> list[Section]:
        kind, name = split_title(title)
        if (kind, plain(name)) in self._sections:
            return [self._sections[kind, plain(name)]]
        identities = [(kind, plain(title)) for kind in SECTIONS if is_named(kind)]
        return [self._sections[each] for each in identities if each in self._sections]

    def _find(self, title: str) -> Section:
        if not isinstance(title, str):
            raise InputError(f"expected a section's name, such as 'obstacle log', not {title!r}")
        matches = self._matches(title)
        if len(matches) > 1:
            titles = " or ".join(repr(section._title()) for section in matches)
            raise InputError(f"{title!r} could be {titles}")
        if not matches:
            near = difflib.get_close_matches(title, list(self), n=1, cutoff=0.4)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise InputError(f"the scene has no {title!r}{hint}")
        return matches[0]

    def _index(self, section: Section) -> int:
        return list(self._sections).index(_identity(section))

    def _text(self) -> bytes:
        return "".join(map(str, self._sections.values())).encode()

    def _locate(self, message: str) -> str:
        """Turns a line of `_text` in a message into the line of the user's file, if it has one."""
        found = re.match(r"<scene>(?::(\d+))?: ", message)
        if not found or not self._origin:
            return locate_nowhere(message)
        if not found[1]:
            return f"{self._origin}: {locate_nowhere(message)}"
        lines = [
            section._lines.get(key)
            for section in self._sections.values()
            for key in (None, *section._given())
        ]
        line = dict(enumerate(lines, start=1)).get(int(found[1]))
        return (f"{self._origin}:{line}: " if line else "") + locate_nowhere(message)
