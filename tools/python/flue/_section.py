"""Sections of a scene, and their text.

A name or a value is accepted only if the reader gives it back unchanged from the text that is
written for it. So no text of the user's can end its line, or turn into another key or a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, Union

import numpy as np

from ._errors import InputError
from ._native import StrPath, call
from ._table import KEYS, is_named, key_of, plain
from ._values import Value, text_of

# These need no trial. They are what numbers, keyframes and choices are made of.
_PLAIN_VALUE = re.compile(r"[\w.+-]+([ :|@]+[\w.+-]+)*", re.ASCII)
_PLAIN_NAME = re.compile(r"(\w+([ .]\w+)*)?", re.ASCII)
_PLAIN_KEY = re.compile(r"[\w-]+(\.[\w-]+)?", re.ASCII)


def read_sections(data: bytes, origin: StrPath) -> list[dict[str, Any]]:
    found: list[dict[str, Any]]
    found = call("read_document", name=origin, values=np.frombuffer(data + b"\0", np.uint8)[:-1])
    return found


def _read_back(text: str) -> list[tuple[str, list[str]]]:
    """The name and the values of each section of a text, or nothing if it cannot be read."""
    try:
        sections = read_sections(text.encode(), "")
    except (InputError, UnicodeError):
        return []
    return [(found["name"], [value for _, value, _ in found["entries"]]) for found in sections]


def _spellings(text: str) -> tuple[str, ...]:
    return text, f'"{text}"', f"'{text}'"


def spell_value(text: str) -> str:
    if _PLAIN_VALUE.fullmatch(text):
        return text
    for spelling in _spellings(text):
        if _read_back(f"[section]\nkey = {spelling}\n") == [("", [text])]:
            return spelling
    raise InputError(f"a scene cannot hold the value {text!r}")


def spell_name(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    for spelling in _spellings(name):
        if _read_back(f"[section {spelling}]\n") == [(name, [])]:
            return spelling
    raise InputError(f"a scene cannot hold the name {name!r}")


def locate_nowhere(message: str) -> str:
    """Removes the line number of a text that the user never saw."""
    return re.sub(r"^<scene>(:\d+)?: ", "", message)


class Section:
    """A section of a scene, such as [grid] or [emitter torch]. Each kind has a class of its own."""

    def __init__(self, kind: str, name: str | None, keys: Mapping[str, Value]) -> None:
        self._kind = plain(kind)
        self._name = name if is_named(self._kind) else name or ""
        self._texts: dict[str, str | None] = {}
        self._lines: dict[str | None, int] = {}  # in its file, by key; None is for the header
        if not _PLAIN_KEY.fullmatch(self._kind):
            raise InputError(f"{kind!r} is not a kind of section")
        if not isinstance(name, (str, type(None))):
            raise InputError(f"[{kind}]: its name must be a text, and its keys must be keywords")
        spell_name(name or "")
        for word, value in keys.items():
            key = plain(key_of(word))
            self._check_key(key)
            text = self._texts[key] = text_of(self._kind, key, value)
            spell_value(text or "")

    def _check_key(self, key: str) -> None:
        if not _PLAIN_KEY.fullmatch(key):
            raise InputError(f"[{self._kind}]: {key!r} is not the name of a key")
        # The keys of these two depend on other sections.
        if key not in KEYS.get(self._kind, ()) and self._kind not in ("change", "adjust"):
            trial = f"{self._header()}\n{key} = 1\n"
            call("check_syntax", text=trial.encode(), locate=locate_nowhere)

    @staticmethod
    def _from_reader(found: Mapping[str, Any]) -> Section:
        section = Section.__new__(Section)
        section._kind, section._name = plain(found["kind"]), found["name"]
        section._texts = {plain(key): value for key, value, _ in found["entries"]}
        section._lines = {plain(key): line for key, _, line in found["entries"]}
        section._lines[None] = found["line"]
        return section

    def _with(self, texts: Mapping[str, str | None], name: str | None = None) -> Section:
        """A copy with more keys, or another name. Sections never change, so scenes share them."""
        section = Section.__new__(Section)
        section._kind = self._kind
        section._name = self._name if name is None else name
        section._texts = {**self._texts, **texts}
        section._lines = {key: line for key, line in self._lines.items() if key not in texts}
        return section

    def _title(self) -> str:
        """What a `target` key calls it."""
        return f"{self._kind} {self._name or ''}".rstrip()

    def _given(self) -> dict[str, str]:
        return {key: text for key, text in self._texts.items() if text is not None}

    def _header(self) -> str:
        return f"[{self._kind} {spell_name(self._name)}]" if self._name else f"[{self._kind}]"

    def __str__(self) -> str:
        lines = [f"{key} = {spell_value(text)}\n" for key, text in self._given().items()]
        return "".join([self._header(), "\n", *lines])

    def __repr__(self) -> str:
        return f"<flue.Section [{self._title()}] {self._given()}>"


Part = Union[Section, Mapping[str, Value]]


def split_title(title: str) -> tuple[str, str]:
    """Splits "emitter torch" into a kind and a name."""
    kind, name = [*re.split(r"[ \t.:]", title.strip(), maxsplit=1), ""][:2]
    return plain(kind), name.strip()


def sections_of(parts: tuple[Part, ...]) -> Iterator[Section]:
    """A mapping has keys as --set does: "grid.cells" or "emitter torch.radius"."""
    for part in parts:
        if isinstance(part, Section):
            yield part
            continue
        if not isinstance(part, Mapping):
            raise InputError(f"expected a section or a dict of keys, and not {part!r}")
        for full_key, value in part.items():
            title, _, key = str(full_key).rpartition(".")
            if split_title(title)[0] == "change" and plain(key) != "time":
                title, _, group = title.rpartition(".")
                key = f"{group}.{key}"
            if not title:
                raise InputError(f"{full_key!r}: expected SECTION.KEY, such as 'grid.cells'")
            yield Section(*split_title(title), {key: value})
