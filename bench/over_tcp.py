#!/usr/bin/env python3
"""Runs flue-mpi over TCP between network namespaces, counts a step's traffic, and predicts from it.

Each rank gets a namespace of its own, and the namespaces are joined by a bridge that leads nowhere
else. It needs root, iproute2 and Open MPI. It exits with 1 if a state hash is not that of `flue`, or
if fewer bytes crossed the bridge than the ranks say that they sent.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCENE = ROOT / "bench/scenes/fire3d.ini"
SUBNET = "192.0.2"  # which is reserved for examples

# Slabs of 16 planes, as those of the largest prediction are, at the Courant limit of the scene.
COUNTED_SIZE = 128
COUNTED_RANKS = 8
PREDICTED_SIZE = 1024

FEWEST_SPLIT_CELLS = 16384  # as in tools/mpi/transport.c
NETWORKS = {"10 Gb/s, 30 µs": (10e9 / 8, 30e-6), "100 Gb/s, 2 µs": (100e9 / 8, 2e-6)}


def ip(*words: str) -> str:
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def bridged_namespaces(count: int) -> Iterator[str]:
    """Yields the name of the bridge's namespace. That of rank N has a dash and N after it."""
    hub = f"flue-{os.getpid()}"
    with contextlib.ExitStack() as stack:
        for name in [hub, *(f"{hub}-{rank}" for rank in range(count))]:
            ip("netns", "add", name)
            stack.callback(ip, "netns", "delete", name)
            ip("-n", name, "link", "set", "lo", "up")
        ip("-n", hub, "link", "add", "bridge0", "up", "type", "bridge")
        ip("-n", hub, "address", "add", f"{SUBNET}.254/24", "dev", "bridge0")
        for rank in range(count):
            own, port = f"{hub}-{rank}", f"port{rank}"
            ip("-n", hub, "link", "add", port, "type", "veth", "peer", "name", "wire", "netns", own)
            ip("-n", hub, "link", "set", port, "master", "bridge0", "up")
            ip("-n", own, "address", "add", f"{SUBNET}.{rank + 1}/24", "dev", "wire")
            ip("-n", own, "link", "set", "wire", "up")
        yield hub


def result_of(command: list[str]) -> dict[str, Any]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def run_over_tcp(programs: Path, ranks: int, words: list[str]) -> dict[str, Any]:
    """Returns the run's report, with the bytes that left each namespace as "wire_bytes"."""
    with bridged_namespaces(ranks) as hub:
        # The ranks reach mpirun across the bridge too, which PMIx must be told to allow.
        command = ["ip", "netns", "exec", hub, "env", "PMIX_MCA_ptl_tcp_remote_connections=1"]
        command += [f"PMIX_MCA_ptl_tcp_if_include={SUBNET}.0/24"]
        command += ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1"]
        command += ["--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", f"{SUBNET}.0/24"]
        for rank in range(ranks):
            command += ["-n", "1", "ip", "netns", "exec", f"{hub}-{rank}"]
            command += [str(programs / "flue-mpi"), *words, "--threads=1", ":"]
        result = result_of(command[:-1])
        for rank, report in enumerate(result["per_rank"]):
            link = json.loads(ip("-n", f"{hub}-{rank}", "-json", "-stats", "link", "show", "wire"))
            report["wire_bytes"] = link[0]["stats64"]["tx"]["bytes"]
    return result


@dataclass
class Traffic:
    """Of one step, on the rank that has most."""

    messages: float
    sent_bytes: float
    waits: float


def compare(programs: Path, ranks: int, options: list[str]) -> tuple[Traffic, float]:
    """Returns the traffic, and the cells per second of one process on two threads."""
    words = ["run", str(SCENE), "--write=none", "--json", *options]
    alone = result_of([str(programs / "flue"), *words, "--threads=2"])
    shared = run_over_tcp(programs, ranks, words)
    reports = shared["per_rank"]
    if shared["state_hash"] != alone["state_hash"]:
        sys.exit(f"the state hash on {ranks} ranks is not that of one process")
    if any(report["wire_bytes"] < report["bytes"] for report in reports):
        sys.exit("some messages did not cross the bridge")
    busiest = max(reports, key=lambda report: int(report["bytes"]))
    messages, sent_bytes, waits = (
        max(report[key] for report in reports) / shared["steps"]
        for key in ("messages", "bytes", "waits")
    )
    print(f"{ranks} ranks over TCP {' '.join(options)}".strip() + ": the hash of one process")
    print(f"  a step: {messages:.0f} messages, {sent_bytes / 1e6:.1f} MB and {waits:.0f} waits")
    print(f"  {busiest['wire_bytes'] / busiest['bytes']:.3f} bytes on the wire for each byte sent")
    print(f"  {alone['step_seconds'] / shared['step_seconds']:.2f} of one process's speed")
    return Traffic(messages, sent_bytes, waits), alone["cells_per_second"]


def plane_floats(size: int) -> int:
    """Of a cube whose side is a multiple of 32, with its padding."""
    return (size + 16) * (size + 3)


def split_levels(size: int, ranks: int) -> int:
    """The multigrid levels of a cube that are cut into slabs."""
    sides = (size >> level for level in range(size.bit_length()))
    return sum(side >= ranks and side**3 >= FEWEST_SPLIT_CELLS for side in sides)


def predict(counted: Traffic, machine_rates: list[float]) -> None:
    """A step is computing, then sending, then latency, with no overlap and an even load. The bytes
    go as a plane's area. The waits go as the levels, and all are charged as sums, which take turns
    through the ranks. That overstates the latency, which is small beside the rest even so."""
    sent_bytes = counted.sent_bytes * plane_floats(PREDICTED_SIZE) / plane_floats(COUNTED_SIZE)
    print(f"PREDICTION, not a measurement: a step at {PREDICTED_SIZE}³, in which a machine sends")
    print(f"{sent_bytes / 1e6:.0f} MB. Each figure is seconds, and then the share spent computing.")
    print(f"{'machines':>8} {'each, Mcells/s':>15}" + "".join(f"{name:>18}" for name in NETWORKS))
    for machines in (8, 64):
        levels = split_levels(PREDICTED_SIZE, machines) / split_levels(COUNTED_SIZE, COUNTED_RANKS)
        hops = counted.waits * levels * math.ceil(machines / COUNTED_RANKS)
        for rate in machine_rates:
            computing = PREDICTED_SIZE**3 / machines / rate
            steps = [
                computing + sent_bytes / speed + hops * lag for speed, lag in NETWORKS.values()
            ]
            columns = "".join(f"{step:12.2f} {computing / step:5.0%}" for step in steps)
            print(f"{machines:8} {rate / 1e6:15.0f}{columns}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--machine", type=float, default=250, help="Mcells/s to assume of a larger machine; 250"
    )
    arguments = parser.parse_args()
    programs = arguments.build.resolve() / "bin"
    cube = f"--set=grid.cells={COUNTED_SIZE} {COUNTED_SIZE} {COUNTED_SIZE}"
    try:
        compare(programs, 2, [])
        counted, rate = compare(programs, COUNTED_RANKS, [cube, "--set=grid.height=0.9"])
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(error.cmd)} failed; it needs root: {error.stderr.strip()}")
    except FileNotFoundError as error:
        sys.exit(f"cannot run {error.filename}")
    predict(counted, [rate, arguments.machine * 1e6])


if __name__ == "__main__":
    main()
