"""Fields and points as NumPy arrays, which are always copies. The caller holds the session."""

from __future__ import annotations

import difflib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._session import Session

ALL_LIQUIDS = -1  # in place of the index of a body's section


def _find_field(session: Session, name: str) -> dict[str, Any]:
    fields: dict[str, dict[str, Any]] = session.call("list_fields")
    if name not in fields:
        near = difflib.get_close_matches(str(name), list(fields), n=1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise InputError(f"there is no field {name!r} here, only {', '.join(fields)}{hint}")
    return fields[name]


def get_field(session: Session, name: str) -> NDArray[np.float32]:
    field = _find_field(session, name)
    values = np.zeros(field["shape"], np.float32)
    session.call("get_field", number=field["number"], values=values)
    return values


def _as_floats(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float32]:
    if np.ma.is_masked(values):  # type: ignore[no-untyped-call]
        raise InputError(f"{name}: some values are masked; give them one with filled()")
    try:
        given = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if given.dtype.kind not in "fiub":
        raise InputError(f"{name}: the values must be real numbers, and not {given.dtype}")
    with np.errstate(over="ignore"):
        return np.array(np.broadcast_to(given, shape) if given.ndim == 0 else given, "f", order="C")


def set_field(session: Session, name: str, values: ArrayLike) -> None:
    field = _find_field(session, name)
    if "shape_to_set" not in field:
        raise InputError(f"{name} follows from the other fields, and cannot be set")
    shape = tuple(field["shape_to_set"])
    floats = _as_floats(name, values, shape)
    if floats.shape != shape:
        is_fine = field["shape"] != field["shape_to_set"]
        hint = "; with [detail], a field is set on the coarse grid" if is_fine else ""
        raise InputError(f"{name}: its shape is {floats.shape}, and this grid needs {shape}{hint}")
    if not np.isfinite(floats).all():
        index = tuple(np.argwhere(~np.isfinite(floats))[0].tolist())
        raise InputError(f"{name}: the value at {index} is {floats[index]} as a 32-bit float")
    session.call(
        "set_field", number=field["number"], values=floats, locate=lambda text: f"{name}: {text}"
    )


def get_points(session: Session, section: int, origin: tuple[float, ...]) -> dict[str, Any]:
    count, *names = session.call("count_points", number=section)
    columns = np.zeros((len(names), count), np.float32)
    session.call("get_points", number=section, values=columns)
    points: dict[str, Any] = {"position": np.zeros((0, len(origin)))}
    for name in dict.fromkeys(names):
        rows = columns[[each == name for each in names]]
        points[name] = rows.T.copy() if len(rows) > 1 else rows[0]
    points["position"] = points["position"] + np.array(origin)
    return points
