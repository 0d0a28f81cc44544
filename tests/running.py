"""Runs the programs as a user does, and builds the fields that several tests start from."""

import csv
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("FLUE_BUILD", ROOT / "build")).resolve() / "bin"


def flue(*words, status=0, timeout=900, **options):
    """Runs `flue`, and checks its exit status. The options go to subprocess.run."""
    command = [BIN / "flue", *map(str, words)]
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=timeout, **options
    )
    assert done.returncode == status, done.stderr
    return done


def sets(keys):
    """Turns SECTION.KEY=VALUE pairs, with semicolons between them, into --set options."""
    return [f"--set={key.strip()}" for key in keys.split(";") if key.strip()]


def section(name, keys):
    """Puts KEY=VALUE pairs, with semicolons between them, in a section. The result can be added to
    other keys."""
    return "".join(f";{name}.{key}" for key in keys.split(";") if key)


def result(scene, keys="", *words):
    """Runs a scene with these keys set, and returns what --json prints."""
    return json.loads(flue("run", scene, "--json", "--write=none", *sets(keys), *words).stdout)


def read_table(path):
    """The columns of a CSV file by their headings, as Python's own reader finds them."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    assert len(set(header)) == len(header)
    return dict(zip(header, np.array(rows, dtype=float).T, strict=True))


def read_probes(folder):
    """The columns that a run's probes wrote, by their headings without the units."""
    table = read_table(folder / "probes.csv")
    return {heading.partition(" (")[0]: values for heading, values in table.items()}


def simulate(keys, frames, every=None, scene=None, only=None, **initial):
    """Runs a scene, or an empty one, from the `initial` fields.

    Returns what --json prints, and with it each field as an array indexed [snapshot, z, y, x],
    with no z in 2D. There is a snapshot after `every` so many frames, or only after the last. If
    the scene has probes, their columns are under "probes". `only` lists the fields to read."""
    every = every or frames
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "empty.ini").touch()
        for field, values in initial.items():
            np.save(folder / f"{field}.npy", values)
            keys += f";initial.{field}={folder}/{field}.npy"
        words = ["--write=npy", f"--frames={frames}", f"--every={every}", f"--out={folder}/out"]
        run = result(scene or folder / "empty.ini", keys, *words, "--threads=1")
        # A simulation writes only the fields that it has, but those in every snapshot.
        for field in only or {path.name.partition("_")[0] for path in folder.glob("out/*.npy")}:
            paths = [folder / f"out/{field}_{n:04d}.npy" for n in range(every, frames + 1, every)]
            run[field] = np.array([np.load(path) for path in paths], dtype=float)
        if (folder / "out/probes.csv").exists():
            run["probes"] = read_probes(folder / "out")
    return run


def virtual_display():
    """For a fixture: starts Xvfb, yields its DISPLAY, and stops it."""
    command = "Xvfb -displayfd 1 -screen 0 1280x900x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        number = server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
        server.terminate()


def wait_for(condition, interval=0.05):
    """Polls until the condition holds, and fails after 20 seconds."""
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(interval)


def cpu_ticks(pid):
    """The CPU time that a process has used, in clock ticks."""
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = after_name[11:13]  # fields 14 and 15 in proc(5)
    return int(user) + int(system)


def peak_of_run(*words):
    """Follows the kernel's high-water mark until the run ends. The one that wait4 returns would
    include the memory of this interpreter."""
    command = [BIN / "flue", "run", *words]
    peak = 0
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
            peak = 1024 * int(found[1]) if found else peak
            time.sleep(0.0005)
    assert process.returncode == 0
    return peak


def centers(*cells):
    """The x, y and in 3D z of the cell centres of a grid that is one metre high."""
    axes = [(np.arange(n) + 0.5) / cells[1] for n in reversed(cells)]
    return np.meshgrid(*axes, indexing="ij")[::-1]


def from_stream_function(function, n):
    """Divergence-free face velocities on the unit square, with n cells a side."""
    corners = np.arange(n + 1) / n
    stream = function(*np.meshgrid(corners, corners))
    return {"u": n * np.diff(stream, axis=0), "v": -n * np.diff(stream, axis=1)}


def taylor_green_velocity(n):
    """The Taylor-Green vortices on the unit square, with a top speed of 1 m/s."""
    return from_stream_function(
        lambda x, y: np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y) / (2 * np.pi), n
    )
