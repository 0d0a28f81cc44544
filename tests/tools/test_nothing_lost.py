"""Checkpoints, signals, full disks, and the files that a run finds in its way."""

import json
import resource
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image
from running import BIN, ROOT, flue, result, sets, wait_for
from small_scenes import FIRE, PLUME, needs_exr, needs_vdb

EVERYTHING = ROOT / "tests/release/v1/everything.ini"


def names_in(folder, pattern="*"):
    return sorted(path.name for path in folder.glob(pattern))


def assert_resumed(resumed, whole):
    assert resumed["state_hash"] == whole["state_hash"]
    assert resumed["steps"] == whole["steps"]
    # A run that started again from the first frame would end with the same hash.
    assert 0 < resumed["iterations"] < whole["iterations"]


@pytest.fixture
def checkpoint(tmp_path):
    """EVERYTHING, saved halfway through."""
    result(EVERYTHING, "", "--frames=3", f"--checkpoint={tmp_path}/saved", "--threads=1")
    return tmp_path / "saved"


def test_resuming_gives_the_same_bits_with_another_look_and_thread_count(checkpoint):
    resumed = result(EVERYTHING, "render.glow=1", f"--resume={checkpoint}", "--threads=3")
    assert_resumed(resumed, result(EVERYTHING))


def test_resuming_with_other_physics_is_refused(checkpoint):
    done = flue("run", EVERYTHING, "--set=fluid.cooling=2", f"--resume={checkpoint}", status=2)
    assert "cooling = 2" in done.stderr


def test_a_bad_checkpoint_is_refused_with_its_cause(checkpoint):
    good = checkpoint.read_bytes()
    bad_by_cause = {
        "truncated": good[:-9],
        "damaged": good[:-9] + b"?" + good[-8:],
        "newer": good[:8] + bytes([good[8] + 1]) + good[9:],  # the format's version
    }
    for cause, data in bad_by_cause.items():
        checkpoint.write_bytes(data)
        assert cause in flue("run", EVERYTHING, f"--resume={checkpoint}", status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_says_how_to_resume(number, tmp_path):
    saved = tmp_path / "saved"
    command = [BIN / "flue", "run", *PLUME, "--frames=9999999", "--write=npy", "--json"]
    command += [f"--out={tmp_path}", f"--checkpoint={saved}"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            wait_for((tmp_path / "u_0002.npy").exists, interval=0.005)
            run.send_signal(number)
            output, messages = run.communicate(timeout=60)
        finally:
            run.kill()
    assert run.returncode == 1
    assert "--resume" in messages
    frames = json.loads(output)["frames"]
    assert len(names_in(tmp_path, "u_*")) == frames

    scene, *words = *PLUME, f"--frames={frames + 2}"
    assert_resumed(result(scene, "", *words, f"--resume={saved}"), result(scene, "", *words))


@pytest.mark.parametrize(
    "kind",
    [
        *("none", "png", "npy", "vti"),
        pytest.param("vdb", marks=needs_vdb),
        pytest.param("exr", marks=needs_exr),
    ],
)
def test_a_full_disk_leaves_the_earlier_file_whole(kind, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    (tmp_path / "saved").write_text("earlier")
    words = ["--frames=3", f"--write={kind}", f"--out={tmp_path}", f"--checkpoint={tmp_path}/saved"]
    done = flue("run", *FIRE, *words, status=1, preexec_fn=limit_file_size)
    assert "File too large" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_an_earlier_bake_is_set_aside_and_other_files_stay(tmp_path):
    (tmp_path / "frame_notes.png").write_text("mine")
    flue("run", *FIRE, "--frames=3", f"--out={tmp_path}")
    assert "earlier bake" in flue("run", *FIRE, "--frames=1", f"--out={tmp_path}").stderr
    assert len(names_in(tmp_path / "earlier-1")) == 3
    assert names_in(tmp_path, "*.png") == ["frame_0001.png", "frame_notes.png"]


def test_a_bad_folder_is_found_before_the_first_frame(tmp_path):
    (tmp_path / "file").touch()
    words = ["--frames=99999999", "--every=99999999", f"--out={tmp_path}/file/a"]
    assert "cannot" in flue("run", *FIRE, *words, status=1).stderr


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


def test_only_a_bake_that_writes_clears_the_folder_and_its_unfinished_files(tmp_path):
    # A .part file is named after the process that writes it, and no process has this id.
    names = ["frame_0001.png", "frame_0002.png.4194999.part", "notes.4194999.part"]
    for name in names:
        (tmp_path / name).touch()
    words = ["run", *PLUME, "--frames=3", "--overwrite", f"--out={tmp_path}"]
    flue(*words, "--every=4")
    assert names_in(tmp_path) == names
    flue(*words, "--every=3", "--write=vti", "--write=png")
    written = ["fields.pvd", "fields_0003.vti", "frame_0003.png"]
    assert names_in(tmp_path) == [*written, "notes.4194999.part"]


def test_a_run_deletes_what_a_killed_one_had_written_of_its_checkpoint(tmp_path):
    others = ["saved.1.part", "saved.old.4194999.part"]  # process 1 is always running
    for name in [*others, "saved.4194999.part"]:
        (tmp_path / name).touch()
    flue("run", *PLUME, "--frames=1", "--write=none", f"--checkpoint={tmp_path / 'saved'}")
    assert names_in(tmp_path) == ["saved", *others]


@needs_vdb
def test_a_vdb_sequence_resumes_only_at_its_own_rate(tmp_path):
    words = ["run", *FIRE, "--write=vdb", f"--out={tmp_path}"]
    flue(*words, "--frames=2", "--every=2", f"--checkpoint={tmp_path}/saved")
    assert "--every 2" in flue(*words, f"--resume={tmp_path}/saved", status=2).stderr


def test_an_interrupted_flipbook_resumes_to_the_same_sheet(tmp_path):
    keys = sets("flipbook.tile_width=8;flipbook.tile_height=8;flipbook.rows=32")
    words = ["run", *PLUME, *keys, "--frames=260", "--write=flipbook"]
    flue(*words, f"--out={tmp_path}/whole")
    whole = tmp_path / "whole/flipbook.png"
    assert np.asarray(Image.open(whole)).any()

    words += [f"--out={tmp_path}", f"--checkpoint={tmp_path}/saved"]
    # A folder in a late frame's place stops the run with the sheet half drawn.
    (tmp_path / "u_0100.npy").mkdir()
    assert "u_0100.npy" in flue(*words, "--write=npy", "--checkpoint-every=0", status=1).stderr
    assert not (tmp_path / "flipbook.png").exists()
    flue(*words, f"--resume={tmp_path}/saved")
    assert (tmp_path / "flipbook.png").read_bytes() == whole.read_bytes()


def test_a_long_list_of_formats_is_read_to_its_end(tmp_path):
    words = ["run", *PLUME, "--frames=1", f"--out={tmp_path}"]
    flue(*words, "--write=" + "vti," * 50 + "npy")
    assert (tmp_path / "u_0001.npy").exists()
    assert "'jpeg'" in flue(*words, "--write=" + "vti," * 50 + "jpeg", status=2).stderr


def test_a_run_that_ends_before_its_first_written_frame_says_so(tmp_path):
    done = flue("run", *PLUME, "--frames=3", "--every=4", f"--out={tmp_path}")
    assert "--every 4 writes none of frames 1 to 3" in done.stderr
