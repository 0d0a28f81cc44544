"""Keyframes in scenes: what they do to a run, and what is refused."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import centers, flue, result, section, sets, simulate

GRID = "grid.cells=32 32;time.fps=16"
SPOT = section("emitter a", "center=0.5 0.5;radius=0.15")
FIRE = (
    "grid.cells=16 24;time.fps=16;fluid.heat_buoyancy=0.004;combustion.burn_rate=5;render.height=32"
    + section("emitter a", "center=0.33 0.2;fuel=1;temperature=900;density=1;noise=0.5")
)
POOL = "grid.cells=16 16;time.fps=16" + section(
    "liquid a", "shape=box;center=0.25 0.2;size=0.5 0.4"
)


@pytest.fixture
def empty(tmp_path: Path) -> Path:
    path = tmp_path / "empty.ini"
    path.touch()
    return path


def hash_of(scene: Path, keys: str, frames: int, *words: object) -> str:
    return result(scene, keys, f"--frames={frames}", "--threads=1", *words)["state_hash"]


def centroids(fields: np.ndarray) -> np.ndarray:
    """The x and y of the middle of each 2D field."""
    moments = [(fields * axis).sum(axis=(1, 2)) for axis in centers(*fields.shape[:0:-1])]
    return np.array(moments).T / fields.sum(axis=(1, 2))[:, None]


def new_smoke(keys: str, frames: int) -> np.ndarray:
    """What each frame adds to still air."""
    return np.diff(simulate(keys, frames, every=1)["density"], axis=0, prepend=0)


@pytest.mark.parametrize("fps", [2, 24, 240])
@pytest.mark.parametrize("word", ["", "smooth"])
def test_a_keyframed_rate_gives_its_integral_at_any_frame_rate(fps, word):
    keys = f"{GRID}{SPOT};time.fps={fps};emitter a.density_rate="
    steady = simulate(keys + "1", fps)["density"].sum()
    ramped = simulate(keys + f"{word} 0: 0 | 0.3: 4 | 1: 0", fps)["density"].sum()
    assert ramped / steady == pytest.approx(2, rel=1e-5)


def test_a_keyframed_setting_acts_by_its_integral():
    run = simulate(f"{GRID};fluid.density_decay=0.25: 0 | 0.75: 2", 16, density=np.ones((32, 32)))
    assert run["density"] == pytest.approx(np.exp(-1), rel=1e-4)


def test_a_change_ends_a_settings_keyframes():
    keys = f"{GRID};fluid.density_decay=0: 0 | 1: 4;change.time=0.5;change.fluid.density_decay=1"
    run = simulate(keys, 16, density=np.ones((32, 32)))
    assert run["density"] == pytest.approx(np.exp(-0.5 - 0.5), rel=1e-4)


@pytest.mark.parametrize(
    "keyed",
    [
        "emitter a.fuel=smooth 0: 1 | 0.1: 1",
        "emitter a.center=0: 0.33 0.2 | 1: 0.33 0.2",
        "emitter a.fuel=-2: 0 | -1: 1;combustion.burn_rate=5: 5 | 6: 0",
        "emitter a.radius=5: 0.1 | 6: 0.2;emitter a.noise_rate=5: 4 | 6: 0",
    ],
)
def test_a_value_that_is_held_gives_the_bits_of_a_plain_one(empty, keyed):
    assert hash_of(empty, f"{FIRE};{keyed}", 6) == hash_of(empty, FIRE, 6)


def test_a_centre_and_a_rotation_with_times_of_their_own_loop_together():
    bar = "shape=box;size=0.4 0.1;density_rate=1;loop=on;rotation=0: 0 | 0.75: 90 | 1: 360"
    bar += ";center=smooth 0: 0.35 0.5 | 0.5: 0.65 0.5 | 1: 0.35 0.5"
    added = new_smoke(f"{GRID};time.fps=32" + section("emitter a", bar), 56)
    lap = (np.arange(56) + 0.5) / 32 % 1
    out = 1 - abs(2 * lap - 1)
    assert centroids(added)[:, 0] == pytest.approx(0.35 + 0.3 * out**2 * (3 - 2 * out), abs=0.015)
    upright = added[55] > added[55].max() / 2  # at 1.75 s
    assert upright.any(axis=1).sum() > 3 * upright.any(axis=0).sum()


def test_a_keyframed_spin_turns_by_its_integral():
    bar = "shape=box;center=0.5 0.5;size=0.8 0.06;density_rate=1;spin=0: 0 | 0.5: 120 | 1: 30"
    added = new_smoke(GRID + section("emitter a", bar), 24)[-1]
    x, y = centers(32, 32)
    angle = np.angle((added * (x - 0.5 + 1j * (y - 0.5)) ** 2).sum(), deg=True) / 2
    assert angle == pytest.approx(30 + 37.5 + 30 * (0.5 - 1 / 32), abs=1.5)


def test_a_flicker_that_slows_to_a_stop_freezes_where_it_has_got_to():
    keys = f"{GRID}{SPOT};emitter a.density_rate=1;emitter a.noise=1;emitter a.noise_size=0.1"
    stopped = new_smoke(f"{keys};emitter a.noise_rate=0: 1 | 1: 0", 32)[-1]
    halfway = new_smoke(f"{keys};emitter a.noise_rate=0.25", 32)[-1]
    unchanged = new_smoke(f"{keys};emitter a.noise_rate=0", 32)[-1]
    assert stopped == pytest.approx(halfway, abs=1e-5)
    assert abs(stopped - unchanged).max() > 0.01


def test_a_field_that_starts_at_zero_is_baked_from_the_first_frame_and_gets_no_note(empty):
    keys = f"{FIRE};emitter a.fuel=0.2: 0 | 0.3: 1;combustion.burn_rate=0.2: 0 | 0.3: 5"
    keys += section("particles a", "center=0.3 0.5;rate=0.2: 0 | 0.3: 9")
    fuel = simulate(keys, 6, every=1)["fuel"].sum(axis=(1, 2))
    assert fuel[0] == 0 < fuel[-1]
    assert "note" not in flue("check", empty, *sets(keys)).stderr


def test_check_counts_the_memory_of_what_rises_later(empty):
    def measure(rate: str) -> int:
        keys = f"{GRID};render.height=16" + section(
            "particles a", f"center=0.5 0.5;capacity=1000000;rate={rate}"
        )
        return json.loads(flue("check", empty, "--json", *sets(keys)).stdout)["bytes"]

    rising = measure("1: 0 | 2: 1e6")
    assert rising == pytest.approx(measure("1e6"), rel=0.1)
    assert rising > 1.5 * measure("0")


def test_liquids_that_start_alike_and_then_differ_stay_two(empty):
    keys = POOL + section("liquid b", "center=0.75 0.2;density=0: 1000 | 0.2: 500")
    assert len(result(empty, keys, "--frames=2")["liquids"]) == 2
    assert hash_of(empty, f"{POOL};liquid a.viscosity=0.1: 0 | 0.2: 0.1", 5) != hash_of(
        empty, POOL, 5
    )


@pytest.mark.parametrize(
    "keys",
    [
        FIRE
        + ";time.run_up=0.1;fluid.cooling=0: 0 | 1: 5;wind.velocity=0: 0 0 | 1: 1 0"
        + ";change.time=0.1;change.fluid.cooling=1;render.exposure=0: 0 | 1: 2"
        + section("emitter a", "fuel=smooth 0: 0 | 0.3: 2 | 1: 0;noise_rate=0: 1 | 1: 9")
        + section("obstacle a", "path=smooth -1: 0.1 0.6 | 0.2: 0.3 0.7 | 1: 0.6 0.6")
        + ";obstacle a.radius=0: 0.05 | 1: 0.2"
        + section("particles a", "center=0: 0.1 0.5 | 1: 0.6 0.5;rate=0: 0 | 1: 900")
        + ";particles a.radius=0: 0.01 | 1: 0.1",
        f"{POOL};render.height=32;liquid a.viscosity=0: 0 | 1: 0.1"
        + section("tap a", "center=0.7 0.8;velocity=0: 0 -1 | 1: -1 -2"),
        f"{FIRE};grid.follow=on;detail.factor=2;boundary.all=open;time.speed=0: 1 | 0.3: 0.3"
        + section("emitter a", "radius=0: 0 | 0.3: 0.2;fuel=0: 0 | 0.3: 2"),
        "grid.cells=16 16;render.height=32;waves.rain=0: 0 | 0.1: 900",
    ],
    ids=["fire", "liquid", "slow motion in a window", "waves"],
)
def test_a_resumed_run_ends_with_the_same_state_and_picture(empty, tmp_path, keys):
    def run(name: str, frames: int, *words: object) -> tuple[str, bytes]:
        words += (f"--frames={frames}", f"--every={frames}", f"--out={tmp_path / name}")
        done = flue("run", empty, "--json", "--threads=1", *sets(keys), *words)
        return json.loads(done.stdout)["state_hash"], max(
            (tmp_path / name).glob("*.png")
        ).read_bytes()

    run("first", 4, f"--checkpoint={tmp_path}/saved")
    assert run("resumed", 8, f"--resume={tmp_path}/saved") == run("whole", 8)


def test_a_checkpoint_knows_its_keyframes_but_not_those_of_the_look(empty, tmp_path):
    keys = f"{FIRE};fluid.cooling=0: 0 | 1: 5;emitter a.fuel=0: 0 | 1: 1"
    hash_of(empty, keys, 1, f"--checkpoint={tmp_path}/saved")
    resume = ["--write=none", "--frames=2", f"--resume={tmp_path}/saved"]
    flue("run", empty, *sets(f"{keys};render.exposure=0: 0 | 1: 1"), *resume)
    for other in ["fluid.cooling=0: 0 | 2: 5", "emitter a.fuel=smooth 0: 0 | 1: 1"]:
        done = flue("run", empty, *sets(f"{keys};{other}"), *resume, status=2)
        assert "does not match" in done.stderr


@pytest.mark.parametrize(
    ("keyed", "plain"),
    [
        ("render.exposure=0: 0 | 1: -8", "render.exposure=-2"),
        ("camera.orbit=0: 0 | 1: 960", "camera.azimuth=55"),
        ("camera.position=0: 0 1 3 | 1: 4 1 3", "camera.position=1 1 3"),
    ],
)
def test_a_frame_is_drawn_with_the_look_of_its_own_time(empty, tmp_path, keyed, plain):
    def last_picture(name: str, look: str) -> bytes:
        keys = sets(f"{FIRE};grid.cells=8 12 8;emitter a.center=0.2 0.2 0.3;{look}")
        flue("run", empty, *keys, "--frames=4", "--every=4", f"--out={tmp_path / name}")
        return (tmp_path / name / "frame_0004.png").read_bytes()

    assert last_picture("keyed", keyed) == last_picture("plain", plain) != last_picture("none", "")


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("emitter a.fuel=0: 0 | 1: 1 | 1: 2", "keyframe 3: 1 s is not later"),
        ("emitter a.fuel=0: 0 | 1: -1", "keyframe 2: "),
        ("emitter a.fuel=0: 0 | 1 4", "keyframe 2: expected TIME: VALUE"),
        ("emitter a.fuel=0 | 4", "keyframe 1: expected TIME: VALUE"),
        ("emitter a.fuel=0: 0, 1: 4", "with | between keyframes"),
        ("emitter a.fuel=0: 0 | 0,5: 1", "keyframe 2: its time"),
        ("emitter a.start=0: 0 | 1: 1", "cannot have keyframes"),
        ("emitter a.seed=0: 0 | 1: 1", "cannot have keyframes"),
        ("emitter a.shape=0: box | 1: sphere", "it is not a number"),
        ("emitter a.center=0: 0 0 | 1: 1 1;emitter a.path=0: 0 0", "not both"),
        ("emitter a.spin=0: 0 | 1: 1;emitter a.loop=on", "cannot loop"),
        ("grid.cells=0: 8 8 | 1: 9 9", "cannot change during a run"),
        ("emitter a.scale=0: 1 | 1: 2", "only a mesh"),
        ("particles a.path=0: 0 0 | 1: 1 1;particles a.loop=on", "must end where it starts"),
        ("particles a.capacity=0: 1 | 1: 9", "cannot change during a run"),
        ("liquid a.radius=0: 1 | 1: 2", "acts only once"),
        ("render.width=0: 8 | 1: 9", "one size"),
        ("time.max_cfl=0: off | 1: 4", "keyframe 1: it must be a number"),
        ("change.fluid.cooling=0: 0 | 1: 1", "keyframes go in [fluid]"),
    ],
)
def test_wrong_keyframes_are_refused_with_their_cause(empty, key, words):
    assert words in flue("check", empty, *sets(f"{FIRE};{key}"), status=2).stderr


def test_a_keyframed_force_gives_the_air_the_integral_of_its_strength():
    keys = section("force a", "direction=1 0;strength=smooth 0: 0 | 0.2: 3 | 0.5: 0")
    assert simulate(f"{GRID};boundary.all=periodic{keys}", 10)["u"] == pytest.approx(0.75, rel=1e-4)


def test_particles_are_born_along_their_keyframed_path(empty, tmp_path):
    keys = "grid.cells=32 32;time.fps=4;render.height=64" + section(
        "particles a", "path=smooth 0: 0.1 0.5 | 1: 0.9 0.5;radius=0.01;point_radius=0.01"
    )
    keys += ";particles a.rate=0.5: 0 | 0.51: 800"
    flue("run", empty, *sets(keys), "--frames=4", "--every=4", f"--out={tmp_path}/out")
    picture = np.asarray(Image.open(tmp_path / "out/frame_0004.png").convert("L"))
    lit_columns = np.flatnonzero((picture > picture[0, 0] + 30).any(axis=0))
    assert (lit_columns[[0, -1]] + 0.5) / 64 == pytest.approx([0.5, 0.9], abs=0.04)


def test_a_shape_from_a_file_that_only_turns_stays_where_the_file_puts_it(tmp_path):
    x, y = centers(32, 32)
    np.save(tmp_path / "dot.npy", np.hypot(x - 0.75, y - 0.5) - 0.1)
    dot = f"file={tmp_path}/dot.npy;density_rate=1;rotation=0: 0 | 0.25: 90"
    added = new_smoke(GRID + section("emitter a", dot), 6)
    assert centroids(added)[-1] == pytest.approx([0.5, 0.75], abs=0.01)


def test_blender_gets_the_mean_of_a_look_that_fades_out(empty, tmp_path):
    def material(keys: str) -> dict:
        out = tmp_path / str(len(keys))
        flue("run", empty, *sets(f"{FIRE};{keys}"), "--frames=2", "--write=vdb", f"--out={out}")
        return json.loads((out / "smoke.json").read_text())

    faded = "render.flame=0: 6 | 0.125: 0;combustion.burn_rate=0: 5 | 0.01: 0"
    assert material(faded) == material("render.flame=3")


@pytest.mark.parametrize("fps", [4, 64])
def test_an_obstacle_that_grows_from_nothing_drives_out_its_own_area_of_air(fps):
    keys = f"{GRID};time.fps={fps};boundary.top=open"
    run = simulate(keys + section("obstacle a", "center=0.5 0.4;radius=0: 0 | 1: 0.3"), fps, 1)
    assert run["v"][-1, -1].mean() == pytest.approx(2 * np.pi * 0.3 * 0.3, rel=0.15)


def test_a_mesh_whose_scale_doubles_emits_eight_times_as_much(empty, tmp_path):
    corners = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n"
    faces = ["1 3 5", "3 2 5", "2 4 5", "4 1 5", "3 1 6", "2 3 6", "4 2 6", "1 4 6"]
    (tmp_path / "gem.obj").write_text(corners + "".join(f"f {face}\n" for face in faces))
    gem = f"file={tmp_path}/gem.obj;center=0.5 0.5 0.5;density_rate=1"
    keys = "grid.cells=16 16 16;time.fps=4" + section("emitter a", gem)
    added = new_smoke(f"{keys};emitter a.scale=0.25: 0.2 | 0.75: 0.4", 4)
    volumes = added.mean(axis=(1, 2, 3)) * 4
    assert volumes[[0, -1]] == pytest.approx([4 / 3 * 0.2**3, 4 / 3 * 0.4**3], rel=0.1)

    (tmp_path / "gem.obj").rename(tmp_path / "gem_1.obj")
    keys += f";emitter a.file={tmp_path}/gem_#.obj;emitter a.scale=0: 0.2 | 1: 0.4"
    assert "a sequence takes no keyframes" in flue("check", empty, *sets(keys), status=2).stderr
