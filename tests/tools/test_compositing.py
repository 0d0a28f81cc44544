"""Frames with alpha and linear EXR files, as ffmpeg and Pillow read them."""

import subprocess

import numpy as np
import pytest
from PIL import Image
from running import flue, section, sets
from small_scenes import needs_exr

SCENE = """
[grid]
cells = 24 24
[render]
width = 37
height = 37
[stroke smoke]
from = 0.2 0.7
to = 0.8 0.7
radius = 0.15
density = 1
color = 0.9 0.5 0.2
"""
FLAME = section("stroke fire", "from=0.5 0.25;to=0.5 0.25;radius=0.12;temperature=2000")


def bake(folder, keys, *words):
    folder.mkdir(exist_ok=True)
    (folder / "a.ini").write_text(SCENE)
    words = ("--frames=1", "--threads=1", f"--out={folder}", *words)
    flue("run", folder / "a.ini", *sets(keys), *words)


def read_exr(path, width=37):
    """[row, column, channel], with red first."""
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "gbrapf32le", "-"]
    green, blue, red, alpha = np.frombuffer(subprocess.check_output(command), "<f4").reshape(
        4, -1, width
    )
    return np.dstack([red, green, blue, alpha])


@pytest.mark.parametrize(("backdrop", "keys"), [(0, FLAME), (1, "")])
def test_a_frame_with_alpha_over_black_or_white_is_the_direct_picture(backdrop, keys, tmp_path):
    keys += f";render.background={backdrop};render.background_top={backdrop};render.smoke_color=0.3"
    bake(tmp_path, keys + ";stroke smoke.color=1 1 1", "--write=png,rgba")
    effect = Image.open(tmp_path / "rgba_0001.png")
    plate = Image.new("RGBA", effect.size, (255 * backdrop,) * 3 + (255,))
    laid_over = np.asarray(Image.alpha_composite(plate, effect), int)[..., :3]
    direct = np.asarray(Image.open(tmp_path / "frame_0001.png"), int)
    assert np.ptp(direct) > 80
    assert np.abs(laid_over - direct).max() <= (2 if backdrop == 0 else 8)
    assert backdrop == 0 or np.asarray(effect)[-1, 0, 3] == 0


@needs_exr
def test_exr_holds_light_in_proportion_to_the_exposure_even_above_one(tmp_path):
    bake(tmp_path / "dim", FLAME + ";render.exposure=0", "--write=exr")
    bake(tmp_path / "bright", FLAME + ";render.exposure=3", "--write=exr")
    dim, bright = (read_exr(tmp_path / name / "linear_0001.exr") for name in ("dim", "bright"))
    assert dim.shape == (37, 37, 4)
    assert bright[27, 18, 0] > 8
    assert bright[11, 18, 0] > bright[11, 18, 1] > bright[11, 18, 2]  # the smoke is orange
    assert bright[..., :3] == pytest.approx(8 * dim[..., :3], rel=2e-3, abs=1e-5)
    assert dim.min() >= 0
    assert 0.5 < dim[..., 3].max() <= 1


@needs_exr
def test_exr_of_black_smoke_has_the_alpha_of_beer_s_law(tmp_path):
    np.save(tmp_path / "block.npy", np.ones((8, 8, 8)))
    (tmp_path / "a.ini").write_text("[grid]\ncells = 8 8 8\n[initial]\ndensity = block.npy\n")
    keys = (
        "camera.azimuth=0;camera.elevation=0;camera.field_of_view=0;camera.zoom=2;"
        "render.width=9;render.height=17;render.smoke_color=0;render.opacity=0.25"
    )
    flue("run", tmp_path / "a.ini", *sets(keys), "--frames=1", "--write=exr", f"--out={tmp_path}")
    middle = read_exr(tmp_path / "linear_0001.exr", width=9)[8, 4]
    assert middle == pytest.approx([0, 0, 0, 1 - np.exp(-1)], abs=0.02)


@needs_exr
def test_they_are_kept_by_a_resumed_run_and_set_aside_by_a_new_one(tmp_path):
    words = ["--write=rgba,exr", f"--checkpoint={tmp_path}/saved"]
    bake(tmp_path, "", *words)
    bake(tmp_path, "", *words, f"--resume={tmp_path}/saved", "--frames=2")
    (tmp_path / "frame_0001.exr").write_text("a render of the user's own")
    bake(tmp_path, "", "--write=png")
    moved = sorted(path.name for path in (tmp_path / "earlier-1").iterdir())
    assert moved == ["linear_0001.exr", "linear_0002.exr", "rgba_0001.png", "rgba_0002.png"]
