#!/usr/bin/python3
"""Burns the campfire for 100,000 steps, and checks that speed, memory and the fire hold steady.

On a shared machine the CPU time of the same work varies by tens of percent from minute to minute.
So when the fire enters its last 10,000 steps, a fresh one starts its first 10,000 on the same
processor. The two take turns and meet the same noise, and their CPU times are compared.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np  # noqa: E402
from running import BIN, cpu_ticks  # noqa: E402

FRAMES = 100_000
INTERVAL = 10_000  # frames between snapshots
POLL_SECONDS = 0.02  # the CPU times are good to about this

# The limits are chosen by judgement.
MAX_SLOWDOWN = 1.1  # a steady run measures within about 0.01 of 1
MAX_MEMORY_GROWTH = 512  # kB
HOTTEST_RANGE = (500, 4000)  # K: the fire has neither gone out nor blown up


class Campfire:
    """A run in the background."""

    def __init__(self, frames, folder):
        self.folder = folder
        self.ticks = 0  # of CPU time, at the last poll
        command = [BIN / "flue", "run", "campfire", "--set=grid.cells=64 64", "--threads=1"]
        command += [f"--frames={frames}", f"--every={INTERVAL}", "--write=npy", f"--out={folder}"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def poll(self):
        """Updates `ticks`, and returns whether it is still running."""
        status = self.process.poll()
        if status is None:
            self.ticks = cpu_ticks(self.process.pid)
        elif status != 0:
            raise subprocess.CalledProcessError(status, self.process.args)
        return status is None

    def snapshot(self, frame):
        return self.folder / f"temperature_{frame}.npy"

    def resident_kilobytes(self):
        """None if it has exited since the last poll."""
        found = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        return int(found[1]) if found else None


def burn(folder):
    """Returns the late steps' CPU time over the early ones', the samples of memory, and the hottest
    cell of each snapshot."""
    fire = Campfire(FRAMES, folder / "long")
    fresh = None
    memory = []
    while fire.poll():
        # Writing allocates buffers, so memory counts from the second snapshot on.
        if fire.snapshot(2 * INTERVAL).exists() and (kilobytes := fire.resident_kilobytes()):
            memory.append(kilobytes)
        if fresh:
            fresh.poll()
        elif fire.snapshot(FRAMES - INTERVAL).exists():
            ticks_before_last_interval = fire.ticks
            fresh = Campfire(INTERVAL, folder / "fresh")
        time.sleep(POLL_SECONDS)
    if not fresh:
        sys.exit("the run ended before its last interval was seen")
    while fresh.poll():
        time.sleep(POLL_SECONDS)
    slowdown = (fire.ticks - ticks_before_last_interval) / fresh.ticks
    frames = range(INTERVAL, FRAMES + 1, INTERVAL)
    hottest = [np.load(fire.snapshot(frame)).max() for frame in frames]
    return slowdown, np.array(memory), np.array(hottest)


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # both runs inherit this
    with tempfile.TemporaryDirectory() as folder:
        slowdown, memory, hottest = burn(Path(folder))
    checks = {
        f"late steps take {slowdown:.2f} of the time of early ones": slowdown < MAX_SLOWDOWN,
        f"memory {memory.min()} to {memory.max()} kB": np.ptp(memory) < MAX_MEMORY_GROWTH,
        f"hottest cell {hottest.min():.0f} to {hottest.max():.0f} K": (
            HOTTEST_RANGE[0] < hottest.min() and hottest.max() < HOTTEST_RANGE[1]
        ),
    }
    for text, is_met in checks.items():
        print(f"{text}: {'ok' if is_met else 'MISSED'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
