"""PNG masks of every kind give the same shape. The files are written here, from the PNG standard."""

import os
import struct
import zlib

import numpy as np
import pytest
from meshes import solid_cells
from PIL import Image
from running import centers, flue, sets, simulate

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
DEPTHS = {
    GREY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    PALETTE: (1, 2, 4, 8),
    GREY_ALPHA: (8, 16),
    RGBA: (8, 16),
}
# The first column and row of each pass of Adam7, and its steps.
PASSES = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]
SHAPE = np.random.default_rng(1).random((11, 13)) < 0.4


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(values, kind, depth, is_interlaced=False, chunks=b""):
    """`values` is indexed [row, column, channel]."""
    rows = b""
    for x, y, x_step, y_step in PASSES if is_interlaced else [(0, 0, 1, 1)]:
        for row in values[y::y_step, x::x_step]:
            bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
            rows += b"\0" + np.packbits(bits).tobytes()
    header = struct.pack(">2I5B", *values.shape[1::-1], depth, kind, 0, 0, is_interlaced)
    body = chunk(b"IHDR", header) + chunks + chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + body + chunk(b"IEND", b"")


def two_tone(inside, outside):
    return np.where(SHAPE[..., None], inside, outside)


def assert_gives_the_shape(content, folder):
    (folder / "a.png").write_bytes(content)
    Image.open(folder / "a.png").load()  # another reader accepts the file
    assert np.array_equal(solid_cells(folder / "a.png", SHAPE.shape[::-1]), SHAPE[::-1])


@pytest.mark.parametrize("is_interlaced", [False, True])
@pytest.mark.parametrize("kind, depth", [(kind, d) for kind in DEPTHS for d in DEPTHS[kind]])
def test_the_threshold_is_half_in_every_format(kind, depth, is_interlaced, tmp_path):
    high = 1 << depth - 1
    low = high - 1
    values = {
        GREY: two_tone([low], [high]),
        RGB: two_tone([low] * 3, [high] * 3),
        PALETTE: two_tone([1], [0]),
        GREY_ALPHA: two_tone([high, high], [0, low]),
        RGBA: two_tone([high] * 4, [0, 0, 0, low]),
    }[kind]
    palette = chunk(b"PLTE", bytes([128] * 3 + [127] * 3)) if kind == PALETTE else b""
    assert_gives_the_shape(png(values, kind, depth, is_interlaced, palette), tmp_path)


@pytest.mark.parametrize("kind, depth", [(GREY, 2), (GREY, 16), (RGB, 8), (RGB, 16), (PALETTE, 4)])
def test_a_colour_that_trns_names_is_outside(kind, depth, tmp_path):
    """Both colours are dark, and at 16 bits they differ only in the low byte."""
    channels = 3 if kind == RGB else 1
    chunks = chunk(b"tRNS", bytes(2 * channels))
    if kind == PALETTE:
        chunks = chunk(b"PLTE", bytes(6)) + chunk(b"tRNS", b"\x7f")
    values = two_tone([1] * channels, [0] * channels)
    assert_gives_the_shape(png(values, kind, depth, chunks=chunks), tmp_path)


COLOUR_CHUNKS = {
    "linear": chunk(b"gAMA", struct.pack(">I", 100000)),
    "steep": chunk(b"gAMA", struct.pack(">I", 25000)),
    "srgb": chunk(b"sRGB", b"\0"),
    "broken profile": chunk(b"iCCP", b"mine\0\0" + zlib.compress(bytes(200))),
    "background": chunk(b"bKGD", bytes(2)),
}


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("name", COLOUR_CHUNKS)
def test_a_colour_space_does_not_move_the_threshold(name, depth, tmp_path):
    values = two_tone([(1 << depth - 1) - 1], [1 << depth - 1])
    assert_gives_the_shape(png(values, GREY, depth, chunks=COLOUR_CHUNKS[name]), tmp_path)


@pytest.mark.parametrize("length", [0, 20, 60])
def test_a_file_that_is_cut_short_is_refused(length, tmp_path):
    (tmp_path / "a.png").write_bytes(png(two_tone([0], [255]), GREY, 8)[:length])
    keys = sets(f"grid.cells=8 8;obstacle a.file={tmp_path}/a.png")
    assert (
        "a.png: not a sound PNG file: it is cut short"
        in flue("check", os.devnull, *keys, status=2).stderr
    )


@pytest.mark.parametrize("pixels", [11, 24, 37, 200])
@pytest.mark.parametrize("slope", [1, 0.6])
def test_a_line_one_pixel_wide_holds_smoke(pixels, slope, tmp_path):
    picture = np.full((pixels, pixels, 1), 255)
    picture[(slope * np.arange(pixels)).astype(int), np.arange(pixels)] = 0
    (tmp_path / "a.png").write_bytes(png(picture, GREY, 8))
    x, y = centers(24, 24)
    above = y - (1 - slope * x)
    keys = f"grid.cells=24 24;obstacle a.file={tmp_path}/a.png;fluid.density_diffusion=0.01;time.dt=0.1"
    smoke = simulate(keys, 5, density=(above < -0.15).astype(float))["density"][0]
    assert smoke[above > 0.15].sum() == 0
