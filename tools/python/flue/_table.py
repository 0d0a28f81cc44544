"""The table of sections and keys, as the library describes them, and the rules for their names."""

from __future__ import annotations

import keyword
import string
from typing import Any

from ._native import call

_TABLE = call("list_keys")
VERSION: str = _TABLE["version"]

# By kind. docs/formats.md describes the members, under `flue keys --json`.
SECTIONS: dict[str, dict[str, Any]] = {section["name"]: section for section in _TABLE["sections"]}
KEYS: dict[str, dict[str, dict[str, Any]]] = {
    kind: {key["name"]: key for key in section["keys"]} for kind, section in SECTIONS.items()
}

# The kinds of named section, by what can be done with them during a run.
MOVABLE = ("emitter", "obstacle", "force", "tap", "drain")
BODIES = ("particles", "balls", "springs")
EVENTS = ("stroke", "move", "grab", "release", "stiffen", "change", "adjust")

_PLAIN = str.maketrans(string.ascii_uppercase + "- ", string.ascii_lowercase + "__")


def plain(word: str) -> str:
    """The one spelling of all the words that the reader takes for the same."""
    return word.translate(_PLAIN)


def is_named(kind: str) -> bool:
    return kind in SECTIONS and bool(SECTIONS[kind]["named"])


def names_file(kind: str, key: str) -> bool:
    return kind == "initial" or key == "file"


def keyword_of(key: str) -> str:
    """`from` is a word of Python's, so its keyword is `from_`."""
    return f"{key}_" if keyword.iskeyword(key) else key


def key_of(word: str) -> str:
    return word[:-1] if word.endswith("_") and keyword.iskeyword(word[:-1]) else word
