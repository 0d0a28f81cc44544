"""A class for each kind of section, such as Grid and Emitter.

Their keywords and their help are made from the library's table of keys. sections.pyi tells editors
and type checkers the same, and tests/python/make_stubs.py writes it.
"""

from __future__ import annotations

import inspect
import textwrap
from typing import Any

from ._section import Section
from ._table import SECTIONS, keyword_of
from ._values import Value

_HELP_WIDTH = 88


def _describe_key(key: dict[str, Any]) -> str:
    facts = [key["unit"], " | ".join(key["choices"])]
    if "default" in key:
        facts.append(f"default {key['default']}")
    if key["keyframes"]:
        facts.append("takes keyframes")
    heading = f"{keyword_of(key['name'])} : {'; '.join(filter(None, facts)) or key['type']}"
    return f"{heading}\n{textwrap.indent(textwrap.fill(key['help'], _HELP_WIDTH), '    ')}"


def _describe(table: dict[str, Any]) -> str:
    keys = "\n".join(map(_describe_key, table["keys"]))
    return f"{textwrap.fill(table['help'], _HELP_WIDTH)}\n\nParameters\n----------\n{keys}"


def _signature(table: dict[str, Any]) -> inspect.Signature:
    parameter = inspect.Parameter
    name = [parameter("name", parameter.POSITIONAL_OR_KEYWORD, default=None)]
    keys = [
        parameter(keyword_of(key["name"]), parameter.KEYWORD_ONLY, default=None)
        for key in table["keys"]
    ]
    return inspect.Signature(name + keys if table["named"] else keys)


def _make_class(kind: str, table: dict[str, Any]) -> type:
    def init_named(self: Section, name: str | None = None, **keys: Value) -> None:
        Section.__init__(self, kind, name, keys)

    def init_single(self: Section, **keys: Value) -> None:
        Section.__init__(self, kind, None, keys)

    init = init_named if table["named"] else init_single
    init.__name__ = "__init__"
    init.__qualname__ = f"{kind.capitalize()}.__init__"  # a TypeError cites it
    members = {
        "__init__": init,
        "__doc__": _describe(table),
        "__signature__": _signature(table),
        "__module__": __name__,
    }
    return type(kind.capitalize(), (Section,), members)


# [scene] has only `version`, and its class would have the name of the whole.
_CLASSES = [_make_class(kind, table) for kind, table in SECTIONS.items() if kind != "scene"]
globals().update({made.__name__: made for made in _CLASSES})
__all__ = [made.__name__ for made in _CLASSES]
