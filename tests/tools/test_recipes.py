"""The manual's recipes do what they say. Each runs on a coarse grid, and its result is measured."""

import re

import numpy as np
from meshes import box, obj_text
from PIL import Image
from recipes import recipe_texts, save_recipe
from running import ROOT, centers, flue, sets, simulate


def test_each_scene_in_the_manual_has_a_name_of_its_own_and_a_command():
    page = (ROOT / "docs" / "recipes.md").read_text()
    names = recipe_texts()
    assert len(names) == page.count("```ini\n")
    for name in names:
        assert re.search(rf"^flue run {name}\.ini\b", page, re.MULTILINE), name


def test_the_burning_figure_is_alight_on_its_skin_and_its_arm_takes_the_fire_along(tmp_path):
    """A figure of two boxes stands in for the rigged one, which tests/blender burns."""
    (tmp_path / "shapes").mkdir()
    trunk = box((7.75, 0, -6.2), (8.15, 1.7, -5.8))
    for step in range(7):
        arm = box((8.2, 1.4 - 0.15 * step, -6.1), (8.9, 1.55 - 0.15 * step, -5.9))
        (tmp_path / f"shapes/emitter_1_{1000 + step}.obj").write_text(obj_text([*trunk, *arm]))
    keys = sets("grid.cells=22 32 14;detail.factor=1")
    words = ["--frames=6", "--write=npy", "--threads=1", f"--out={tmp_path}/out"]
    flue("run", save_recipe("burning_figure", tmp_path), *keys, *words)

    def heat_at(frame, *point):
        x, y, z = ((np.array(point) - (7, 0, -6.676)) / (3.3035 / 32)).astype(int)
        return np.load(tmp_path / f"out/temperature_{frame}.npy")[z, y, x]

    assert heat_at(1006, 7.7, 1, -6) > 400  # on the trunk's skin
    assert heat_at(1006, 7.95, 1, -6) == 0  # inside it
    assert heat_at(1006, 7.1, 1, -6) < 1
    assert heat_at(1001, 8.7, 0.45, -6) < 1 and heat_at(1006, 8.7, 0.45, -6) > 400  # under the arm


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


def test_the_tornado_winds_the_fire_into_a_tall_thin_column(tmp_path):
    scene = save_recipe("tornado", tmp_path)
    x, y, z = (6 * axis for axis in centers(18, 40, 18))
    x, z = x - 1.35, z - 1.35
    radius = np.hypot(x, z)

    def measure(keys):
        run = simulate(f"grid.cells=18 40 18;detail.factor=1;{keys}", 28, scene=scene)
        flame = run["temperature"][0] > 800
        u, w = run["u"][0], run["w"][0]
        swirl = ((u[..., 1:] + u[..., :-1]) * z - (w[1:] + w[:-1]) * x) / (2 * radius)
        return y[flame].max(), radius[flame & (y > 0.5)].mean(), swirl[flame].mean()

    height, width, swirl = measure("")
    plain_height, plain_width, plain_swirl = measure("force twister.stop=0")
    assert height > max(4, 1.3 * plain_height)
    assert width < min(0.4, plain_width)
    assert swirl > max(2, 3 * abs(plain_swirl))  # m/s


def test_the_smoke_keeps_to_its_curve_and_the_vent_swallows_it(tmp_path):
    scene = save_recipe("vent", tmp_path)
    listed = re.search(r"^points = (.*)", scene.read_text(), re.MULTILINE)[1]
    points = np.array([point.split() for point in listed.split("|")], dtype=float)
    line = np.concatenate([np.linspace(a, b, 6) for a, b in zip(points, points[1:], strict=False)])
    cells = 1.2 * np.stack(centers(24, 36, 24), axis=-1)
    distance = np.linalg.norm(cells[..., None, :] - line, axis=-1).min(axis=-1)

    keys = "grid.cells=24 36 24;detail.factor=1;emitter censer.stop=0.5"
    first, second, last = simulate(keys, 72, every=24, scene=scene)["density"]
    assert second[distance < 0.14].sum() > 0.85 * first.sum()  # in a fifth of the grid
    assert (second * cells[..., 1]).sum() / second.sum() > 0.55
    assert last.sum() < 0.3 * first.sum()
    first, _, last = simulate(f"{keys};force vent.stop=0", 72, every=24, scene=scene)["density"]
    assert last.sum() > 0.55 * first.sum()


def test_the_debris_outruns_the_fireball_and_slow_motion_shows_the_same_take(tmp_path):
    scene = save_recipe("debris", tmp_path)
    coarse = "grid.cells=36 24 30;detail.factor=1;particles debris.trail_radius=0.4"
    slow = simulate(coarse, 36, scene=scene)
    smoke, fuel = slow["density"][0] > 0.3, slow["fuel"][0] > 0.3
    z, y, x = (np.indices(smoke.shape) + 0.5) * 14 / 24
    reach = np.sqrt((x - 10.5) ** 2 + (y - 1) ** 2 + (z - 9) ** 2)
    assert reach[smoke & (y > 3)].max() > 1.5 * reach[fuel].max() > 4
    beyond = (reach > reach[fuel].max() + 1) & (reach < reach[fuel].max() + 2) & (y > 3)
    assert 0.05 < smoke[beyond].mean() < 0.5  # spikes, and not a ball

    # Frame 36 shows 0.4875 s, which is 0.7 of the way from frame 11 to frame 12 at full speed.
    fast = simulate(coarse + ";time.speed=1", 12, every=1, scene=scene)
    before, after = fast["density"][10:].sum(axis=(1, 2, 3))
    assert 0.55 < (slow["density"][0].sum() - before) / (after - before) < 0.85
