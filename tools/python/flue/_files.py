"""Writes a file so that a failure leaves any earlier one whole."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator

from ._errors import RunError
from ._native import StrPath, encode_path


@contextlib.contextmanager
def pending_file(path: StrPath, data: bytes) -> Iterator[None]:
    """Writes the data under a temporary name, and gives it its own if the block succeeds."""
    encode_path(path)
    temporary = f"{os.fspath(path)}.{threading.get_native_id()}.part"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield
        os.replace(temporary, path)
    except OSError as error:
        raise RunError(f"cannot write {os.fspath(path)}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)


def write_file(path: StrPath, data: bytes) -> None:
    with pending_file(path, data):
        pass
