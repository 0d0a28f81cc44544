"""What flue-mpi prints and refuses, and how its ranks share a machine."""

import json
import os
import re
import signal
import subprocess

import numpy as np
import pytest
from mpi_support import PROGRAM, SETTINGS, finish, flue_mpi, mpirun, ranks_of, wait_for_a_frame
from running import flue, sets

SMOKE = "grid.cells=24,20;emitter.center=0.6,0.3;emitter.radius=0.2;emitter.density=1"


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "empty.ini").touch()
    return tmp_path / "empty.ini"


def test_ranks_print_and_probe_as_one_process_does(scene, tmp_path):
    keys = f"{SMOKE};probe.position=0.6,0.4;probe.measure=density;obstacle.center=9,9"
    words = ["run", scene, *sets(keys), "--frames=3", "--write=none", "--json", "--progress"]
    words += ["--profile", "--threads=1", f"--trace={tmp_path}/trace.json"]
    alone = flue(*words, f"--out={tmp_path}/alone")
    (tmp_path / "trace.json").unlink()
    shared = flue_mpi(3, *words, f"--out={tmp_path}/shared")

    def notes(done):
        return [line for line in done.stderr.splitlines() if line.startswith("note:")]

    def lines(done):
        return [json.loads(line) for line in done.stdout.splitlines()]

    assert notes(shared) == notes(alone) != []
    assert shared.stderr.count("3 ranks of 1 thread)") == shared.stderr.count("ms/step") == 1
    assert [line.get("event") for line in lines(shared)] == [e.get("event") for e in lines(alone)]
    assert (tmp_path / "shared/probes.csv").read_text() == (
        tmp_path / "alone/probes.csv"
    ).read_text()
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]

    result = lines(shared)[-2]
    assert result["state_hash"] == lines(alone)[-2]["state_hash"]
    assert result["ranks"] == len(result["per_rank"]) == 3
    assert all(value > 0 for rank in result["per_rank"] for value in rank.values())
    assert result["per_rank"][1]["bytes"] > result["per_rank"][2]["bytes"]  # it has two neighbours


@pytest.mark.parametrize(
    "text, feature",
    [
        ("follow = yes", "a following grid"),
        ("[waves]", "waves"),
        ("[liquid]\ntime = 5", "liquids"),
        ("[drain]", "liquids"),
        ("[stroke]\nbrush = pour", "liquids"),
        ("[particles]", "bodies"),
        ("[balls]", "bodies"),
    ],
)
def test_what_ranks_lack_is_refused_by_name_and_place(text, feature, scene, tmp_path):
    scene.write_text(f"[grid]\ncells = 16, 16\n{text}\n")
    command = [PROGRAM, "run", scene, f"--out={tmp_path}/out"]  # one rank needs no mpirun
    done = subprocess.run(
        command, env=os.environ | SETTINGS, capture_output=True, text=True, timeout=60
    )
    message = done.stderr
    assert done.returncode == 2
    assert re.fullmatch(rf"flue-mpi: {scene}:3: .*{feature}.* cannot run on ranks.*\n", message)
    assert not (tmp_path / "out").exists()


def test_too_many_ranks_get_one_message(scene):
    message = flue_mpi(5, "run", scene, "--set=grid.cells=8,4", "--write=none", status=2).stderr
    assert message.count("\n") == 1
    assert "at most 4 ranks, not 5" in message


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("lost", "start.npy: No such file"),
        ("changed", "start.npy differs from the first rank's"),
        ("option", "the options are not those of the first rank"),
    ],
)
def test_a_rank_with_other_input_ends_the_run_before_it_starts(fault, cause, tmp_path):
    command = []
    for rank in (0, 1):
        folder = tmp_path / str(rank)
        folder.mkdir()
        (folder / "a.ini").write_text("[grid]\ncells = 8, 8\n[initial]\ndensity = start.npy\n")
        if (fault, rank) != ("lost", 1):
            np.save(folder / "start.npy", np.full((8, 8), rank * (fault == "changed"), "float32"))
        frames = 2 + rank * (fault == "option")
        command += [":", "-n", 1, "--wdir", folder, PROGRAM, "run", "a.ini", f"--frames={frames}"]
    with mpirun(*command[1:]) as launcher:
        message = finish(launcher, status=2).stderr
    assert re.fullmatch(rf"flue-mpi: rank 1 on \S+: .*{cause}.*\n", message)
    assert not (tmp_path / "0/out").exists()


def test_unbound_ranks_divide_the_cores_and_pin_to_their_own(scene):
    machine = json.loads(flue("info", "--json").stdout)
    if machine["cores"] < 2:
        pytest.skip("there is one core")
    words = ["run", scene, *sets(SMOKE), "--write=none", "--frames=1000000", "--pin=compact"]
    with mpirun("-n", 2, PROGRAM, *words, "--progress", "--json") as launcher:
        wait_for_a_frame(launcher)
        first, second = (os.sched_getaffinity(pid) for pid in ranks_of(launcher).values())
        os.kill(ranks_of(launcher)[0], signal.SIGINT)
        result = json.loads(finish(launcher, status=1).stdout.splitlines()[-2])
    assert not first & second
    assert 2 <= sum(rank["threads"] for rank in result["per_rank"]) <= machine["cores"]
