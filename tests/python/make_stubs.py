#!/usr/bin/python3
"""Prints the stubs of the package's sections, from its table of keys. After a change to that, run:

PYTHONPATH=build/python tests/python/make_stubs.py > tools/python/flue/sections.pyi
"""

from typing import Any

from flue._table import SECTIONS, keyword_of, names_file

HEAD = """\
# tests/python/make_stubs.py writes this from the table of keys. Do not edit it.
from collections.abc import Sequence
from typing import Any

from ._native import StrPath
from ._section import Section
from ._values import Keyframes, Number, Value, Vector
"""

# Every key also takes the text that a scene file would have.
TYPES = {
    "integer": "Number",
    "number": "Number",
    "cells": "Vector",
    "vector": "Number | Vector",
    "angles": "Number | Vector",
    "color": "Number | Vector",
    "ramp": "Keyframes | bool",
    "text": "Number | Sequence[Any] | Vector | Keyframes",
}


def annotation(kind: str, key: dict[str, Any]) -> str:
    if names_file(kind, key["name"]):
        return "StrPath | None"
    types = [TYPES[key["type"]]] if key["type"] != "choice" else []
    types += ["bool"] if key["type"] == "choice" and "on" in key["choices"] else []
    types += ["Keyframes"] if key["keyframes"] else []
    return " | ".join([*types, "str", "None"])


def stub(kind: str, table: dict[str, Any]) -> str:
    parameters = ["self", "name: str | None = None", "*"] if table["named"] else ["self", "*"]
    for key in table["keys"]:
        parameters.append(f"{keyword_of(key['name'])}: {annotation(kind, key)} = ...")
    if kind in ("change", "adjust"):
        parameters.append("**keys: Value")
    lines = "".join(f"        {parameter},\n" for parameter in parameters)
    return (
        f'class {kind.capitalize()}(Section):\n    """{table["help"]}"""\n\n'
        f"    def __init__(\n{lines}    ) -> None: ...\n"
    )


if __name__ == "__main__":
    stubs = [stub(kind, table) for kind, table in SECTIONS.items() if kind != "scene"]
    print("\n".join([HEAD, *stubs]), end="")
