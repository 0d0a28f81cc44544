"""Failures and signals end all ranks, and lose nothing."""

import os
import re
import signal
import time
from pathlib import Path

import pytest
from mpi_support import PROGRAM, finish, flue_mpi, mpirun, ranks_of, wait_for_a_frame
from running import flue, result, wait_for

SCENE = """[grid]
cells = 32, 30
[emitter]
center = 0.5, 0.3
radius = 0.2
density = 1
temperature = 300
[fluid]
heat_buoyancy = 0
"""
FOR_EVER = ["--frames=1000000", "--write=none", "--progress", "--threads=1"]


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.ini").write_text(SCENE)
    return "a.ini"


def is_suspended(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


def assert_resumes(scene, frames):
    """The checkpoint must lead to the state of a run that never stopped."""
    words = [f"--frames={frames}", "--threads=1"]
    resumed = result(scene, "", "--resume=saved", *words)
    assert resumed["state_hash"] == result(scene, "", *words)["state_hash"]


def stopped_frame(done):
    (frame,) = re.findall(r"stopped after frame (\d+); to go on from frame \1,", done.stderr)
    return int(frame)


def test_a_rank_that_runs_out_of_memory_in_the_run_leaves_the_files_as_one_process_would(scene):
    Path(scene).write_text(SCENE + "[time]\nfps = 10\n[stroke]\ntime = 0.3\nfuel = 1\n")
    words = [PROGRAM, "run", scene, "--set=grid.cells=256,192", "--frames=6", "--threads=1"]
    with mpirun("-n", 1, *words, ":", "-n", 1, *words, "--max-memory=2M") as launcher:
        message = finish(launcher, status=2).stderr
    assert re.fullmatch(r"flue-mpi: rank 1 on \S+: a.ini:\d+: .*too large for memory.*\n", message)
    assert sorted(os.listdir("out")) == [f"frame_000{n}.png" for n in (1, 2, 3)]


def test_a_failure_of_the_writer_ends_the_other_ranks(scene):
    Path("out/frame_0002.png").mkdir(parents=True)
    message = flue_mpi(3, "run", scene, "--frames=1000000", "--threads=1", status=1).stderr
    assert message == "flue-mpi: cannot write out/frame_0002.png: it is a folder or a device\n"
    assert sorted(os.listdir("out")) == ["frame_0001.png", "frame_0002.png"]


@pytest.mark.parametrize("number, ranks", [(signal.SIGTERM, [2]), (signal.SIGUSR1, [0, 1, 2])])
def test_a_signal_to_any_ranks_leaves_a_checkpoint(number, ranks, scene):
    with mpirun("-n", 3, PROGRAM, "run", scene, *FOR_EVER, "--checkpoint=saved") as launcher:
        wait_for_a_frame(launcher)
        pids = ranks_of(launcher)
        for rank in ranks:
            os.kill(pids[rank], number)
        assert_resumes(scene, stopped_frame(finish(launcher, status=1)) + 2)


def test_sigterm_to_mpirun_leaves_a_checkpoint_however_long_that_takes(scene):
    """A frame that is written to a pipe, which nothing reads at first, stands for a slow step."""
    words = ["--frames=1000000", "--progress", "--threads=1", "--checkpoint=saved"]
    with mpirun("-n", 2, PROGRAM, "run", scene, *words) as launcher:
        wait_for_a_frame(launcher)
        first = ranks_of(launcher)[0]
        os.kill(first, signal.SIGSTOP)
        wait_for(lambda: is_suspended(first), 0.005)
        written = len(list(Path("out").glob("frame_*")))
        pipe = Path(f"out/frame_{written + 3:04d}.png.{first}.part")
        os.mkfifo(pipe)
        os.kill(first, signal.SIGCONT)
        wait_for(Path(f"out/frame_{written + 2:04d}.png").exists)
        launcher.terminate()
        time.sleep(2.5)  # mpirun would send SIGKILL after two
        assert is_suspended(launcher.pid)
        pipe.read_bytes()
        assert_resumes(scene, stopped_frame(finish(launcher, status=1)) + 2)


def test_ranks_save_and_end_when_a_second_sigterm_has_made_mpirun_exit(scene):
    words = [*FOR_EVER, "--checkpoint=saved"]
    with mpirun("-n", 2, PROGRAM, "run", scene, *words) as launcher:
        wait_for_a_frame(launcher)
        pids = ranks_of(launcher).values()
        for _ in range(2):
            launcher.terminate()
            time.sleep(0.1)  # or the two would arrive as one
        assert "stopped" not in finish(launcher, status=1).stderr
    wait_for(lambda: not any(Path(f"/proc/{pid}/exe").exists() for pid in pids))
    assert sorted(os.listdir()) == ["a.ini", "saved"]
    message = flue("run", scene, "--resume=saved", "--frames=0", status=2).stderr
    assert re.search(r"the checkpoint is [1-9]\d* frames in", message)


def test_progress_that_mpirun_has_ceased_to_read_does_not_block_the_checkpoint(scene):
    words = ["run", scene, *FOR_EVER, "--checkpoint=saved", "--set=grid.cells=8,8"]
    with mpirun("-n", 1, PROGRAM, *words) as launcher:
        wait_for_a_frame(launcher)
        launcher.terminate()
        assert stopped_frame(finish(launcher, status=1)) > 0
    assert Path("saved").exists()


@pytest.mark.parametrize("rank", [0, 1])
def test_the_last_checkpoint_resumes_after_a_rank_is_killed(rank, scene):
    words = [*FOR_EVER, "--checkpoint=saved", "--checkpoint-every=0"]
    with mpirun("-n", 2, PROGRAM, "run", scene, *words) as launcher:
        wait_for_a_frame(launcher)
        pids = ranks_of(launcher)
        os.kill(pids[rank], signal.SIGKILL)
        events = finish(launcher, status=128 + signal.SIGKILL, timeout=20).stdout
    assert_resumes(scene, events.count("\n") + 4)
