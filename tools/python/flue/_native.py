"""Calls the package's library, whose side of this is tools/python/call.h.

ctypes releases the interpreter's lock for each call. Python raises KeyboardInterrupt only when the
call has returned, so it never leaves the library half-way through anything.
"""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Union

import numpy as np

from ._errors import InputError, RunError, warn

StrPath = Union[str, "os.PathLike[str]"]

_WRONG_INPUT = 2
_PROBLEM_BYTES = 1024


class _Call(ctypes.Structure):
    _fields_ = [
        ("session", ctypes.c_void_p),
        ("text", ctypes.c_char_p),
        ("name", ctypes.c_char_p),
        ("values", ctypes.c_void_p),
        ("size", ctypes.c_size_t),
        ("number", ctypes.c_int32),
        ("has_succeeded", ctypes.c_int32),
        ("reply", ctypes.c_char_p),
        ("notes", ctypes.c_char_p),
        ("status", ctypes.c_int),
        ("problem", ctypes.c_char * _PROBLEM_BYTES),
    ]


_PACKAGE = Path(__file__).resolve().parent
try:
    library = ctypes.CDLL(str(_PACKAGE / "engine.bin"))
except OSError as error:
    raise ImportError(
        f"cannot load Flue's library: {error}. Install the package with pip, or build Flue and "
        "put build/python on PYTHONPATH"
    ) from None
library.flue_python_call.argtypes = [ctypes.c_char_p, ctypes.POINTER(_Call)]
library.flue_python_call.restype = None
library.flue_python_free_results.argtypes = [ctypes.POINTER(_Call)]
library.flue_python_free_results.restype = None
library.flue_python_new_session.argtypes = []
library.flue_python_new_session.restype = ctypes.c_void_p
library.flue_python_free_session.argtypes = [ctypes.c_void_p]
library.flue_python_free_session.restype = None


def path_text(path: StrPath) -> str:
    text = os.fsdecode(path)
    if "\0" in text:
        raise InputError(f"{text!r}: a path cannot hold a null character")
    return text


def encode_path(path: StrPath) -> bytes:
    return os.fsencode(path_text(path))


def call(
    handler: str,
    session: int | None = None,
    *,
    text: bytes = b"",
    name: StrPath = "",
    values: np.ndarray[Any, Any] | None = None,
    number: int = 0,
    locate: Callable[[str], str] = str,
    on_success: Callable[[], None] | None = None,
) -> Any:
    """Returns the handler's reply, raises its problem, and issues its notes as warnings.

    `values` must be contiguous. `locate` rewords each message, and drops a note by returning "".
    `on_success` is called even if an interrupt came during the call, so that Python's records keep
    up with the simulation.
    """
    request = _Call(session=session, text=text, name=encode_path(name), number=number)
    if values is not None:
        request.values = values.ctypes.data
        request.size = values.nbytes
    try:
        library.flue_python_call(handler.encode(), request)
    finally:
        reply, notes = request.reply, request.notes
        library.flue_python_free_results(request)
        if request.has_succeeded and on_success:
            on_success()
    if not request.has_succeeded:
        kind = InputError if request.status == _WRONG_INPUT else RunError
        raise kind(locate(request.problem.decode(errors="replace")))
    for note in notes.decode(errors="replace").split("\n")[:-1]:
        if message := locate(note.removeprefix("note: ")):
            warn(message)
    return json.loads(reply) if reply else None


# A wheel has the optional modules inside the package, and a build has them beside the programs.
_IN_WHEEL = _PACKAGE / "modules"
_IS_IN_BUILD = not _IN_WHEEL.is_dir() and (_PACKAGE.parent.parent / "CMakeCache.txt").exists()
call("locate_modules", name=_PACKAGE.parent.parent / "lib/flue" if _IS_IN_BUILD else _IN_WHEEL)

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: call("after_fork"))
