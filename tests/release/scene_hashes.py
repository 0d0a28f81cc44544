#!/usr/bin/python3
"""Runs every built-in scene to its last frame, and compares its state hash with the recorded one.

A change that should leave results alone must pass this. After one that is meant to change them,
record the new hashes with --renew.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from running import flue, result  # noqa: E402

RECORD = Path(__file__).with_suffix(".txt")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--renew", action="store_true", help=f"write {RECORD.name} instead")
renew = parser.parse_args().renew

names = [scene["name"] for scene in json.loads(flue("scenes", "--json").stdout)]
# Side by side, on a thread each, they spend no time in waiting for each other.
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    hashes = pool.map(lambda name: result(name, "", "--threads=1")["state_hash"], names)
    found = dict(zip(names, hashes, strict=True))
if renew:
    RECORD.write_text("".join(f"{name} {state_hash}\n" for name, state_hash in found.items()))
recorded = dict(line.split() for line in RECORD.read_text().splitlines())
differences = [
    f"{name}: recorded {recorded.get(name)}, found {found.get(name)}"
    for name in sorted(recorded.keys() | found.keys())
    if recorded.get(name) != found.get(name)
]
sys.exit("\n".join(differences) or None)
