#!/usr/bin/python3
"""Times Flue and other solvers one after another, and prints how their speeds compare.

Whole steps of smoke, of finer smoke and of a dam break are compared with mantaflow, and the Poisson
solve with FFTW and hypre. Flue's first row is its default solver. The step/ row is like for like:
MacCormack advection with Euler traces. A dam break by SPH is compared with PySPH.
It exits with 1 if any solver leaves too much divergence, since its speed would then mean nothing.

It needs blender, libfftw3-dev, libhypre-dev, openmpi-bin and python3-pysph:
`tools/install-packages peers`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

PLUME_SIZES = {2: 1024, 3: 128}  # cells along a side, by dimension
DAM_CELLS = 64**3
DETAIL_SIZE = 64
DETAIL_FACTOR = 4

# Every solver aims at a relative divergence of 1e-3. mantaflow has been seen to leave 1.2e-3.
MAX_DIVERGENCE = 2e-3


@dataclass
class Measurement:
    name: str
    cells_per_second: float
    divergence: float  # relative to that before the pressure solve


def peer_result(name: str, command: list[object]) -> dict[str, float]:
    """Runs a program that prints a line of the form `RESULT {json}`."""
    output = subprocess.check_output([str(word) for word in command], text=True)
    for line in output.splitlines():
        if line.startswith("RESULT "):
            return dict(json.loads(line.removeprefix("RESULT ")))
    sys.exit(f"{name} printed no result:\n{output}")


def run_peer(name: str, cells: int, command: list[object]) -> Measurement:
    result = peer_result(name, command)
    return Measurement(
        name=name, cells_per_second=cells / result["seconds"], divergence=result["divergence"]
    )


def flue_results(programs: Path, pattern: str, threads: int, folder: Path) -> list[dict[str, Any]]:
    """Runs the cases of flue-bench whose names match."""
    path = folder / "flue.json"
    options = [f"--filter={pattern}", f"--threads={threads}", f"--json={path}"]
    subprocess.run([programs / "flue-bench", *options], check=True, stdout=subprocess.DEVNULL)
    return list(json.loads(path.read_text())["benchmarks"])


def run_flue(programs: Path, pattern: str, threads: int, folder: Path) -> list[Measurement]:
    return [
        Measurement(
            name=row["name"].split("/threads")[0],
            cells_per_second=row["cells_per_second"],
            divergence=row["divergence"],
        )
        for row in flue_results(programs, pattern, threads, folder)
    ]


def print_row(row: Measurement, comparison: str = "") -> None:
    rate = row.cells_per_second / 1e6
    print(f"{row.name:44} {rate:9.1f} {row.divergence:11.1e}  {comparison}", flush=True)


def in_blender(script: str, threads: int) -> list[object]:
    blender = ["blender", "-b", "--factory-startup", "-t", threads, "--python-exit-code", 1]
    return [*blender, "--python", HERE / script]


def compare_dams(programs: Path, threads: int, folder: Path) -> list[Measurement]:
    mantaflow = run_peer("mantaflow, dam", DAM_CELLS, in_blender("mantaflow_dam.py", threads))
    print_row(mantaflow)
    (dam,) = run_flue(programs, "^developed/dam3d/", threads, folder)
    print_row(dam, f"{dam.cells_per_second / mantaflow.cells_per_second:.0f} times mantaflow")
    return [mantaflow, dam]


def compare_detail(programs: Path, threads: int, folder: Path) -> list[Measurement]:
    """Both rows count fine cells."""
    script = [*in_blender("mantaflow_detail.py", threads), "--", DETAIL_SIZE, DETAIL_FACTOR]
    cells = (DETAIL_SIZE * DETAIL_FACTOR) ** 3
    mantaflow = run_peer("mantaflow, wavelet turbulence", cells, script)
    print_row(mantaflow)
    (flue,) = run_flue(programs, f"^detail/plume3d/{DETAIL_SIZE}/", threads, folder)
    print_row(flue, f"{flue.cells_per_second / mantaflow.cells_per_second:.0f} times mantaflow")
    return [mantaflow, flue]


def compare_sph(programs: Path, threads: int, folder: Path) -> None:
    """The two take steps of very different lengths, so they are compared by simulated time."""
    script = ["env", f"OMP_NUM_THREADS={threads}", sys.executable, HERE / "pysph_dam.py"]
    pysph = peer_result("PySPH", script)["seconds_per_simulated_second"]
    (dam,) = flue_results(programs, "^effect/sph2d/", threads, folder)
    flue = 1 / dam["simulated_seconds_per_second"]
    print(f"\n{'':44} {'s per s':>9} {'compression':>11}")
    print(f"{'PySPH, dam':44} {pysph:9.2f}")
    comparison = f"{pysph / flue:.0f} times PySPH"
    print(f"{'effect/sph2d':44} {flue:9.2f} {dam['compression']:11.2%}  {comparison}")


def compare(programs: Path, dim: int, threads: int, folder: Path) -> list[Measurement]:
    """Prints and returns the rows for one dimension. `folder` holds the right-hand sides."""
    size = PLUME_SIZES[dim]
    cells = size**dim

    script = [*in_blender("mantaflow.py", threads), "--", dim, size]
    mantaflow = run_peer(f"mantaflow, {dim}D", cells, script)
    print_row(mantaflow)

    pattern = f"^(step/plume{dim}d/{size}|variant/.*/plume{dim}d|poisson/plume{dim}d)/"
    *steps, poisson = run_flue(programs, pattern, threads, folder)
    # The default solver leads, since it is the one that people get. The others keep their order.
    steps.sort(key=lambda step: not step.name.startswith("variant/defaults/"))
    for step in steps:
        ratio = step.cells_per_second / mantaflow.cells_per_second
        print_row(step, f"{ratio:.0f} times mantaflow")
    print_row(poisson)
    rows = [mantaflow, *steps, poisson]

    right_hand_side = folder / f"plume{dim}d.npy"
    mpirun = ["mpirun", "-n", threads]
    if os.geteuid() == 0:
        mpirun.append("--allow-run-as-root")
    commands: dict[str, list[object]] = {
        "FFTW": [programs / "peer-fftw", right_hand_side, threads],
        "hypre": [*mpirun, programs / "peer-hypre", right_hand_side],
    }
    for name, command in commands.items():
        peer = run_peer(f"{name}, {dim}D", cells, command)
        ratio = poisson.cells_per_second / peer.cells_per_second
        print_row(peer, f"Flue is {ratio:.1f} times that")
        rows.append(peer)
    return rows


def build_peers(build: Path) -> None:
    subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(
        ["cmake", "--build", build, "-t", "peers"], check=True, stdout=subprocess.DEVNULL
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    programs = arguments.build / "bin"
    rows = []
    try:
        build_peers(arguments.build)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([programs / "flue-bench", "--dump", folder], check=True)
            print(f"{'':44} {'Mcells/s':>9} {'divergence':>11}")
            for dim in PLUME_SIZES:
                rows += compare(programs, dim, arguments.threads, Path(folder))
            rows += compare_detail(programs, arguments.threads, Path(folder))
            rows += compare_dams(programs, arguments.threads, Path(folder))
            compare_sph(programs, arguments.threads, Path(folder))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\nHave you run `tools/install-packages peers`?")

    # Written this way round, the test also catches a NaN.
    unconverged = [row.name for row in rows if not row.divergence <= MAX_DIVERGENCE]
    if unconverged:
        sys.exit(f"more divergence than {MAX_DIVERGENCE} was left by: {'; '.join(unconverged)}")


if __name__ == "__main__":
    main()
