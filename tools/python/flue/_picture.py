"""A rendered frame, which notebooks show and NumPy reads."""

from __future__ import annotations

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._files import write_file
from ._native import StrPath, path_text

# From the PNG specification.
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _TRUECOLOR = 8, 2
_SUBTRACT_LEFT = 1  # a row's filter
_PERCEPTUAL = b"\0"  # an sRGB rendering intent


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


class Picture:
    """What Simulation.render returns. `numpy.asarray(picture)` gives its pixels."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self._pixels = pixels

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """8-bit sRGB, indexed [row, column, channel], with the top row first."""
        return self._pixels

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        height, width, _ = self._pixels.shape
        differences = np.diff(self._pixels, axis=1, prepend=np.uint8(0)).reshape(height, -1)
        rows = np.insert(differences, 0, _SUBTRACT_LEFT, axis=1)
        chunks = [
            _chunk(b"IHDR", struct.pack(">IIBBxxx", width, height, _BITS, _TRUECOLOR)),
            _chunk(b"sRGB", _PERCEPTUAL),
            _chunk(b"IDAT", zlib.compress(rows.tobytes())),
            _chunk(b"IEND", b""),
        ]
        return _SIGNATURE + b"".join(chunks)

    def save(self, path: StrPath) -> None:
        """Writes a PNG file."""
        if not path_text(path).lower().endswith(".png"):
            raise InputError(f"{path_text(path)}: a picture's name must end in .png")
        write_file(path, self.png())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self._pixels.astype(dtype or np.uint8, copy=bool(copy))

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<flue.Picture {self._pixels.shape[1]} x {self._pixels.shape[0]}>"
