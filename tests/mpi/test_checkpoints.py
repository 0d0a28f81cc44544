"""Checkpoints and slow motion through flue-mpi. tests/engine has the random scenes."""

import json

from mpi_support import flue_mpi, result_on_ranks
from running import ROOT, flue

SLOW_FIRE = """
[grid]
cells = 12 14 13
[time]
speed = 0.4
[combustion]
burn_rate = 8
ignition = 50
[emitter burner]
center = 0.5 0.3 0.5
radius = 0.2
fuel = 1
temperature = 900
velocity = 0 1 2
[obstacle ball]
center = 0.5 0.6 0.6
radius = 0.1
[probe fire]
position = 0.5 0.4 0.7
measure = flame temperature w max_temperature
"""


def test_a_bake_in_slow_motion_moves_between_numbers_of_ranks(tmp_path):
    scene = tmp_path / "fire.ini"
    scene.write_text(SLOW_FIRE)

    def words(folder, frames):
        out = tmp_path / folder
        options = [f"--out={out}", f"--checkpoint={out}.flue", f"--frames={frames}"]
        return ["run", scene, "--json", "--write=none", "--threads=1", *options]

    flue(*words("short", 4))
    flue_mpi(3, *words("ranks", 4))
    assert (tmp_path / "ranks.flue").read_bytes() == (tmp_path / "short.flue").read_bytes()

    whole = flue(*words("whole", 8))
    resumed = flue_mpi(2, *words("ranks", 8), f"--resume={tmp_path}/ranks.flue")
    assert json.loads(resumed.stdout)["state_hash"] == json.loads(whole.stdout)["state_hash"]
    readings = (tmp_path / "whole/probes.csv").read_text()
    assert (tmp_path / "ranks/probes.csv").read_text() == readings


def test_a_checkpoint_of_the_first_release_resumes_on_ranks():
    frozen = ROOT / "tests/release/1.0.0"
    words = [f"--resume={frozen}/torch.checkpoint", "--threads=1"]
    assert result_on_ranks(2, frozen / "torch.ini", "", *words)["state_hash"] == "f9b291c8d2e881d7"
