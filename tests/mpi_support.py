"""Runs flue-mpi on ranks of this machine. A test file that imports this is skipped without MPI."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from running import BIN, sets

PROGRAM = BIN / "flue-mpi"
if not PROGRAM.exists() or not shutil.which("mpirun"):
    pytest.skip("flue-mpi was not built, or there is no mpirun", allow_module_level=True)

# Most of Open MPI's start goes in looking for networks and devices, which these runs do not need.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers may forbid the others
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_plm": "isolated",
    "HWLOC_COMPONENTS": "-pci,-opencl,-gl,-linuxio",
}


def ranks_of(launcher):
    """The process ids of the ranks that are running, by rank."""
    found = {}
    for pid in Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split():
        for variable in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            if variable.startswith(b"OMPI_COMM_WORLD_RANK="):
                found[int(variable.partition(b"=")[2])] = int(pid)
    return found


@contextlib.contextmanager
def mpirun(*words, env=None, **options):
    """Starts mpirun with these arguments, and leaves no process of it behind. `env` adds to the
    environment, and the other options go to subprocess.Popen."""
    with subprocess.Popen(
        ["mpirun", "--oversubscribe", "--bind-to", "none", *map(str, words)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        env=os.environ | SETTINGS | (env or {}),
        **options,
    ) as launcher:
        try:
            yield launcher
        finally:
            if launcher.poll() is None:
                with contextlib.suppress(OSError):
                    for pid in ranks_of(launcher).values():
                        os.kill(pid, signal.SIGKILL)
                launcher.kill()


def wait_for_a_frame(launcher):
    """Waits until --progress shows one. It reads no further, or finish would miss the rest."""
    text = b""
    while not text.endswith(b'"event": "frame"'):
        byte = os.read(launcher.stdout.fileno(), 1)
        assert byte, launcher.stderr.read()
        text += byte


def finish(launcher, status=0, timeout=120):
    """Waits for mpirun, checks its exit status, and returns what subprocess.run would."""
    stdout, stderr = launcher.communicate(timeout=timeout)
    assert launcher.returncode == status, stderr
    return subprocess.CompletedProcess(launcher.args, status, stdout, stderr)


def flue_mpi(ranks, *words, status=0, timeout=120, **options):
    """As running.flue, on so many ranks."""
    with mpirun("-n", ranks, PROGRAM, *words, **options) as launcher:
        return finish(launcher, status, timeout)


def result_on_ranks(ranks, scene, keys="", *words):
    """As running.result, on so many ranks."""
    done = flue_mpi(ranks, "run", scene, "--json", "--write=none", *sets(keys), *words)
    return json.loads(done.stdout)
