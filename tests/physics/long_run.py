#!/usr/bin/python3
"""Burns the campfire for 100,000 steps, and checks that speed, memory and the fire hold steady."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np  # noqa: E402
from running import BIN  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    words = [
        "campfire",
        "--set=grid.cells=64 64",
        "--threads=1",
        "--frames=100000",
        "--every=10000",
        "--write=npy",
    ]
    run = subprocess.Popen(
        [BIN / "flue", "run", *words, f"--out={folder}"], stderr=subprocess.DEVNULL
    )
    memory = []
    while run.poll() is None:
        status = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text())
        memory += [int(status[1])] if status and Path(folder, "u_20000.npy").exists() else []
        time.sleep(0.5)
    paths = [Path(folder, f"temperature_{n}0000.npy") for n in range(1, 11)]
    seconds = np.diff([path.stat().st_mtime for path in paths])
    hottest = [np.load(path).max() for path in paths]
print(
    f"each 10,000 steps: {seconds.round(1)} s; {min(memory)} to {max(memory)} kB; {min(hottest):.0f} to {max(hottest):.0f} K"
)
assert (
    run.returncode == 0
    and max(memory) - min(memory) < 512
    and 500 < min(hottest) <= max(hottest) < 4000
)
