"""Liquids that do not mix, by FLIP."""

import numpy as np
import pytest
from liquid_flows import GRAVITY, box_of
from phase_flows import rising_bubble, top_speeds
from running import centers, section
from stepping import simulate


def layer(name, dim, top, density):
    return box_of(f"liquid {name}", [0] * dim, [1, top, 1][:dim], f"density={density}")


@pytest.mark.parametrize(
    "dim, cells, fps, has_ball", [(2, 32, 24, False), (2, 16, 240, True), (3, 16, 24, True)]
)
def test_three_layers_rest_under_their_own_weight(dim, cells, fps, has_ball):
    layers = {"oil": (26 / 32, 100), "water": (17 / 32, 1000), "mercury": (8 / 32, 13500)}
    keys = f"grid.cells={f'{cells} ' * dim};time.fps={fps}"
    keys += "".join(layer(name, dim, *values) for name, values in layers.items())
    point = centers(*[cells] * dim)
    is_liquid = point[1] < 0.8
    if has_ball:
        keys += section("obstacle ball", f"center={'0.4 ' * dim};radius=0.22")
        is_liquid &= sum((axis - 0.4) ** 2 for axis in point) > 0.23**2
    run = simulate(keys, 2 * fps)
    tops, densities = np.transpose(list(layers.values()))
    steps = np.diff(densities, prepend=0)
    weight = GRAVITY * np.maximum(tops - point[1][..., None], 0) @ steps
    assert run["pressure"][0][is_liquid] == pytest.approx(weight[is_liquid], rel=0.01)
    assert top_speeds(run)[0] < 0.005


@pytest.mark.parametrize("cells, fps", [(32, 24), (24, 240)])
def test_a_bubble_rises_as_hysing_found(cells, fps):
    bubble = rising_bubble(cells, fps)
    assert abs(bubble.speed_error) < 0.05
    assert abs(bubble.height_error) < 0.02
    assert bubble.areas == pytest.approx(np.pi / 16, rel=0.02)


def test_two_liquids_rest_on_the_two_sides_of_a_thin_wall():
    x = 16.3 / 32
    keys = "grid.cells=32 32;time.fps=24" + box_of("obstacle wall", [x - 1e-3, -1], [x + 1e-3, 2])
    keys += box_of("liquid water", [0, 0], [x, 0.6])
    keys += box_of("liquid oil", [x, 0], [1, 0.3], "density=500")
    assert np.abs(simulate(keys, 96, 96)["v"][:, :8]).max() < 0.1
