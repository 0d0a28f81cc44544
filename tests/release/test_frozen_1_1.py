"""What Flue 1.1 offered and wrote works in every later release. Never edit the files in v1.1.

CMake builds and runs its client. The bits of a result may change between releases, so a hash of
new steps is compared only within the release that wrote the files."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest
from running import BIN, ROOT, flue, result

FROZEN = ROOT / "tests/release/v1.1"
SCENES = FROZEN / "scenes"
BUILD = json.loads(flue("info", "--json").stdout)
IS_SAME_RELEASE = BUILD["version"] == "1.1.0"
NEED_OPENVDB = ("mesh", "sequences")
SAVED_FRAME, LAST_FRAME = 3, 6


def rows_of(name):
    lines = (FROZEN / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def skip_without(part):
    if not BUILD[part]:
        pytest.skip(f"this build has no {part}")


def current_keys():
    sections = json.loads(flue("keys", "--json").stdout)["sections"]
    return {(section["name"], key["name"]): key for section in sections for key in section["keys"]}


def keys_in(text):
    section = None
    for line in text.splitlines():
        if header := re.match(r"\[(\w+)", line):
            section = header[1]
        elif key := re.match(r"(\w+) =", line):
            yield section, key[1]


def test_every_key_keeps_its_choices_and_its_keyframes():
    current = current_keys()
    frozen = rows_of("keys.tsv")
    for _, section, name, keyframes, choices in frozen:
        key = current.get((section, name))
        assert key, f"[{section}] {name} has gone"
        assert set(choices.split()) - {"-"} <= set(key.get("choices", [])), (section, name)
        assert key["keyframes"] or keyframes == "no", (section, name)
    if IS_SAME_RELEASE:
        assert set(current) == {(section, name) for _, section, name, _, _ in frozen}


def test_the_scenes_use_every_key_that_1_1_added():
    added = {(row[1], row[2]) for row in rows_of("keys.tsv") if row[0] == "1.1"}
    used = {key for path in SCENES.glob("*.ini") for key in keys_in(path.read_text())}
    assert added
    assert not added - used


@pytest.mark.parametrize("name", sorted(path.stem for path in SCENES.glob("*.ini")))
def test_a_scene_runs(name, tmp_path):
    if name in NEED_OPENVDB:
        skip_without("openvdb")
    done = result(SCENES / f"{name}.ini", "", "--threads=1", f"--out={tmp_path}")
    assert done["frames"] == LAST_FRAME
    assert not done["warnings"]


@pytest.mark.parametrize("name, scene, keys, saved_hash, last_hash", rows_of("checkpoints.tsv"))
def test_a_checkpoint_opens_whole_and_runs_on(name, scene, keys, saved_hash, last_hash, tmp_path):
    if name in NEED_OPENVDB:
        skip_without("openvdb")
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_bytes(gzip.decompress((FROZEN / f"checkpoints/{name}.gz").read_bytes()))

    def resume_until(frame):
        words = [f"--resume={checkpoint}", f"--frames={frame}", f"--out={tmp_path}", "--threads=1"]
        source = SCENES / scene if scene.endswith(".ini") else scene
        return result(source, "" if keys == "-" else keys, *words)

    opened = resume_until(SAVED_FRAME)
    assert opened["state_hash"] == saved_hash
    assert opened["iterations"] == opened["liquid_steps"] == 0  # nothing was computed again
    finished = resume_until(LAST_FRAME)
    assert finished["time"] > opened["time"]
    assert finished["state_hash"] != saved_hash
    if IS_SAME_RELEASE:
        assert finished["state_hash"] == last_hash  # that of a run that never stopped


def test_the_recording_replays():
    text = (FROZEN / "recording.ini").read_text()
    done = result(FROZEN / "recording.ini", "", "--threads=1")
    assert done["frames"] == int(re.search(r"^frames = (\d+)", text, re.MULTILINE)[1])
    assert len(done["liquids"]) == 2  # the scene's, and the one that was poured
    if IS_SAME_RELEASE:
        assert done["state_hash"] == re.search(r"hash (\w+)", text)[1]


@pytest.mark.parametrize("group", ["queries", "runs", "files", "openvdb", "openexr", "mpi"])
def test_the_script_of_commands_runs(group, tmp_path):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    if group == "mpi":
        from mpi_support import SETTINGS  # which skips this test without MPI

        environment |= SETTINGS
    elif group in BUILD:
        skip_without(group)
    command = ["bash", FROZEN / "commands.sh", group]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_python_script_runs(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(BIN.parent / "python")}
    command = [sys.executable, "-B", FROZEN / "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
