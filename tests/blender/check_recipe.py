"""The manual's burning figure: its clicks write its scene, and the fire sits on the figure."""

import bpy
import numpy as np
import pytest
from burning_figure import set_alight
from mathutils.kdtree import KDTree
from recipes import recipe_texts
from shots import folder, rendered, shown_voxels, world_points, write
from waving_figure import PLACE, make_shot

ARM_OUT, ARM_UP = 1016, 1007  # frames at the two ends of the wave


def distances(points, others):
    """From each point to the nearest of the others."""
    tree = KDTree(len(others))
    for index, other in enumerate(others):
        tree.insert(other, index)
    tree.balance()
    return np.array([tree.find(point)[2] for point in points])


def test_the_clicks_write_the_manuals_scene(scene):
    set_alight(make_shot())
    write()
    written = (folder() / "scene.ini").read_text().splitlines()
    printed = recipe_texts()["burning_figure"].splitlines()

    def keys(lines):
        return [line.partition(";")[0].strip() for line in lines if line and line[0] != ";"]

    assert keys(written) == keys(printed)


def test_the_fire_sits_on_the_waving_figure_in_the_grids_and_in_cycles(scene):
    figure = make_shot(voxel_size=0.04)
    domain = set_alight(figure)
    scene.frame_end, domain.flue.preview_resolution, domain.flue.use_sparks = ARM_OUT, 48, False
    bpy.ops.flue.bake(action="preview")
    assert PLACE.length == 10
    cell = 2 * domain.scale.z / 48

    skins = {frame: world_points(figure, frame) for frame in (1001, ARM_UP, ARM_OUT)}
    flames = {frame: shown_voxels(domain, frame, "flame")[0] for frame in skins}
    assert distances(flames[1001], skins[1001]).max() < 4 * cell  # it starts nowhere else
    for frame, skin in skins.items():
        assert np.percentile(distances(skin, flames[frame]), 95) < 1.5 * cell
    hand = skins[ARM_UP][[skins[ARM_UP][:, 2].argmax()]]  # it takes fire to where there was none
    assert distances(hand, flames[ARM_UP]) < 1.5 * cell
    assert distances(hand, flames[1001]) > 2 * cell

    scene.render.resolution_x, scene.render.resolution_y = 40, 64
    scene.objects["Ground"].hide_render = True
    red, _, blue, _ = rendered(scene, ARM_OUT).transpose(2, 0, 1)
    is_fire = (red > 0.05) & (red > 2 * blue)
    domain.flue.results[0].object.hide_render = True
    is_figure = rendered(scene, ARM_OUT)[..., 3] > 0.5
    assert is_figure.sum() > 100 and is_fire[is_figure].mean() > 0.7
    fire, body = np.argwhere(is_fire), np.argwhere(is_figure)
    assert fire[:, 1].mean() == pytest.approx(body[:, 1].mean(), abs=2)
    assert fire[:, 0].mean() > body[:, 0].mean()  # flames rise
    left, right = np.percentile(fire[:, 1], [1, 99])  # a few pixels of smoke catch its light
    assert body[:, 1].min() - 4 < left and right < body[:, 1].max() + 4
