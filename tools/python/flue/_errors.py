"""The package's exceptions and its warning."""

from __future__ import annotations

import inspect
import os
import warnings


class Error(Exception):
    """The base of Flue's exceptions."""


class InputError(Error, ValueError):
    """A scene, a value or a file is wrong. `flue run` would exit with status 2."""


class RunError(Error, RuntimeError):
    """Memory ran out, a file could not be written, or this build lacks a library."""


class ClosedError(Error, RuntimeError):
    """The simulation has been closed."""


class Note(UserWarning):
    """Something that is allowed but probably a mistake, or that went amiss in a step."""


def warn(message: str) -> None:
    """Issues a Note, at the line of the caller's own code."""
    package = os.path.dirname(__file__)
    frame = inspect.currentframe()
    level = 1
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == package:
        frame = frame.f_back
        level += 1
    warnings.warn(message, Note, stacklevel=level)
