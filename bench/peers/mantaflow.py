"""Times the standard plume in the mantaflow inside Blender, and prints one line of JSON.

    blender -b --factory-startup -t 2 --python mantaflow.py -- DIM N

The plume is grown on a coarse grid, interpolated to N cells a side, settled, and timed for 20
steps at CFL 3 with multigrid to 1e-3. Choosing the step and measuring the divergence are not timed.
Blender's build reaches 81 to 89% of the speed of mantaflow 0.13 built with -O3 -march=native.
"""

import json
import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from mantaflow_plume import GROWING_SECONDS, MIC, MULTIGRID, Plume, manta  # noqa: E402

DIM = int(sys.argv[-2])
SIZE = int(sys.argv[-1])

COARSE_SIZE = 128 if DIM == 2 else 32
SETTLING_STEPS = 5
TIMED_STEPS = 20

coarse = Plume(DIM, min(SIZE, COARSE_SIZE))
fine = Plume(DIM, SIZE)
while coarse.time < GROWING_SECONDS:
    coarse.step(MULTIGRID if DIM == 2 else MIC)
manta.interpolateGrid(target=fine.density, source=coarse.density)
manta.interpolateMACGrid(target=fine.vel, source=coarse.vel)
refinement = SIZE / coarse.n  # Velocities are in cells a second, so they scale with the grid.
fine.vel.multConst(manta.vec3(refinement, refinement, refinement))
for _ in range(SETTLING_STEPS):
    fine.step(MULTIGRID)
steps = [fine.step(MULTIGRID) for _ in range(TIMED_STEPS)]
result = {
    "seconds": sum(seconds for seconds, _ in steps) / len(steps),
    "divergence": max(divergence for _, divergence in steps),
}
print("RESULT", json.dumps(result), flush=True)
os._exit(0)  # mantaflow aborts if a solver is freed before its grids
