"""Runs the programs as a user does."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("FLUE_BUILD", ROOT / "build")).resolve() / "bin"


def flue(*words, status=0, **options):
    command = [BIN / "flue", *map(str, words)]
    done = subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=900, **options
    )
    assert done.returncode == status, done.stderr
    return done


def sets(keys):
    """SECTION.KEY=VALUE, with semicolons between, as options."""
    return [f"--set={key.strip()}" for key in keys.split(";") if key.strip()]


def result(scene, keys="", *words):
    return json.loads(flue("run", scene, "--json", "--write=none", *sets(keys), *words).stdout)


def simulate(keys, frames, every=None, scene=None, **initial):
    """The results, and each field as an array of the frames written."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "empty.ini").touch()
        for field, values in initial.items():
            np.save(folder / f"{field}.npy", values)
            keys += f";initial.{field}={folder}/{field}.npy"
        words = [
            "--write=npy",
            f"--frames={frames}",
            f"--every={every or frames}",
            f"--out={folder}/out",
            "--threads=1",
        ]
        run = result(scene or folder / "empty.ini", keys, *words)
        for field in ("u", "v", "w", "density", "temperature", "fuel"):
            paths = sorted(folder.glob(f"out/{field}_*"), key=lambda path: (len(path.name), path))
            if paths:
                run[field] = np.array([np.load(path) for path in paths], dtype=float)
    return run


def centers(*cells):
    """x, y and perhaps z at the centres of a grid one metre high."""
    axes = [(np.arange(n) + 0.5) / cells[1] for n in reversed(cells)]
    return np.meshgrid(*axes, indexing="ij")[::-1]


def from_stream(function, n):
    """Face velocities with no divergence, from a stream function on the unit square."""
    stream = function(*np.meshgrid(np.arange(n + 1) / n, np.arange(n + 1) / n))
    return {"u": n * np.diff(stream, axis=0), "v": -n * np.diff(stream, axis=1)}


def vortices(n):
    """Taylor and Green's, on the unit square."""
    return from_stream(lambda x, y: np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y) / (2 * np.pi), n)
