"""Times the standard plume in the mantaflow inside Blender, and prints one line of JSON.

    blender -b --factory-startup -t 2 --python mantaflow.py -- DIM N

The plume is grown on a coarse grid, interpolated to N cells a side, settled, and timed for 20
steps at CFL 3 with multigrid to 1e-3. Choosing the step and measuring the divergence are not timed.
Blender's build reaches 81 to 89% of the speed of mantaflow 0.13 built with -O3 -march=native.
"""

import json
import os
import sys
import time

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from in_blender import load_mantaflow  # noqa: E402

DIM = int(sys.argv[-2])
SIZE = int(sys.argv[-1])

# mantaflow's numbers for its preconditioners. MIC is modified incomplete Cholesky.
MIC = 1
MULTIGRID = 3

# The plume of Flue's scenes plume2d and plume3d. Lengths are fractions of the box's height.
SOURCE_HEIGHT = 0.15
SOURCE_RADIUS = 0.08
CONFINEMENT = 2  # 1/s
TOLERANCE = 1e-3  # relative divergence

CFL = 3
MIN_SPEED = 0.5  # box heights a second, which bounds the time step while the air is still
COARSE_SIZE = 128 if DIM == 2 else 32
GROWING_SECONDS = 1.2  # of simulated time on the coarse grid
SETTLING_STEPS = 5
TIMED_STEPS = 20

manta = load_mantaflow()


class Plume:
    """The plume at n cells along a side. mantaflow measures lengths in cells."""

    def __init__(self, n: int) -> None:
        side = n + 2  # mantaflow keeps a layer of cells for each wall
        self.n = n
        self.time = 0.0
        self.solver = manta.Solver(
            name=f"plume{n}", gridSize=manta.vec3(side, side, side if DIM == 3 else 1), dim=DIM
        )
        self.flags = self.solver.create(manta.FlagGrid)
        self.vel = self.solver.create(manta.MACGrid)
        self.density = self.solver.create(manta.RealGrid)
        self.pressure = self.solver.create(manta.RealGrid)
        self.rhs = self.solver.create(manta.RealGrid)
        self.flags.initDomain(boundaryWidth=0)
        self.flags.fillGrid()
        center = manta.vec3(1 + n / 2, 1 + SOURCE_HEIGHT * n, 1 + n / 2 if DIM == 3 else 0.5)
        self.source = self.solver.create(manta.Sphere, center=center, radius=SOURCE_RADIUS * n)

    def divergence(self) -> float:
        """Returns the L2 norm of the velocity's divergence."""
        manta.computePressureRhs(
            rhs=self.rhs, vel=self.vel, pressure=self.pressure, flags=self.flags
        )
        return float(self.rhs.getL2())

    def step(self, preconditioner: int) -> tuple[float, float]:
        """Returns the seconds taken and the relative divergence left."""
        grids = {"flags": self.flags, "vel": self.vel}
        dt = CFL / max(self.vel.getMax(), MIN_SPEED * self.n)
        self.solver.timestep = dt
        start = time.perf_counter()
        self.source.applyToGrid(grid=self.density, value=1.0)
        for grid in (self.density, self.vel):
            manta.advectSemiLagrange(grid=grid, order=2, clampMode=2, **grids)  # MacCormack
        manta.vorticityConfinement(strength=CONFINEMENT * dt, **grids)  # it does not apply dt
        manta.addBuoyancy(
            density=self.density, gravity=manta.vec3(0, -self.n / (self.n + 2), 0), **grids
        )
        manta.setWallBcs(**grids)
        seconds = time.perf_counter() - start
        divergence_before = self.divergence()
        start = time.perf_counter()
        manta.solvePressure(
            pressure=self.pressure,
            # This tolerance is absolute, and applies to the squared norm.
            cgAccuracy=(TOLERANCE * divergence_before) ** 2,
            useL2Norm=True,
            preconditioner=preconditioner,
            zeroPressureFixing=preconditioner == MULTIGRID,  # or it stalls in a closed box
            cgMaxIterFac=10,
            **grids,
        )
        seconds += time.perf_counter() - start
        self.solver.step()
        self.time += dt
        return seconds, self.divergence() / divergence_before


coarse = Plume(min(SIZE, COARSE_SIZE))
fine = Plume(SIZE)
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
