"""Checkpoints, signals, full disks, and the files that a run finds in its way."""

import json
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from running import BIN, flue, result, sets
from small_scenes import FIRE, PLUME, needs_vdb


def test_resuming_gives_the_same_bits_and_refuses_what_does_not_fit(tmp_path):
    scene, saved = "release/v1/everything.ini", tmp_path / "saved"
    result(scene, "", "--frames=3", f"--checkpoint={saved}", "--threads=1")
    resumed, whole = (
        result(scene, "render.glow=1", f"--resume={saved}", "--threads=3"),
        result(scene),
    )
    assert (resumed["state_hash"], resumed["steps"]) == (whole["state_hash"], whole["steps"])
    assert (
        "cooling = 2"
        in flue("run", scene, "--set=fluid.cooling=2", f"--resume={saved}", status=2).stderr
    )
    good = saved.read_bytes()
    for cause, data in {
        "truncated": good[:-9],
        "damaged": good[:-9] + b"?" + good[-8:],
        "newer": good[:8] + b"\2" + good[9:],
    }.items():
        saved.write_bytes(data)
        assert cause in flue("run", scene, f"--resume={saved}", status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_says_how_to_resume(number, tmp_path):
    words = [
        "--frames=9999999",
        "--write=npy",
        "--json",
        f"--out={tmp_path}",
        f"--checkpoint={tmp_path}/saved",
    ]
    run = subprocess.Popen(
        [BIN / "flue", "run", *PLUME, *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    while run.poll() is None and not (tmp_path / "u_0002.npy").exists():
        time.sleep(0.005)
    run.send_signal(number)
    output, messages = run.communicate(timeout=60)
    frames = json.loads(output)["frames"]
    assert (
        run.returncode == 1 and "--resume" in messages and len(list(tmp_path.glob("u_*"))) == frames
    )
    hashes = [
        result(PLUME[0], "", *PLUME[1:], f"--frames={frames + 2}", *more)["state_hash"]
        for more in ([], [f"--resume={tmp_path}/saved"])
    ]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize(
    "kind", ["none", "png", "npy", "vti", pytest.param("vdb", marks=needs_vdb)]
)
def test_a_full_disk_leaves_the_earlier_file_whole(kind, tmp_path):
    (tmp_path / "saved").write_text("earlier")
    words = ["--frames=3", f"--write={kind}", f"--out={tmp_path}", f"--checkpoint={tmp_path}/saved"]
    done = flue(
        "run",
        *FIRE,
        *words,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert "File too large" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_bakes_never_mix_and_a_bad_folder_is_found_first(tmp_path):
    (tmp_path / "frame_notes.png").write_text("mine")
    for frames in (3, 1):
        messages = flue("run", *FIRE, f"--frames={frames}", f"--out={tmp_path}").stderr
    assert "earlier bake" in messages and len(list(tmp_path.glob("earlier-1/*"))) == 3
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [
        "frame_0001.png",
        "frame_notes.png",
    ]
    assert (
        "cannot"
        in flue(
            "run",
            *FIRE,
            "--frames=99999999",
            "--every=99999999",
            f"--out={tmp_path}/frame_notes.png/a",
            status=1,
        ).stderr
    )


def test_a_run_never_writes_over_what_its_scene_reads(tmp_path):
    scene, start = tmp_path / "a.ini", tmp_path / "density_0100.npy"
    scene.write_text("[grid]\ncells = 4 4\n[initial]\ndensity = density_0100.npy\n")
    np.save(start, np.ones((4, 4)))
    before = [scene.read_bytes(), start.read_bytes()]
    for words in (
        ["--write=none", f"--checkpoint={tmp_path}/./a.ini"],
        ["--write=none", f"--trace={start}"],
        ["--overwrite", f"--out={tmp_path}"],
    ):
        assert "scene" in flue("run", scene, *words, status=2).stderr
    assert [scene.read_bytes(), start.read_bytes()] == before


def test_only_a_bake_that_writes_clears_the_folder_and_its_dead_parts(tmp_path):
    names = ["frame_0001.png", "frame_0002.png.4194999.part", "notes.4194999.part"]
    for name in names:
        (tmp_path / name).touch()
    words = ["run", *PLUME, "--frames=3", "--overwrite", f"--out={tmp_path}"]
    flue(*words, "--every=4")
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    flue(*words, "--every=3", "--write=vti", "--write=png")
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "fields.pvd",
        "fields_0003.vti",
        "frame_0003.png",
        names[2],
    ]


@needs_vdb
def test_a_vdb_sequence_resumes_only_at_its_own_rate(tmp_path):
    words = ["run", *FIRE, "--write=vdb", f"--out={tmp_path}"]
    flue(*words, "--frames=2", "--every=2", f"--checkpoint={tmp_path}/saved")
    assert "--every 2" in flue(*words, f"--resume={tmp_path}/saved", status=2).stderr


def test_an_interrupted_flipbook_resumes_to_the_same_sheet(tmp_path):
    keys = sets("flipbook.tile_width=8;flipbook.tile_height=8;flipbook.rows=32")
    words = ["run", *PLUME, *keys, "--frames=260", "--write=flipbook"]
    flue(*words, f"--out={tmp_path}/whole")
    words += [f"--out={tmp_path}", f"--checkpoint={tmp_path}/saved"]
    # A folder in a late frame's place stops the run with the sheet half drawn.
    (tmp_path / "u_0100.npy").mkdir()
    flue(*words, "--write=npy", "--checkpoint-every=0", status=1)
    flue(*words, f"--resume={tmp_path}/saved")
    sheets = [(tmp_path / name / "flipbook.png").read_bytes() for name in ("", "whole")]
    assert sheets[0] == sheets[1]
