"""Pictures of waves, from above and from the side."""

import os

import numpy as np
import pytest
from PIL import Image
from running import flue, section, sets

BEACH = "grid.cells=96 64;waves.depth=0.2;waves.slope=0.2 0;render.width=192"  # the shore is at 2/3


def picture(folder, keys, frames=1, threads=1):
    out = folder / str(len(list(folder.iterdir())))
    words = [f"--frames={frames}", f"--every={frames}", f"--threads={threads}", f"--out={out}"]
    flue("run", os.devnull, "--write=png", *words, *sets(keys))
    return np.array(Image.open(out / f"frame_{frames:04d}.png").convert("RGB"), dtype=float)


def warmth(pixels):
    return (pixels[..., 0] - pixels[..., 2]).mean()


def test_water_darkens_and_turns_blue_with_depth_and_land_does_not(tmp_path):
    pixels = picture(tmp_path, BEACH)
    deep, shallow, land = pixels[:, :30], pixels[:, 80:110], pixels[:, 135:150]
    assert warmth(deep) + 15 < warmth(shallow) < warmth(land) - 15
    assert deep.mean() < shallow.mean()


def test_a_ripple_shows_where_it_is_on_any_number_of_threads(tmp_path):
    drop = section("stroke drop", "from=0.3 0.75;to=0.3 0.75;radius=0.04;dent=0.01")
    rippled = picture(tmp_path, BEACH + drop)
    rows, columns = np.nonzero(abs(rippled - picture(tmp_path, BEACH)).max(axis=2) > 10)
    assert (rows.mean(), columns.mean()) == pytest.approx((0.25 * 128, 0.3 * 128), abs=4)
    assert (picture(tmp_path, BEACH + drop, threads=3) == rippled).all()


def test_a_rock_stands_out_of_the_water_and_shades_the_side_away_from_the_sun(tmp_path):
    keys = BEACH + ";render.light=-1 0 0.5"
    bare = picture(tmp_path, keys)
    rocky = picture(tmp_path, keys + section("obstacle rock", "center=0.4 0.5;radius=0.12"))
    assert warmth(rocky[58:70, 45:57]) > warmth(bare[58:70, 45:57]) + 20
    darkening = (bare - rocky)[60:68].mean(axis=(0, 2))
    assert darkening[70:73].mean() > darkening[29:32].mean() + 10


def test_a_row_is_drawn_from_the_side(tmp_path):
    pixels = picture(
        tmp_path, "grid.cells=100 1;grid.height=0.01;waves.depth=0.1;waves.slope=0.15 0"
    )
    assert pixels.shape == (256, 768, 3)
    water, ground = pixels[130:170, :100], pixels[130:170, -100:]
    assert warmth(water) < -40 and warmth(ground) > 20


@pytest.mark.parametrize("cells", ["1 1", "1 9", "2 2", "900 3"])
def test_any_grid_can_be_drawn_at_any_size(tmp_path, cells):
    keys = f"grid.cells={cells};waves.rain=99;obstacle a.radius=0.3;render.width=5;render.height=3"
    assert picture(tmp_path, keys).max() > 20


def test_a_picture_does_not_depend_on_those_before_it(tmp_path):
    keys = BEACH + ";waves.rain=90" + section("change sun", "time=0.03;render.light=1 0 1")
    flue("run", os.devnull, "--write=png", "--frames=4", f"--out={tmp_path}/all", *sets(keys))
    last = np.array(Image.open(tmp_path / "all/frame_0004.png").convert("RGB"))
    assert (last == picture(tmp_path, keys, frames=4)).all()
