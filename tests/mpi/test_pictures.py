"""The pictures of ranks are the files of one process, byte for byte."""

import shutil

from mpi_support import flue_mpi
from running import flue, sets

SMALL = "render.width=72; render.height=56"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_same_pictures(folder, ranks, scene, keys, formats):
    """Returns the files."""
    words = ["run", scene, "--threads=1", "--frames=4", f"--write={formats}"]
    words += sets(f"{SMALL}; {keys}")
    flue(*words, "--out", folder / "one")
    done = flue_mpi(ranks, *words, "--out", folder / "ranks")
    assert "averaged" not in done.stderr
    files = files_in(folder / "one")
    assert files_in(folder / "ranks") == files
    return files


def test_a_fire_among_empty_rows_in_slow_motion_and_its_flipbook(tmp_path):
    keys = """grid.cells=20 44 48; time.speed=0.7; camera.orbit=40; render.shutter=0.5;
        emitter puff.center=0.3 0.4 0.5; emitter puff.radius=0.1; emitter puff.density=3;
        emitter puff.temperature=1500; emitter puff.color=1 0.5 0.2; flipbook.columns=2;
        flipbook.rows=1; flipbook.tile_width=32; flipbook.tile_height=32; flipbook.motion=on"""
    files = assert_same_pictures(tmp_path, 3, "plume3d", keys, "png16,rgba,flipbook")
    assert files["rgba_0001.png"] != files["rgba_0004.png"]
    assert any(name.startswith("flipbook") for name in files)


def test_arrows_over_a_2d_flame_and_its_film(tmp_path):
    formats = "png,gif" if shutil.which("ffmpeg") else "png"
    files = assert_same_pictures(tmp_path, 2, "candle", "render.arrows=on", formats)
    assert files["frame_0001.png"] != files["frame_0004.png"]
