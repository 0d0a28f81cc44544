"""Writes a file so that a failure leaves any earlier one whole."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator

from ._errors import RunError
from ._native import StrPath, path_text


@contextlib.contextmanager
def pending_file(path: StrPath, data: bytes) -> Iterator[None]:
    """Writes the data under a temporary name, and gives it its own if the block succeeds."""
    path = path_text(path)
    if os.path.exists(path) and not os.path.isfile(path):  # renaming would replace even /dev/null
        raise RunError(f"cannot write {path}: it is a folder or a device")
    target = os.path.realpath(path) if os.path.islink(path) else path
    temporary = f"{target}.{threading.get_native_id()}.part"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield
        os.replace(temporary, target)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)


def write_file(path: StrPath, data: bytes) -> None:
    with pending_file(path, data):
        pass
