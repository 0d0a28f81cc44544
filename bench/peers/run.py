#!/usr/bin/env python3
"""Runs Flue and its peers back to back, and prints the ratios and the divergence that each leaves.

It needs blender, libfftw3-dev, libhypre-dev and openmpi-bin: `tools/install-packages peers`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


def result_of(*command: object) -> dict[str, float]:
    output = subprocess.check_output([str(word) for word in command], text=True)
    line = next(line for line in output.splitlines() if line.startswith("RESULT "))
    return dict(json.loads(line.removeprefix("RESULT ")))


def measure(bench: Path, pattern: str, threads: str, folder: str) -> list[dict[str, Any]]:
    path = Path(folder, "flue.json")
    command = [str(bench), "--filter", pattern, "--threads", threads, "--json", str(path)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return list(json.loads(path.read_text())["benchmarks"])


def show(name: str, rate: float, divergence: float, ratio: str) -> None:
    print(f"{name:44} {rate / 1e6:9.1f} {divergence:11.1e}  {ratio}", flush=True)


def compare(build: Path, dim: int, threads: int, folder: str) -> None:
    size = 1024 if dim == 2 else 128
    cells, programs = size**dim, build / "bin"
    blender = ["blender", "-b", "--factory-startup", "-t", threads, "--python-exit-code", 1]
    peer = result_of(*blender, "--python", HERE / "mantaflow.py", "--", dim, size)
    peer_rate = cells / peer["seconds"]
    show(f"mantaflow, {dim}D", peer_rate, peer["divergence"], "")
    pattern = f"^(step/plume{dim}d/{size}|variant/.*/plume{dim}d|poisson/plume{dim}d)/"
    *steps, poisson = measure(programs / "flue-bench", pattern, str(threads), folder)
    for row in steps:
        name, rate = row["name"].split("/threads")[0], row["cells_per_second"]
        show(name, rate, row["divergence"], f"{rate / peer_rate:.0f} times mantaflow")
    ours = poisson["cells_per_second"]
    show(f"poisson/plume{dim}d/{size}", ours, poisson["divergence"], "")
    right_side = Path(folder, f"plume{dim}d.npy")
    mpirun = ["mpirun", "-n", threads] + (["--allow-run-as-root"] if os.geteuid() == 0 else [])
    for name, command in {
        "FFTW": [programs / "peer-fftw", right_side, threads],
        "hypre": [*mpirun, programs / "peer-hypre", right_side],
    }.items():
        peer = result_of(*command)
        rate = cells / peer["seconds"]
        show(f"{name}, {dim}D", rate, peer["divergence"], f"Flue is {ours / rate:.1f} times that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    build = arguments.build
    try:
        for words in (["-S", HERE.parent.parent, "-B", build], ["--build", build, "-t", "peers"]):
            subprocess.run(["cmake", *words], check=True, stdout=subprocess.DEVNULL)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([build / "bin" / "flue-bench", "--dump", folder], check=True)
            print(f"{'':44} {'Mcells/s':>9} {'divergence':>11}")
            for dim in (2, 3):
                compare(build, dim, arguments.threads, folder)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\nHave you run `tools/install-packages peers`?")


if __name__ == "__main__":
    main()
