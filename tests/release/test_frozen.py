"""What version 1 saved opens, whole, in every release. Never regenerate the files in v1."""

from running import ROOT, result

FROZEN = ROOT / "tests/release/v1"


def test_a_version_1_checkpoint_opens_whole_and_runs_on():
    words = [FROZEN / "everything.ini", "", f"--resume={FROZEN}/everything.checkpoint"]
    assert result(*words, "--frames=3")["state_hash"] == "1fb3624312dc618e"
    assert result(*words)["frames"] == 6


def test_version_1_scenes_and_recordings_run():
    for path in FROZEN.glob("*.ini"):
        assert result(path)["steps"] >= 6
