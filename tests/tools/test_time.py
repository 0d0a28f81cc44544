"""first_frame, run_up, speed and --progress."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import BIN, flue, result, sets
from small_scenes import import_openvdb, needs_vdb

FIRE = """
[grid]
cells = 24 32
[time]
fps = 16
[fluid]
heat_buoyancy = 0.004
cooling = 2
[combustion]
burn_rate = 6
[render]
height = 32
[emitter burner]
center = 0.37 0.2
radius = 0.1
fuel = 1
temperature = 900
density_rate = 2
"""


@pytest.fixture
def fire(tmp_path: Path) -> Path:
    path = tmp_path / "fire.ini"
    path.write_text(FIRE)
    return path


def bake(scene: Path, out: str, keys: str, *words: object, status: int = 0) -> str:
    """Runs a scene into a folder beside it, and returns its messages."""
    options = [f"--out={scene.parent / out}", "--threads=1", *sets(keys), *words]
    return flue("run", scene, *options, status=status).stderr


def files(folder: Path, pattern: str = "*") -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(folder.glob(pattern)) if path.is_file()}


def contents(folder: Path, pattern: str = "*") -> list[bytes]:
    return list(files(folder, pattern).values())


@pytest.mark.parametrize("first", [0, 123456])
def test_first_frame_changes_only_the_numbers_of_the_files(fire, tmp_path, first):
    words = ["--write=png,npy,vti", "--frames=4", "--every=2"]
    bake(fire, "plain", "", *words)
    bake(fire, "shot", f"time.first_frame={first}", *words)
    numbers = [f"{first + 1:04d}", f"{first + 3:04d}"]
    assert list(files(tmp_path / "shot", "*.png")) == [f"frame_{n}.png" for n in numbers]
    assert contents(tmp_path / "shot", "*_*") == contents(tmp_path / "plain", "*_*")
    index = (tmp_path / "shot/fields.pvd").read_text()
    assert f'timestep="0.25" file="fields_{numbers[1]}.vti"' in index


def test_a_negative_first_frame_is_refused(fire):
    assert "first_frame" in bake(fire, "out", "time.first_frame=-3", status=2)


def test_a_take_that_is_frozen_from_the_start_gets_a_note(fire):
    assert "nothing will be simulated" in bake(fire, "out", "time.speed=0", "--frames=0")
    assert "note" not in bake(fire, "out", "time.speed=0;time.run_up=0.1", "--frames=0")


def test_a_resumed_bake_keeps_its_frames_unless_it_is_renumbered(fire, tmp_path):
    saved = tmp_path / "saved.flue"
    bake(fire, "out", "time.first_frame=0", "--frames=2", f"--checkpoint={saved}")
    bake(fire, "out", "time.first_frame=0", "--frames=4", f"--resume={saved}")
    messages = bake(fire, "out", "time.first_frame=0", "--frames=3", f"--resume={saved}")
    assert "frames up to 1." in messages
    whole = files(tmp_path / "out", "*.png")
    assert list(whole) == ["frame_0000.png", "frame_0001.png", "frame_0002.png"]
    bake(fire, "out", "", "--frames=3", f"--resume={saved}")
    assert files(tmp_path / "out", "*.png") == {"frame_0003.png": whole["frame_0002.png"]}


def test_a_run_up_is_the_start_of_a_longer_take_and_shifts_no_time(fire, tmp_path):
    def timed(at: float) -> str:
        return (
            f"emitter.burner.stop={at + 0.125};emitter.late.start={at};emitter.late.density=1;"
            f"emitter.late.path={at}: 0.2 0.6 | {at + 0.25}: 0.5 0.6;"
            f"stroke.dab.time={at};stroke.dab.from=0.6 0.8;stroke.dab.density=1;"
            "stroke.first.from=0.1 0.8;stroke.first.density=1"
        )

    bake(fire, "long", timed(0.5), "--write=npy", "--frames=12")
    bake(fire, "short", timed(0) + ";time.run_up=0.5", "--write=npy", "--frames=4")
    assert contents(tmp_path / "short", "density*") == contents(tmp_path / "long", "density*")[8:]


def test_slow_and_fast_motion_show_the_same_take_to_the_bit(fire, tmp_path):
    bake(fire, "plain", "", "--write=npy", "--frames=6")
    bake(fire, "slow", "time.speed=0.1", "--write=npy", "--frames=60", "--every=5")
    bake(fire, "fast", "time.speed=1.5", "--write=npy", "--frames=4")
    take = contents(tmp_path / "plain", "temperature*")
    slow = contents(tmp_path / "slow", "temperature*")
    assert slow[1::2] == take
    assert len(set(slow)) == 12
    assert contents(tmp_path / "fast", "temperature*")[1::2] == take[2::3]


def test_a_checkpoint_resumes_exactly_in_the_middle_of_a_step(fire, tmp_path):
    keys = "time.speed=0.3;time.run_up=0.125;grid.follow=on;boundary.all=open;detail.factor=2;"
    keys += "fluid.cooling=0: 1 | 0.2: 4;emitter.burner.radius=0: 0.1 | 0.2: 0.15"
    saved = tmp_path / "saved.flue"
    bake(fire, "whole", keys, "--write=npy", "--frames=11")
    bake(fire, "parts", keys, "--write=npy", "--frames=5", f"--checkpoint={saved}")
    bake(fire, "parts", keys, "--write=npy", "--frames=11", f"--resume={saved}")
    assert files(tmp_path / "parts", "*.npy") == files(tmp_path / "whole", "*.npy")
    refusal = bake(fire, "parts", keys + ";time.speed=0.5", f"--resume={saved}", status=2)
    assert "the speed may differ only after that frame" in refusal


def test_a_signal_in_the_run_up_leaves_a_checkpoint_that_suits_any_speed(fire, tmp_path):
    saved = tmp_path / "saved.flue"
    keys = "grid.cells=8 8;time.run_up=125"  # more lines than a pipe holds, so it waits for us
    words = ["run", fire, "--write=none", "--progress", "--threads=1", f"--checkpoint={saved}"]
    with subprocess.Popen(
        [BIN / "flue", *words, *sets(keys)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        assert json.loads(run.stdout.readline())["run_up_steps"] == 2000
        assert json.loads(run.stdout.readline())["step"] == 1
        run.send_signal(signal.SIGTERM)
        last = json.loads(run.stdout.readlines()[-1])
        assert "stopped during the run-up" in run.stderr.read()
    assert (run.returncode, last["event"], last["complete"], last["done"]) == (1, "end", False, 0)
    resumed = result(fire, keys + ";time.speed=2", "--frames=2", f"--resume={saved}")
    assert resumed["state_hash"] == result(fire, keys, "--frames=4")["state_hash"]
    assert resumed["time"] == 0.25


def test_progress_names_only_frames_whose_files_are_complete(fire, tmp_path):
    keys = sets("time.first_frame=1001;time.speed=0.5;time.run_up=0.125")
    words = ["run", fire, "--progress", "--frames=9", "--every=2", f"--out={tmp_path}", *keys]
    events = []
    with subprocess.Popen([BIN / "flue", *words], stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout:
            events.append(json.loads(line))
            if written := events[-1].get("written"):
                assert (tmp_path / f"frame_{written}.png").read_bytes().endswith(b"IEND\xaeB`\x82")
    assert [e["event"] for e in events] == ["start", *["run_up"] * 2, *["frame"] * 9, "end"]
    assert [e["frame"] for e in events[3:-1]] == list(range(1001, 1010))
    assert (events[5]["time"], events[5]["take_time"]) == (3 / 16, 3 / 32)
    assert (events[-1]["written"], events[-1]["complete"]) == (1008, True)


def test_a_keyframed_speed_slows_freezes_and_goes_on_with_the_same_take(fire, tmp_path):
    # In frames of 1/16 s, the areas under this are 1, 1, 0.75, 0.25, 0, 0.5, 1 and 1.
    speed = "time.speed=0.125: 1 | 0.25: 0 | 0.3125: 0 | 0.375: 1"
    saved = tmp_path / "saved.flue"
    bake(fire, "plain", "", "--write=npy", "--frames=2", f"--checkpoint={saved}")
    bake(fire, "plain", "", "--write=npy", "--frames=6", f"--resume={saved}")
    bake(fire, "half", "time.speed=0.5", "--write=npy", "--frames=11")
    bake(fire, "ramped", speed, "--write=npy", "--frames=8", f"--resume={saved}")
    take, half = (contents(tmp_path / name, "temperature*") for name in ("plain", "half"))
    ramped = contents(tmp_path / "ramped", "temperature*")
    assert ramped[1:] == [take[2], take[2], half[6], half[8], half[10]]


def test_motion_blur_and_motion_vectors_follow_the_speed(fire, tmp_path):
    keys = "time.run_up=0.5;render.shutter=1;flipbook.columns=1;flipbook.rows=1;flipbook.motion=on;"
    keys += "flipbook.tile_width=16;flipbook.tile_height=16;time.first_frame=1001"
    bake(fire, "plain", keys, "--write=png,flipbook", "--frames=1")
    bake(fire, "brief", keys + ";render.shutter=0.25", "--frames=1")
    bake(fire, "slow", keys + ";time.speed=0.25", "--write=png,flipbook", "--frames=4")
    last = {name: contents(tmp_path / name, "frame*")[-1] for name in ("plain", "brief", "slow")}
    assert last["slow"] == last["brief"] != last["plain"]
    plain, slow = (
        json.loads((tmp_path / n / "flipbook.json").read_text()) for n in ("plain", "slow")
    )
    assert slow["motion_scale"] == pytest.approx(plain["motion_scale"] / 4)
    assert (slow["fps"], slow["first_frame"]) == (16, 1004)


@needs_vdb
def test_vdb_files_start_at_the_first_frame_and_have_the_films_velocity(fire, tmp_path):
    keys = "time.run_up=0.25;time.first_frame=0"
    bake(fire, "plain", keys, "--write=vdb", "--frames=1")
    bake(fire, "slow", keys + ";time.speed=0.25", "--write=vdb", "--frames=4", "--every=2")
    index = json.loads((tmp_path / "slow/smoke.json").read_text())
    assert (index["first"], index["last"], index["fps"]) == (0, 1, 8)
    velocities = np.zeros((2, 24, 1, 32, 3), np.float32)
    for name, velocity in zip(
        ["plain/smoke_0000.vdb", "slow/smoke_0001.vdb"], velocities, strict=True
    ):
        grid = import_openvdb().read(str(tmp_path / name), "velocity")
        grid.copyToArray(velocity, ijk=grid.evalActiveVoxelBoundingBox()[0])
    assert velocities[0].max() > 0.1
    assert np.array_equal(velocities[1], velocities[0] / 4)


def test_a_spark_leaves_a_shorter_streak_in_slow_motion(tmp_path):
    scene = tmp_path / "spark.ini"
    scene.write_text(
        "[grid]\ncells = 16 16\n[time]\nfps = 16\n[render]\nheight = 128\nbackground = 0\n"
        "[particles drop]\nkind = drops\ncenter = 0.1 0.5\nradius = 0.001\nburst = 1\nrate = 0\n"
        "velocity = 10 0\ngravity = 0\ndrag = 0\npoint_radius = 0.01\n"
    )
    for speed in (1, 0.25):
        bake(scene, "out", f"time.speed={speed}", "--write=rgba", f"--frames={1 / speed:g}")
        alpha = np.array(Image.open(max((tmp_path / "out").glob("*.png"))))[..., 3]
        pixels = np.count_nonzero(alpha.max(axis=0))
        assert pixels == pytest.approx(128 * (10 * 0.02 * speed + 0.02), abs=3)
