#!/usr/bin/env python3
"""Compares two results of `flue-bench --json`, and exits 1 if a case has got slower."""

import argparse
import json
import statistics
import sys
from pathlib import Path


def rates(path: Path) -> dict[str, float]:
    """Each case's median, if it was repeated."""
    found: dict[str, list[float]] = {}
    for row in json.loads(path.read_text())["benchmarks"]:
        if row.get("run_type") != "aggregate" and row.get("cells_per_second"):
            found.setdefault(row["name"], []).append(row["cells_per_second"])
    return {name: statistics.median(values) for name, values in found.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--tolerance", type=float, default=0.1, help="loss allowed; 0.1")
    arguments = parser.parse_args()
    try:
        before, after = rates(arguments.before), rates(arguments.after)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"not a result of flue-bench --json: {error}")
    if not before.keys() & after.keys():
        parser.error("the files have no case in common")
    regressions = 0
    for name, rate in before.items():
        if name not in after:
            print(f"{name:64} missing")
            continue
        is_slower = after[name] < (1 - arguments.tolerance) * rate
        regressions += is_slower
        print(f"{name:64} {after[name] / rate:5.2f}{'  REGRESSION' if is_slower else ''}")
    return 1 if regressions else 0


if __name__ == "__main__":
    sys.exit(main())
