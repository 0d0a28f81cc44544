"""Runs scenes in this process, through the Python package of the build."""

import dataclasses
import sys
import warnings
from collections import defaultdict

import numpy as np
from running import BIN

PACKAGES = BIN.parent / "python"
sys.path.insert(0, str(PACKAGES))
import flue  # noqa: E402

PEAKS = ("divergence", "cfl", "compression")  # the other figures of Stats add up
INITIAL_ORDER = ("bed", "height", "u", "v", "w", "density", "temperature", "fuel")


def as_dict(keys):
    """Turns SECTION.KEY=VALUE pairs, with semicolons between them, into overrides."""
    pairs = (key.partition("=") for key in keys.split(";") if key.strip())
    return [{name.strip(): value.strip()} for name, _, value in pairs]


def load(scene, keys="", *overrides):
    """Starts a scene on one thread, and drops its notes."""
    with warnings.catch_warnings(action="ignore", category=flue.Note):
        return flue.load(scene, *as_dict(keys), *overrides, threads=1)


def simulate(keys, frames, every=None, scene=None, only=None, **initial):
    """Runs a scene, or an empty one, from the `initial` fields.

    Returns the run's Stats as a dict, and with it each field as an array indexed [snapshot, z, y,
    x], with no z in 2D. There is a snapshot after `every` so many frames, or only after the last.
    If the scene has probes, their columns are under "probes". `only` lists the fields to read.
    Python catches warnings for a whole process, so "warnings" is sound on one thread only."""
    run, fields, probes = defaultdict(int), defaultdict(list), defaultdict(list)
    with load(scene or flue.Scene(), keys) as sim, warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", flue.Note)
        for name in sorted(initial, key=INITIAL_ORDER.index):
            sim.set_field(name, np.atleast_2d(initial[name]))
        has_probes = bool(sim.probes())
        stride = 1 if has_probes else every or frames
        for frame in range(stride, frames + stride, stride):
            for name, value in dataclasses.asdict(
                sim.step(min(stride, frames - sim.frame))
            ).items():
                run[name] = max(run[name], value) if name in PEAKS else run[name] + value
            if frame <= frames and frame % (every or frames) == 0:
                for name in only or sim.field_names():
                    fields[name].append(sim.field(name))
            if has_probes:
                for name, value in {"time": sim.time, **sim.probes()}.items():
                    probes[name].append(value)
        run.update(state_hash=sim.state_hash(), particles=len(sim.points()["position"]))
    run["warnings"] = [str(note.message) for note in notes]
    if probes:
        run["probes"] = {name: np.array(values) for name, values in probes.items()}
    return {**run, **{name: np.array(values, dtype=float) for name, values in fields.items()}}
