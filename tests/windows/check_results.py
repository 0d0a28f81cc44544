"""Windows computes the same bits as the native build, and each resumes the other's checkpoints."""

import json
import signal

import pytest
from running import ROOT, result

SCENES = {
    "campfire": "grid.cells=64 64",
    "campfire3d": "grid.cells=16 24 16",
    "torch": "grid.cells=18 32 14",  # detail
    "pool_fire": "grid.cells=12 22 12",  # the physical fire
    "dam": "grid.cells=64 36",
    "dam3d": "grid.cells=20 11 11",
    "oil_and_water": "grid.cells=40 30;liquids.method=sph",
    "pond": "grid.cells=64 48",
    "balls": "grid.cells=48 48",
}

TURNED_SHAPES = """
[grid]
cells = 24 24 24
[fluid]
density_buoyancy = 2
[emitter smoke]
center = 0.5 0.2 0.5
density = 1
[obstacle paddle]
shape = box
center = 0.3 0.4 0.5
size = 0.3 0.1 0.2
rotation = 17 31 53
spin = 70 -40 200
[obstacle statue]
file = shapes/pyramid.obj
scale = 0.15
center = 0.6 0.5 0.5
rotation = 10 25 -40
"""
PYRAMID = """v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0.1 2.3 0.07
f 1 2 3 4\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n"""


def write_turned_shapes(folder, text=TURNED_SHAPES, **options):
    (folder / "shapes").mkdir(parents=True)
    (folder / "shapes/pyramid.obj").write_text(PYRAMID, newline=options.get("newline"))
    (folder / "scene.ini").write_text(text, **options)
    return folder / "scene.ini"


@pytest.fixture(scope="module")
def isas(windows):
    found = json.loads(windows.flue("info", "--json").stdout)["isas"]
    assert {"baseline", "avx2"} <= set(found)
    return found


@pytest.mark.parametrize("scene", [*SCENES, "turned shapes"])
def test_the_hash_is_the_native_one_on_any_threads_and_kernels(windows, isas, scene, tmp_path):
    keys = SCENES.get(scene, "")
    scene = scene if keys else write_turned_shapes(tmp_path)
    native = result(scene, keys, "--frames=8", "--threads=1")
    assert native["state_hash"] != result(scene, keys, "--frames=7", "--threads=1")["state_hash"]
    for isa in isas:
        for threads in 1, 2:
            run = windows.result(scene, keys, "--frames=8", f"--isa={isa}", f"--threads={threads}")
            assert (run["isa"], run["threads"]) == (isa, threads)
            assert run["state_hash"] == native["state_hash"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scene_from_notepad_reads_as_the_plain_one(windows, tmp_path, encoding):
    native = result(write_turned_shapes(tmp_path / "plain"), "", "--frames=3", "--threads=1")
    text = TURNED_SHAPES.replace("shapes/pyramid", "shapes\\pyramide à côté")
    scene = write_turned_shapes(tmp_path / "my scenes", text, newline="\r\n", encoding=encoding)
    (scene.parent / "shapes/pyramid.obj").rename(scene.parent / "shapes/pyramide à côté.obj")
    for path in windows.path(scene), "my scenes\\scene.ini":
        run = windows.result(path, "", "--frames=3", cwd=tmp_path)
        assert run["state_hash"] == native["state_hash"]


@pytest.mark.parametrize("scene", ["campfire", "dam", "torch", "turned shapes"])
def test_a_run_resumes_on_windows_and_on_the_other_system(windows, scene, tmp_path):
    keys = SCENES.get(scene, "")
    scene = scene if keys else write_turned_shapes(tmp_path)
    saved = tmp_path / "état 状态.flue"
    on_windows = [f"--checkpoint={windows.path(saved)}", f"--resume={windows.path(saved)}"]
    result(scene, keys, "--frames=2", f"--checkpoint={saved}")
    for frames in 4, 6:
        assert windows.result(scene, keys, f"--frames={frames}", *on_windows)["frames"] == frames
    opened = result(scene, keys, "--frames=6", f"--resume={saved}")
    assert opened["iterations"] == 0  # the state was loaded, and not computed again
    resumed = result(scene, keys, "--frames=8", f"--resume={saved}")
    assert resumed["state_hash"] == result(scene, keys, "--frames=8")["state_hash"]


def test_the_first_release_s_checkpoint_opens_whole(windows):
    frozen = ROOT / "tests/release/v1"
    words = ["--resume=everything.checkpoint", "--frames=3"]
    assert (
        windows.result("everything.ini", "", *words, cwd=frozen)["state_hash"] == "1fb3624312dc618e"
    )


def test_ctrl_c_saves_a_checkpoint_that_no_other_run_could_take(windows, tmp_path):
    words = ["run", "campfire", "--set=grid.cells=64 64", "--write=none", "--frames=1000000"]
    words += ["--threads=1", "--checkpoint=saved.flue"]
    with windows.start("flue.exe", *words, "--progress", cwd=tmp_path) as first:
        try:
            next(line for line in first.stdout if json.loads(line)["event"] == "frame")
            assert "another" in windows.flue(*words, cwd=tmp_path, status=1).stderr
            first.send_signal(signal.SIGINT)  # which Wine turns into Ctrl-C
            last = [json.loads(line) for line in first.stdout][-1]
        finally:
            first.kill()
    assert last["event"] == "end"
    frames = f"--frames={last['done'] + 2}"
    resumed = windows.result(
        "campfire", SCENES["campfire"], frames, "--resume=saved.flue", cwd=tmp_path
    )
    assert resumed["state_hash"] == result("campfire", SCENES["campfire"], frames)["state_hash"]
