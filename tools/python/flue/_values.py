"""Turns Python's values into the text that a scene file would have. The reader checks that text."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Union

import numpy as np

from ._errors import InputError
from ._table import names_file

Number = Union[float, "np.floating[Any]", "np.integer[Any]"]
Vector = Union[Sequence[Number], "np.ndarray[Any, Any]"]


@dataclass(frozen=True)
class Smooth:
    """Keyframes that are joined by a curve, as in `Smooth({0: 0, 0.3: 4, 1: 0})`."""

    keyframes: Mapping[Any, Any]


Keyframes = Union[Mapping[Any, Any], Smooth]
Value = Union[str, bool, Number, Vector, Sequence[Any], Keyframes, "os.PathLike[str]", None]


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray))


def _text(value: Any, between_lists: str = " | ") -> str:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, Smooth):
        return f"smooth {_text(value.keyframes)}"
    if isinstance(value, Mapping):  # in a path, a keyframe may be (centre, rotation)
        return " | ".join(f"{_text(time)}: {_text(at, ' @ ')}" for time, at in value.items())
    if _is_list(value):
        return (between_lists if any(map(_is_list, value)) else " ").join(map(_text, value))
    raise InputError(f"a {type(value).__name__} is not a number, a text, a list or keyframes")


def text_of(kind: str, key: str, value: Value) -> str | None:
    """None stays None, and stands for the key's default."""
    if value is None:
        return None
    if not names_file(kind, key):
        try:
            return _text(value)
        except InputError as error:
            raise InputError(f"[{kind}] {key}: {error}") from None
    if not isinstance(value, (str, os.PathLike)):
        hint = "; Simulation.set_field takes an array" if kind == "initial" else ""
        raise InputError(f"[{kind}] {key}: it must be the path of a file{hint}")
    return os.path.join(os.getcwd(), value)
