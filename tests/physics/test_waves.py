"""Shallow water, through scene files."""

import numpy as np
import pytest
import wave_flows as flows
from running import flue, section, sets
from stepping import simulate
from wave_flows import GRAVITY, pond

LAKE = ";waves.bowl=0.25;waves.bumps=0.3;waves.bump_size=0.5"


def volumes(run, depth):
    return (run["height"] + depth - run["bed"]).sum(axis=(1, 2))


def hump(x, y, center, width, height):
    return height * np.exp(-((x - center[0]) ** 2 + (y - center[1]) ** 2) / width**2)


def pulse_to_the_right(x, depth, center=2):
    """A low, straight wave of 1 mm."""
    size = x[0, 1] - x[0, 0]
    faces = np.tile(np.arange(x.shape[1] + 1) * size, (len(x), 1))
    return {
        "height": hump(x, 0, (center, 0), 0.3, 1e-3),
        "u": hump(faces, 0, (center, 0), 0.3, 1e-3 * np.sqrt(GRAVITY / depth)),
    }


@pytest.mark.parametrize(
    ("depth", "rows", "cells", "fps"), [(1, 1, 400, 24), (0.1, 1, 100, 240), (0.3, 6, 200, 60)]
)
def test_a_pulse_goes_at_the_root_of_g_h(depth, rows, cells, fps):
    assert flows.pulse_speed(depth, rows, cells, fps) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize(("depth", "fps"), [(0.1, 24), (2, 240)])
def test_a_ring_spreads_at_that_speed_in_every_direction(depth, fps):
    keys, x, y = pond(160, 160, 4, depth, fps)
    speed = np.sqrt(GRAVITY * depth)
    half = round(1.7 / speed * fps)
    run = simulate(keys, 2 * half, half, height=hump(x, y, (0, 0), 0.15, 1e-3 * depth))
    for line, spacing in ((run["height"][:, 0], 0.025), (run["height"].diagonal(0, 1, 2), 0.03536)):
        crests = []
        for profile in line:
            k = profile.argmax()
            before, top, after = profile[k - 1 : k + 2]
            crests.append(spacing * (k + (before - after) / (2 * (before - 2 * top + after))))
        assert (crests[1] - crests[0]) * fps / half == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize("rows", [1, 40])
def test_a_ripple_goes_round_a_periodic_pond_and_keeps_its_height(rows):
    keys, x, y = pond(40, rows, 1, 0.1, fps=np.sqrt(GRAVITY * 0.1))  # a frame is a period along x
    start = 1e-5 * np.cos(2 * np.pi * (x if rows == 1 else y) + 1)
    height = simulate(keys + ";boundary.all=periodic", 10, height=start)["height"][0]
    assert 0.96 < (height * start).sum() / (start**2).sum() < 1


def test_a_row_may_start_from_an_array_of_one_dimension():
    keys, x, _ = pond(40, 1, 1, 0.1)
    row = simulate(keys, 3, height=0.01 * x)
    assert simulate(keys, 3, height=0.01 * x[0])["state_hash"] == row["state_hash"]
    assert abs(row["height"]).max() > 0.005


@pytest.mark.parametrize("sides", ["slip", "open"])
def test_a_lake_with_islands_and_a_rock_stays_exactly_still(sides):
    keys, _, _ = pond(48, 32, 3, 0.2)
    rock = section("obstacle rock", "center=1.5 1;radius=0.3")
    run = simulate(f"{keys}{LAKE}{rock};boundary.all={sides}", 120)
    ground = np.float32(run["bed"]) - np.float32(0.2)
    assert 0.2 < (ground > 0).mean() < 0.8
    assert (run["height"] == np.maximum(ground, 0)).all()
    assert not run["u"].any() and not run["v"].any()


@pytest.mark.parametrize(("rows", "sides"), [(1, "slip"), (32, "wall"), (32, "periodic")])
def test_a_violent_minute_keeps_the_volume(rows, sides):
    keys, x, _ = pond(48, rows, 3, 0.2, fps=24)
    paddle = "shape=box;size=0.02 0.8;spin=90;loop=on;path=0: 1 0.3 | 1: 2 0.3 | 2: 1 0.3"
    keys += f"{LAKE};waves.rain=50;boundary.all={sides}" + section("obstacle paddle", paddle)
    start = np.where(x < 1, 0.6, -1)
    run = simulate(keys, 1440, 120, height=start)
    wanted = np.maximum(np.float32(start) + 0.2 - run["bed"][0], 0).sum()
    assert abs(volumes(run, 0.2) / wanted - 1).max() < 1e-6
    assert (run["height"] - run["bed"]).min() > -0.2 - 1e-6
    assert 0.3 < abs(run["u"]).max() < 8  # a fall from the top of the dam gives 5.6 m/s


@pytest.mark.parametrize(("shallow", "fps"), [(0, 24), (0.1, 240), (0.5, 60)])
def test_a_dam_break_follows_stoker_and_ritter(shallow, fps):
    coarse, fine = flows.dam_break(shallow, 100, fps), flows.dam_break(shallow, 400, fps)
    assert fine.error < min(0.003, coarse.error / 2.5)


def test_water_in_a_bowl_wets_and_dries_as_thacker_found():
    coarse, fine = flows.thacker_bowl(40, 1.5), flows.thacker_bowl(80, 1.5)
    assert fine.error < min(0.04, coarse.error / 1.6)


@pytest.mark.parametrize("rows", [1, 8])
def test_a_thin_obstacle_reflects_all_of_a_wave(rows):
    keys, x, _ = pond(240, rows, 6, 0.4)
    keys += section("obstacle wall", "shape=box;size=0.002 9;center=4 0")
    height = simulate(keys, 90, **pulse_to_the_right(x, 0.4))["height"][0]
    assert abs(height[x > 4]).max() < 1e-15
    assert height.max() == pytest.approx(1e-3, rel=0.03)
    assert x[0, height[0].argmax()] == pytest.approx(6 - 1.5 * np.sqrt(GRAVITY * 0.4), abs=0.03)


@pytest.mark.parametrize(
    "wall",
    [
        section("obstacle wall", "shape=box;size=0.002 9;center=1.5 1;rotation=-30"),
        section("stroke wall", "brush=wall;radius=0.001;from=0.345 -1;to=2.655 3"),
    ],
)
def test_nothing_passes_a_slanting_wall(wall):
    keys, x, y = pond(60, 40, 3, 0.2)
    beyond = (x - 1.5) * np.cos(np.pi / 6) - (y - 1) / 2 > 0
    drop = section("stroke drop", "time=0.1;from=1.35 1;to=1.35 1;radius=0.2;dent=0.1")
    run = simulate(keys + wall + drop, 180, 60, height=np.where(x < 0.5, 0.4, 0))
    assert not run["height"][:, beyond].any()
    assert run["height"][-1, ~beyond].std() > 0.005


@pytest.mark.parametrize(
    ("thickness", "rows", "fps"), [(0.002, 1, 24), (0.07, 4, 240), (0.4, 4, 60)]
)
def test_a_piston_drives_a_bore_and_lets_no_water_past(thickness, rows, fps):
    keys, x, _ = pond(240, rows, 6, 0.2, fps)
    keys += section("obstacle piston", f"shape=box;size={thickness} 9;path=0: 2 0 | 2: 3 0")
    height = simulate(keys, 2 * fps)["height"][0]
    depth = 0.2 + height[(x > 3.5) & (x < 5)].mean()
    jump_speed = (depth - 0.2) * np.sqrt(GRAVITY * (depth + 0.2) / (2 * depth * 0.2))
    assert jump_speed == pytest.approx(0.5, rel=0.02)
    assert height[0, x[0] > 3 + thickness / 2].sum() / 40 == pytest.approx(0.2, rel=0.02)


@pytest.mark.parametrize("rows", [1, 6])
def test_a_wave_leaves_through_an_open_side(rows):
    keys, x, _ = pond(120, rows, 4, 0.4)
    run = simulate(keys + ";boundary.right=open", 120, **pulse_to_the_right(x, 0.4))
    assert abs(run["height"]).max() < 0.005 * 1e-3


def test_a_ring_leaves_through_four_open_sides():
    keys, x, y = pond(64, 64, 2, 0.4)
    run = simulate(keys + ";boundary.all=open", 240, height=hump(x, y, (1, 1), 0.15, 0.05))
    assert abs(run["height"]).max() < 1e-4


def test_drag_damps_a_wave_at_half_its_rate():
    keys, x, _ = pond(100, 1, 1, 0.1, fps=np.sqrt(GRAVITY * 0.1))
    start = 1e-5 * np.cos(2 * np.pi * x)
    height = simulate(keys + ";waves.drag=0.5", 4, height=start)["height"][0]
    assert height.max() / 1e-5 == pytest.approx(np.exp(-1 / np.sqrt(GRAVITY * 0.1)), rel=0.02)


def test_rain_is_the_same_at_any_frame_rate_and_follows_its_seed():
    def rained_on(fps, seed):
        keys, _, _ = pond(96, 96, 3, 0.05, fps)
        keys += f";waves.rain=12;waves.drop_radius=0.15;waves.seed={seed}"
        return simulate(keys, fps)["height"].ravel()

    slow, fast, other = rained_on(24, 1), rained_on(240, 1), rained_on(240, 2)
    assert np.corrcoef(slow, fast)[0, 1] > 0.98 > 0.5 > np.corrcoef(other, fast)[0, 1]
    assert abs(fast).max() > 1e-3 and abs(fast.mean()) < 1e-9


@pytest.mark.parametrize(
    ("source", "lowest"),
    [
        (section("stroke a", "from=1 1;to=1.2 1;radius=0.15;dent=0.03"), -0.03),
        (section("stroke a", "from=1.1 1;to=1.1 1;radius=0.15"), -0.03),
        (section("particles a", "kind=drops;burst=1;center=1.1 1;radius=0.001"), -0.01),
    ],
)
def test_strokes_and_drops_dent_the_surface_and_keep_the_volume(source, lowest):
    keys, x, y = pond(100, 100, 2, 0.3, fps=10000)
    height = simulate(keys + source + ";waves.drop_radius=0.15", 1)["height"][0]
    assert height[50, 55] == pytest.approx(lowest, rel=0.05)
    assert height.max() > 0 and abs(height.mean()) < 1e-9
    assert not height[np.hypot(x - 1.1, y - 1) > 0.5].any()


@pytest.mark.parametrize(
    ("keys", "status", "words"),
    [
        ("grid.cells=8 8 8", 2, "waves need a 2D grid"),
        ("waves.depth=0", 2, "depth"),
        ("emitter a.density=1", 2, "cannot have emitters"),
        ("liquid a.center=0.5 0.5", 2, "cannot hold liquids"),
        ("boundary.left=inflow", 2, "cannot have an inflow"),
        ("fluid.viscosity=1", 0, "no effect on [waves]"),
        ("waves.rain=0", 0, "will lie still"),
    ],
)
def test_what_makes_no_sense_with_waves_is_named(tmp_path, keys, status, words):
    scene = tmp_path / "pond.ini"
    scene.write_text("[grid]\ncells = 8 8\n[waves]\nrain = 1\n")
    assert (
        words in flue("run", scene, "--frames=1", "--write=none", *sets(keys), status=status).stderr
    )


@pytest.mark.parametrize("froude", [0.5, 1])
def test_noise_on_a_current_dies_away(froude):
    keys, x, _ = pond(32, 32, 1, 0.1, fps=2)
    noise = 1e-3 * np.random.default_rng(1).standard_normal(x.shape)
    run = simulate(
        keys + ";boundary.all=periodic", 120, 20, height=noise, u=np.full((32, 33), froude)
    )
    assert run["height"].std(axis=(1, 2)).max() < 0.1 * noise.std()
