"""The free camera, against a pinhole camera that is worked out here."""

import json

import numpy as np
import pytest
from PIL import Image
from running import flue, sets

WIDTH, HEIGHT = 96, 64
ORIGIN = np.array([10, 2, -5])
SPOT = ORIGIN + [0.7, 0.6, 0.35]

SCENE = f"""
[grid]
cells = 20 20 20
origin = 10 2 -5
[time]
fps = 10
frames = 1
[render]
width = {WIDTH}
height = {HEIGHT}
background = 0
background_top = 0
ground = 0
tank = off
light_color = 0
ambient = 1
"""

# Things of 0.1 m or less in radius, each of which another part of the renderer draws.
THINGS = {
    "gas": "emitter a.center={0};emitter a.radius=0.08;emitter a.density=3",
    "solid": "obstacle a.center={0};obstacle a.radius=0.06",
    "ball": "balls a.center={0};balls a.point_radius=0.05;balls a.gravity=0",
    "liquid": "liquid a.center={0};liquid a.radius=0.1;liquid a.clarity=0.001;"
    "liquid a.color=1 0.5 0.5;liquids.gravity=0",
}

# The position and the target, from the grid's corner, and the lens.
VIEWS = {
    "outside": ([2, 1.5, 2], [0.5, 0.4, 0.5], 50),
    "inside": ([0.15, 0.3, 0.9], [0.2, 0.34, 0.87], 14),
    "far": ([-60, 20, 80], [0.5, 0.5, 0.5], 2000),
    "down": ([0.5, 2.5, 0.5], [0.5, -40, 0.5], 35),
}


def text_of(point):
    return " ".join(map(str, point))


def camera_keys(position, target, lens):
    position, target = text_of(ORIGIN + position), text_of(ORIGIN + target)
    return f";camera.position={position};camera.target={target};camera.lens={lens}"


def pinhole(point, position, target, lens):
    """The pixel at which a point shows, from the top left."""
    forward = np.subtract(target, position) / np.linalg.norm(np.subtract(target, position))
    right = np.cross(forward, [0, 1, 0])
    right = right / np.linalg.norm(right) if right.any() else np.array([1, 0, 0])
    offset = point - ORIGIN - position
    sideways = np.array([offset @ right, -offset @ np.cross(right, forward)]) / (offset @ forward)
    return np.array([WIDTH, HEIGHT]) / 2 + sideways * lens / 36 * WIDTH


def run(folder, keys, *words, status=0):
    (folder / "a.ini").write_text(SCENE)
    words = [f"--out={folder}", "--overwrite", "--threads=1", *sets(keys), *words]
    return flue("run", folder / "a.ini", *words, status=status)


def picture(folder, frame=1):
    return np.asarray(Image.open(folder / f"frame_{frame:04d}.png").convert("RGB"), float)


def middle_of_thing(folder, frame=1):
    rows, columns = np.nonzero(picture(folder, frame).max(axis=2) > 20)
    assert len(rows) > 4
    return np.array([columns.mean(), rows.mean()]) + 0.5


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("thing", THINGS)
def test_a_thing_shows_where_a_pinhole_camera_puts_it(tmp_path, thing, view):
    run(tmp_path, THINGS[thing].format(text_of(SPOT)) + camera_keys(*VIEWS[view]))
    assert middle_of_thing(tmp_path) == pytest.approx(pinhole(SPOT, *VIEWS[view]), abs=1)


@pytest.mark.parametrize("thing", THINGS)
def test_what_is_behind_the_eye_does_not_show(tmp_path, thing):
    looking_away = camera_keys([0.7, 0.6, 0.65], [0.7, 0.6, 2], 20)
    run(tmp_path, THINGS[thing].format(text_of(SPOT)) + looking_away)
    assert picture(tmp_path).max() < 3


def test_a_wall_behind_the_eye_does_not_hide_a_ball(tmp_path):
    keys = THINGS["ball"].format(text_of(SPOT)) + camera_keys([0.7, 0.6, 0.7], [0.7, 0.6, 0], 20)
    wall = ";obstacle w.shape=box;obstacle w.center=10.5 2.5 -4.1;obstacle w.size=1 1 0.1"
    run(tmp_path, keys + wall)
    assert middle_of_thing(tmp_path) == pytest.approx([WIDTH / 2, HEIGHT / 2], abs=0.5)


def test_keyframes_move_the_camera_and_its_lens(tmp_path):
    keys = ";camera.position=0: 12 3 -3 | 0.4: 10 3 -3;camera.lens=0: 30 | 0.4: 60"
    keys += ";camera.target=0: 10.5 2.5 -4.5 | 0.4: 10.5 2.9 -4.5"
    run(tmp_path, THINGS["solid"].format(text_of(SPOT)) + keys, "--frames=3")
    expected = pinhole(SPOT, [0.5, 1, 2], [0.5, 0.8, 0.5], 52.5)
    assert middle_of_thing(tmp_path, 3) == pytest.approx(expected, abs=0.5)


FLYING = "obstacle a.path=0: 10.2 2.3 -4.8 | 0.4: 10.8 2.7 -4.3;camera.follow=obstacle a"


@pytest.mark.parametrize("keys", ["", "camera.position=11 3 -2", "time.speed=0.3;time.run_up=0.2"])
def test_a_followed_object_stays_in_the_middle(tmp_path, keys):
    run(tmp_path, f"{FLYING};{keys}", "--frames=3")
    for frame in 1, 2, 3:
        assert middle_of_thing(tmp_path, frame) == pytest.approx([WIDTH / 2, HEIGHT / 2], abs=0.3)


def test_each_frames_camera_is_written_for_other_programs(tmp_path):
    keys = f"{FLYING};camera.position=11 3 -2;camera.lens=45;camera.follow_offset=0 0.2 0"
    run(tmp_path, keys + ";particles p.center=10.5 2.5 -4.5", "--frames=2", "--write=particles")
    view = json.loads((tmp_path / "camera_0002.json").read_text())
    back, distance = np.array(view["camera_back"]), 1 / view["camera_inverse_distance"]
    assert view["camera_target"] + back * distance == pytest.approx([11, 2, 3], abs=1e-5)
    sight = np.subtract([11, 2, 3], [10.5, 4.55, 2.7])
    assert back == pytest.approx(sight / np.linalg.norm(sight), abs=1e-5)
    assert 36 * distance * HEIGHT / (view["view_height"] * WIDTH) == pytest.approx(45)


def test_an_orbit_turns_by_the_films_time(tmp_path):
    still = THINGS["solid"].format(text_of(SPOT))
    run(tmp_path, still + ";camera.azimuth=90", "--frames=2")
    expected = middle_of_thing(tmp_path, 2)
    keys = ";camera.azimuth=0;camera.orbit=450;time.speed=0.25;time.run_up=0.3"
    run(tmp_path, still + keys, "--frames=2")
    assert middle_of_thing(tmp_path, 2) == pytest.approx(expected, abs=0.1)


def test_motion_vectors_have_the_perspective_and_the_cameras_own_motion(tmp_path):
    keys = THINGS["gas"].format(text_of(SPOT)) + ";boundary.all=open;wind.velocity=0 0.2 0.3"
    keys += ";camera.position=0: 10.5 2.5 -4 | 1: 10.9 2.5 -4;camera.lens=24"
    keys += ";camera.target=0: 10.5 2.5 -5 | 1: 10.9 2.5 -5;flipbook.motion=on"
    keys += f";flipbook.columns=1;flipbook.rows=1;flipbook.tile_width={WIDTH}"
    run(tmp_path, keys + f";flipbook.tile_height={HEIGHT}", "--frames=2", "--write=flipbook")
    before = pinhole(SPOT, [0.58, 0.5, 1], [0.58, 0.5, 0], 24)
    after = pinhole(SPOT + [0, 0.02, 0.03], [0.62, 0.5, 1], [0.62, 0.5, 0], 24)
    sheet = np.asarray(Image.open(tmp_path / "flipbook_motion.png"), float) / 255
    scale = json.loads((tmp_path / "flipbook.json").read_text())["motion_scale"]
    motion = (sheet[int(before[1]), int(before[0]), :2] * 2 - 1) * scale * [WIDTH, -HEIGHT]
    assert motion == pytest.approx(after - before, rel=0.2)


def test_a_camera_under_water_sees_through_it(tmp_path):
    keys = "liquid a.shape=box;liquid a.center=10.5 2.45 -4.5;liquid a.size=1 0.9 1;"
    keys += THINGS["solid"].format(text_of(SPOT)) + ";render.solid_color=0;liquids.gravity=0"
    run(tmp_path, keys + camera_keys(*VIEWS["inside"]))
    rows, columns = np.nonzero(picture(tmp_path)[..., 2] < 140)
    column, row = pinhole(SPOT, *VIEWS["inside"])
    is_near = np.hypot(columns - column, rows - row) < 5  # the tank has dark parts too
    middle = np.array([columns[is_near].mean(), rows[is_near].mean()]) + 0.5
    assert 18 < is_near.sum() < 40
    assert middle == pytest.approx([column, row], abs=1)


def test_a_camera_with_a_position_takes_a_wide_picture(tmp_path):
    run(tmp_path, "render.height=0" + camera_keys(*VIEWS["outside"]))
    assert picture(tmp_path).shape[:2] == (54, 96)


@pytest.mark.parametrize(
    ("keys", "note"),
    [
        ("camera.position=12 3 -3;camera.zoom=2", "beside position"),
        ("camera.lens=50;camera.field_of_view=20", "beside lens"),
        (FLYING + ";camera.target=10 2 -5", "beside follow"),
        ("camera.follow_offset=0 1 0", "without follow"),
        ("grid.cells=8 8;camera.lens=50", "in a 2D scene"),
        ("camera.position=0.5 0.5 3;camera.target=0.5 0.5 0.5", "out of the camera's view"),
    ],
)
def test_a_key_that_does_nothing_gets_a_note(tmp_path, keys, note):
    assert note in run(tmp_path, keys, "--frames=0").stderr


def test_follow_must_name_an_object(tmp_path):
    assert "note" not in run(tmp_path, FLYING, "--frames=0").stderr
    assert "must name an object" in run(tmp_path, FLYING + "b", status=2).stderr
