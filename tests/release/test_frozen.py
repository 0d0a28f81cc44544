"""What version 1 saved opens, whole, in every release. Never regenerate the files in v1."""

from running import ROOT, result

FROZEN = ROOT / "tests/release/v1"


def test_a_version_1_checkpoint_opens_whole_and_runs_on():
    scene, resume = FROZEN / "everything.ini", f"--resume={FROZEN}/everything.checkpoint"
    opened = result(scene, "", resume, "--frames=3")
    assert opened["state_hash"] == "1fb3624312dc618e"
    assert opened["iterations"] == 0  # the state was loaded, and not computed again
    assert result(scene, "", resume)["frames"] == 6


def test_version_1_scenes_and_recordings_run():
    paths = list(FROZEN.glob("*.ini"))
    assert paths
    for path in paths:
        assert result(path)["steps"] >= 6
