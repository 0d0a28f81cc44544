"""What flue.exe writes, wherever it is told to, and what it refuses."""

import numpy as np
import pytest
from PIL import Image
from running import flue, sets

SMALL_FIRE = ["run", "campfire", "--set=grid.cells=48 48", "--threads=2"]
SMALL_PICTURES = sets("render.width=96;render.height=96")
SHEET = sets("flipbook.columns=4;flipbook.rows=4;flipbook.tile_width=32;flipbook.tile_height=32")

# It stands in for ffmpeg, and copies its input to the file that its last argument names.
MOCK_FFMPEG = r"""
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <wchar.h>
int wmain(int count, wchar_t **words) {
    FILE *film = _wfopen(words[count - 1] + wcslen(L"file:"), L"wb");
    _setmode(0, _O_BINARY);
    for (int byte; film && (byte = getchar()) != EOF;) {
        putc(byte, film);
    }
    return !film || fclose(film);
}
"""


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture, dtype=int)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def assert_same_pictures(folder, native):
    """Pictures use each system's own exp and pow, so a value may round the other way."""
    assert names_in(folder) == names_in(native)
    pictures = list(native.glob("*.png"))
    assert pictures
    for path in pictures:
        assert pixels(path)[..., :3].max() > 100
        assert np.abs(pixels(folder / path.name) - pixels(path)).max() <= 1


@pytest.mark.parametrize("name", ["feu d'été/огонь 火 🔥", "/".join(["a long name" * 5] * 6)])
def test_a_flipbook_goes_to_any_path(windows, tmp_path, name):
    words = [*SMALL_FIRE, *SHEET, "--write=flipbook", "--frames=32"]
    flue(*words, f"--out={tmp_path}/native")
    windows.flue(*words, "--out", windows.path(tmp_path / name))
    assert_same_pictures(tmp_path / name, tmp_path / "native")


def test_frames_and_fields_are_the_native_ones(windows, tmp_path):
    words = [*SMALL_FIRE, *SMALL_PICTURES, "--write=png,rgba,npy,vti", "--frames=20", "--every=10"]
    flue(*words, f"--out={tmp_path}/native")
    windows.flue(*words, "--out=out\\", cwd=tmp_path)
    assert_same_pictures(tmp_path / "out", tmp_path / "native")
    for path in (tmp_path / "native").iterdir():
        if path.suffix != ".png":
            assert (tmp_path / "out" / path.name).read_bytes() == path.read_bytes(), path.name


def test_a_second_bake_sets_the_first_aside(windows, tmp_path):
    for frames in 3, 2:
        windows.flue(*SMALL_FIRE, *SMALL_PICTURES, f"--frames={frames}", cwd=tmp_path)
    assert len(list(tmp_path.glob("out/*.png"))) == 2
    assert len(list(tmp_path.rglob("*.png"))) == 5


def test_a_message_names_a_path_as_it_was_typed(windows):
    assert "нет 火.ini" in windows.flue("run", "нет 火.ini", status=2).stderr


@pytest.mark.parametrize(
    "words, library",
    [
        (["campfire", "--write=png,vdb"], "OpenVDB"),
        (["dam3d", "--write=mesh"], "OpenVDB"),
        (["campfire", "--write=exr"], "OpenEXR"),
        (["campfire3d", "--set=obstacle rock.file=rock.gltf"], "Assimp"),
        (["campfire3d", "--set=obstacle rock.file=rock.vdb"], "OpenVDB"),
        (["campfire", "--write=mp4"], "ffmpeg"),
        (["campfire", "--write=gif"], "ffmpeg"),
    ],
)
def test_what_the_zip_lacks_is_refused_by_name_before_the_run(windows, tmp_path, words, library):
    (tmp_path / "rock.gltf").write_text('{"asset": {"version": "2.0"}}')
    (tmp_path / "rock.vdb").write_bytes(b" BDV")
    errors = windows.flue("run", *words, cwd=tmp_path, status=1).stderr
    assert library in errors
    assert "-dev" not in errors
    assert not list(tmp_path.glob("out/*"))


def test_an_ffmpeg_on_the_path_gets_every_frame(windows, tmp_path):
    (tmp_path / "my tools").mkdir()
    (tmp_path / "ffmpeg.c").write_text(MOCK_FFMPEG)
    windows.compile(tmp_path / "ffmpeg.c", tmp_path / "my tools/ffmpeg.exe", "-municode")
    words = [*SMALL_FIRE, *SMALL_PICTURES, "--write=png,gif", "--frames=5", "--out=le film 火"]
    words.append("--set=time.fps=25")  # a faster GIF would drop frames
    windows.flue(*words, cwd=tmp_path, env={"WINEPATH": windows.path(tmp_path / "my tools")})
    (film,) = tmp_path.glob("le film 火/*.gif")
    frames = np.fromfile(film, np.uint8).reshape(5, 96, 96, 4)
    assert np.array_equal(frames[4, ..., :3], pixels(film.parent / "frame_0005.png"))
