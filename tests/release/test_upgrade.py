"""What Flue 1.0.0 wrote keeps its meaning, although the default advection and some built-in scenes
have changed. Its programs made the files in 1.0.0, and the hashes. Never regenerate them."""

import json
import re

import pytest
from running import ROOT, flue, result, sets

FROZEN = ROOT / "tests/release/1.0.0"
TORCH = FROZEN / "torch.ini"
RESUME_TORCH = f"--resume={FROZEN}/torch.checkpoint"  # at frame 4 of 12
TORCH_HASH = "f9b291c8d2e881d7"

# Each row is a name, the state hash after two frames, and the cells that were set.
BUILTIN = [
    line.split(maxsplit=2) for line in (FROZEN / "builtin/hashes.txt").read_text().splitlines()
]


def run(scene, keys, *words, status=0, **options):
    words = ["--json", "--write=none", *sets(keys), *words]
    return flue("run", scene, *words, status=status, **options)


def hash_of(done):
    return json.loads(done.stdout)["state_hash"]


def notes_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("note: ")]


def test_a_recording_replays_to_its_own_hash():
    recording = FROZEN / "recording.ini"
    assert result(recording)["state_hash"] == re.search(r"hash (\w+)", recording.read_text())[1]


def test_a_scene_that_names_no_scheme_moves_on_unless_it_is_told_not_to():
    assert result(TORCH)["state_hash"] != TORCH_HASH
    assert result(TORCH, "scene.version=1")["state_hash"] == TORCH_HASH
    assert result(TORCH, "solver.advection=maccormack")["state_hash"] == TORCH_HASH


@pytest.mark.parametrize("name, final", [("torch", TORCH_HASH), ("changing", "7ded0b8af1c37daf")])
def test_a_checkpoint_keeps_its_scheme_when_it_is_saved_and_resumed_again(name, final, tmp_path):
    scene, again = FROZEN / f"{name}.ini", tmp_path / "again"
    words = [f"--resume={FROZEN}/{name}.checkpoint", "--frames=6", f"--checkpoint={again}"]
    first = run(scene, "", *words)
    second = run(scene, "", f"--resume={again}")
    assert hash_of(second) == final
    for done in (first, second):
        (note,) = notes_of(done)
        assert "advection = maccormack" in note


def test_naming_the_saved_scheme_needs_no_note():
    done = run(TORCH, "solver.advection=maccormack", RESUME_TORCH)
    assert hash_of(done) == TORCH_HASH
    assert not notes_of(done)


def test_a_scene_that_can_be_read_only_once_resumes():
    assert hash_of(run("/dev/stdin", "", RESUME_TORCH, input=TORCH.read_text())) == TORCH_HASH


@pytest.mark.parametrize(
    "keys, saved, given",
    [
        ("solver.advection=split", "advection = maccormack", "advection = split"),
        ("scene.version=2", "advection = maccormack", "advection = split"),
        ("solver.advection=semi-lagrangian", "advection = maccormack", "advection = semi-lagr"),
        ("emitter.torch.radius=0.2", "radius = 0.12", "radius = 0.2"),
    ],
)
def test_another_scene_or_scheme_is_refused_for_what_differs(keys, saved, given):
    message = run(TORCH, keys, RESUME_TORCH, status=2).stderr
    assert f"it has '{saved}' where this one has '{given}" in message


@pytest.mark.parametrize("name, saved_hash, cells", BUILTIN)
def test_a_checkpoint_resumes_under_the_name_of_a_built_in_scene(name, saved_hash, cells, tmp_path):
    keys, resume = f"grid.cells={cells}", f"--resume={FROZEN}/builtin/{name}.checkpoint"
    assert result(name, keys, resume, "--frames=2")["state_hash"] == saved_hash
    result(name, keys, resume, "--frames=3", f"--checkpoint={tmp_path}/again")
    in_two_parts = result(name, keys, f"--resume={tmp_path}/again", "--frames=5")
    assert in_two_parts["state_hash"] == result(name, keys, resume, "--frames=5")["state_hash"]


def test_a_changed_built_in_scene_says_so_and_still_needs_the_same_options(tmp_path):
    words = [f"--resume={FROZEN}/builtin/campfire.checkpoint", "--frames=3"]
    (note,) = notes_of(run("campfire", "grid.cells=8 8", *words))
    assert "built-in scene has changed" in note
    assert "advection = maccormack" in note
    assert "cells = 9 8" in run("campfire", "grid.cells=9 8", *words, status=2).stderr
    run("campfire", "grid.cells=8 8;solver.advection=split", *words, status=2)
    run("candle", "grid.cells=8 8", *words, status=2)

    # A file hides the built-in scene of its name, released texts and all.
    (tmp_path / "campfire").write_text(TORCH.read_text())
    run("campfire", "grid.cells=8 8", *words, status=2, cwd=tmp_path)
