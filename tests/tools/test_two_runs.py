"""Two runs that want the same folder or the same checkpoint."""

import signal
import subprocess
from pathlib import Path

import pytest
from running import BIN, flue, wait_for
from small_scenes import PLUME

SHORT_RUN = ["run", *PLUME, "--frames=1", "--write=npy", "--overwrite"]


def has_stopped(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/stat")
    return all(thread.read_text().rpartition(")")[2].split()[0] == "T" for thread in threads)


@pytest.fixture
def first_run(tmp_path):
    """A run that is held still while it bakes into out/ and saves to out/saved."""
    command = [BIN / "flue", "run", *PLUME, "--frames=9999999", "--write=npy", "--threads=1"]
    command += ["--checkpoint=out/saved", "--checkpoint-every=0"]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        try:
            wait_for((tmp_path / "out/u_0002.npy").exists, interval=0.005)
            run.send_signal(signal.SIGSTOP)
            wait_for(lambda: has_stopped(run.pid), interval=0.005)
            yield run
        finally:
            run.kill()


def contents(folder):
    """Every file and folder, with what would show that it was touched."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_a_second_run_is_refused_and_touches_nothing(first_run, tmp_path):
    (tmp_path / "link").symlink_to("out")
    before = contents(tmp_path)
    for words, cause in (
        (["--out=out"], "baking into out"),
        (["--out=link/."], "baking into link"),
        (["--out=out", "--resume=out/saved", "--frames=9999"], "baking into out"),
        (["--out=other", "--checkpoint=link/saved"], "saving to link/saved"),
    ):
        assert cause in flue(*SHORT_RUN, *words, status=1, cwd=tmp_path).stderr
        assert contents(tmp_path) == before


def test_runs_that_share_no_file_go_side_by_side(first_run, tmp_path):
    flue(*SHORT_RUN, "--out=out/inner", cwd=tmp_path)
    flue(*SHORT_RUN, "--write=none", "--checkpoint=out/another", cwd=tmp_path)
    assert (tmp_path / "out/inner/u_0001.npy").exists()
    assert (tmp_path / "out/another").exists()


def test_a_killed_run_blocks_nothing_and_a_finished_one_leaves_no_lock(first_run, tmp_path):
    first_run.kill()
    first_run.wait()
    assert list(tmp_path.glob("out/.*"))
    assert "lock" not in flue(*SHORT_RUN, "--checkpoint=out/saved", cwd=tmp_path).stderr
    assert not list(tmp_path.glob("out/.*"))


def test_a_folder_that_cannot_be_locked_is_baked_with_a_note(tmp_path):
    (tmp_path / "out/.flue-bake-lock").mkdir(parents=True)
    assert "cannot lock out" in flue(*SHORT_RUN, cwd=tmp_path).stderr
    assert (tmp_path / "out/u_0001.npy").exists()
