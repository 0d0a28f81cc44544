#!/usr/bin/env python3
"""Compares two results of `flue-bench --json`, and prints each case's ratio of speeds.

It exits with 1 if a case of the first file is slower in the second, or has no result there.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path


def read_rates(path: Path) -> dict[str, float]:
    """Returns the cells per second of each case that ran: the median, if it was repeated."""
    rates: dict[str, list[float]] = {}
    for row in json.loads(path.read_text())["benchmarks"]:
        rate = row.get("cells_per_second", 0)
        if row.get("run_type") != "aggregate" and rate > 0:
            rates.setdefault(row["name"], []).append(rate)
    return {name: statistics.median(values) for name, values in rates.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument(
        "--tolerance", type=float, default=0.1, help="the fraction of speed that may be lost; 0.1"
    )
    arguments = parser.parse_args()
    try:
        before = read_rates(arguments.before)
        after = read_rates(arguments.after)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"not a result of flue-bench --json: {error}")
    if not before.keys() & after.keys():
        parser.error("the files have no case in common")

    failures = 0
    for name, old_rate in before.items():
        if name not in after:
            print(f"{name:64} missing")
            failures += 1
        elif after[name] < (1 - arguments.tolerance) * old_rate:
            print(f"{name:64} {after[name] / old_rate:5.2f}  REGRESSION")
            failures += 1
        else:
            print(f"{name:64} {after[name] / old_rate:5.2f}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
