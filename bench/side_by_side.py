#!/usr/bin/env python3
"""Times small bakes alone, and two at once. Two that share the cores fairly take twice as long.

Each time is the median of several rounds.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

BAKES = {
    "2D, no files": ["campfire", "--set=grid.cells=96 96", "--frames=1000", "--write=none"],
    "2D, pictures": ["campfire", "--set=grid.cells=96 96", "--frames=40", "--write=png"],
    "3D, pictures": ["campfire3d", "--set=grid.cells=24 36 24", "--frames=40", "--write=png"],
}


def seconds_for(flue: Path, words: list[str], copies: int) -> float:
    """Starts this many copies of a bake, and returns the time until the last has finished."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        bakes = [
            subprocess.Popen(
                [flue, "run", *words, f"--out={folder}/{copy}"],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            for copy in range(copies)
        ]
        outputs = [bake.communicate()[0] for bake in bakes]
        if any(bake.returncode for bake in bakes):
            raise SystemExit("".join(outputs))
        return time.monotonic() - start


def main() -> None:
    built = Path(__file__).resolve().parent.parent / "build/bin/flue"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flue", type=Path, nargs="?", default=built, help="the program to time")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=5, metavar="N")
    arguments = parser.parse_args()
    print(f"{'bake':14} {'alone, s':>9} {'two, s':>9} {'ratio':>6}")
    for name, words in BAKES.items():
        rounds = [
            [seconds_for(arguments.flue.resolve(), words, copies) for copies in (1, 2)]
            for _ in range(arguments.rounds)
        ]
        alone = statistics.median(times[0] for times in rounds)
        together = statistics.median(times[1] for times in rounds)
        print(f"{name:14} {alone:9.3f} {together:9.3f} {together / alone:6.2f}", flush=True)


if __name__ == "__main__":
    main()
