"""The manual's recipes do what they say. Each runs on a coarse grid, and its result is measured."""

import re

import numpy as np
from PIL import Image
from recipes import recipe_texts, save_recipe
from running import ROOT, flue, sets


def test_each_scene_in_the_manual_has_a_name_of_its_own_and_a_command():
    page = (ROOT / "docs" / "recipes.md").read_text()
    names = recipe_texts()
    assert len(names) == page.count("```ini\n")
    for name in names:
        assert re.search(rf"^flue run {name}\.ini\b", page, re.MULTILINE), name


def test_the_green_torch_flares_up_dies_down_and_stays_green_over_a_daylight_sky(tmp_path):
    keys = "grid.cells=18 32 14;detail.factor=1;time.fps=15;time.frames=32"
    keys += ";flipbook.rows=1;flipbook.tile_width=32;flipbook.tile_height=64"
    words = ["--write=flipbook", "--every=4", "--threads=1", f"--out={tmp_path}/out"]
    flue("run", save_recipe("green_torch", tmp_path), *sets(keys), *words)
    sheet = np.asarray(Image.open(tmp_path / "out/flipbook.png")) / 255
    tiles = sheet.reshape(64, 8, 32, 4).swapaxes(0, 1)
    light, alpha = ((tiles[..., :3] + 0.055) / 1.055) ** 2.4, tiles[..., 3]
    red, green, blue = np.moveaxis(light + (1 - alpha[..., None]) * [0.3, 0.5, 0.9], -1, 0)

    is_flame = light[..., 1] > 0.3
    areas = is_flame.sum(axis=(1, 2))
    assert areas.argmax() in (2, 3)  # at 0.8 or 1.07 s
    assert 0 < 2 * areas[0] < areas.max()
    assert 8 * areas[-1] < areas.max()
    assert ((green > 1.5 * blue) & (green > red))[is_flame].mean() > 0.9
    assert alpha[:, [0, -1]].max() == alpha[:, :, [0, -1]].max() == 0
