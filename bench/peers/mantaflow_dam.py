"""Times the dam break of scenes/dam3d.ini by FLIP in the mantaflow inside Blender, and prints one
line of JSON.

    blender -b --factory-startup -t 2 --python mantaflow_dam.py

It times frames 13 to 36, with midpoint moves, a ghost-fluid surface and multigrid to 1e-3.
Measuring the divergence is not timed. Unlike Flue, it does nothing to hold the volume.
"""

import json
import os
import sys
import time

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from in_blender import load_mantaflow  # noqa: E402

SIZE = 64
DAM_WIDTH, DAM_HEIGHT = 0.4, 0.6  # fractions of the box
GRAVITY = 9.81  # box heights a second squared
FRAME_SECONDS = 1 / 120
EARLY_FRAMES = 12
TIMED_FRAMES = 24
TOLERANCE = 1e-3  # relative divergence
FLIP_RATIO = 0.97

# mantaflow's numbers for the midpoint rule, and for multigrid that is rebuilt in every solve.
MIDPOINT = 1
DYNAMIC_MULTIGRID = 2

manta = load_mantaflow()


class Dam:
    """mantaflow measures lengths in cells, and keeps a layer of cells for each wall."""

    def __init__(self) -> None:
        side = SIZE + 2
        self.solver = manta.Solver(name="dam", gridSize=manta.vec3(side, side, side), dim=3)
        self.solver.timestep = FRAME_SECONDS
        create = self.solver.create
        self.flags = create(manta.FlagGrid)
        self.vel, self.before = create(manta.MACGrid), create(manta.MACGrid)
        self.weight = create(manta.VecGrid)
        self.pressure, self.rhs = create(manta.RealGrid), create(manta.RealGrid)
        self.bins, self.order = create(manta.IntGrid), create(manta.ParticleIndexSystem)
        self.particles = create(manta.BasicParticleSystem)
        self.velocities = self.particles.create(manta.PdataVec3)
        self.flags.initDomain(boundaryWidth=0)
        corner = manta.vec3(1 + DAM_WIDTH * SIZE, 1 + DAM_HEIGHT * SIZE, side)
        self.level_set = create(manta.Box, p0=manta.vec3(0, 0, 0), p1=corner).computeLevelset()
        self.flags.updateFromLevelset(self.level_set)
        manta.sampleFlagsWithParticles(
            flags=self.flags, parts=self.particles, discretization=2, randomness=0.2
        )

    def divergence(self) -> float:
        """Returns the L2 norm of the velocity's divergence."""
        manta.computePressureRhs(
            rhs=self.rhs, vel=self.vel, pressure=self.pressure, flags=self.flags
        )
        return float(self.rhs.getL2())

    def step(self) -> tuple[float, float]:
        """Returns the seconds taken and the relative divergence left."""
        grids = {"flags": self.flags, "vel": self.vel}
        carried = {"parts": self.particles, "partVel": self.velocities, "velOld": self.before}
        binned = {"parts": self.particles, "indexSys": self.order, "index": self.bins}
        start = time.perf_counter()
        self.particles.advectInGrid(integrationMode=MIDPOINT, deleteInObstacle=False, **grids)
        manta.mapPartsToMAC(weight=self.weight, **grids, **carried)
        manta.extrapolateMACFromWeight(vel=self.vel, weight=self.weight, distance=2)
        manta.markFluidCells(parts=self.particles, flags=self.flags)
        manta.gridParticleIndex(flags=self.flags, **binned)
        manta.unionParticleLevelset(flags=self.flags, phi=self.level_set, **binned)
        manta.addGravity(gravity=manta.vec3(0, -GRAVITY * SIZE, 0), scale=False, **grids)
        manta.setWallBcs(**grids)
        seconds = time.perf_counter() - start
        divergence_before = self.divergence()
        start = time.perf_counter()
        manta.solvePressure(
            pressure=self.pressure,
            phi=self.level_set,
            cgAccuracy=(TOLERANCE * divergence_before) ** 2,  # absolute, and of the squared norm
            useL2Norm=True,
            preconditioner=DYNAMIC_MULTIGRID,
            cgMaxIterFac=10,
            **grids,
        )
        manta.setWallBcs(**grids)
        seconds += time.perf_counter() - start
        left = self.divergence() / divergence_before
        start = time.perf_counter()
        manta.extrapolateMACSimple(distance=4, **grids)
        manta.flipVelocityUpdate(flipRatio=FLIP_RATIO, **grids, **carried)
        self.solver.step()
        return seconds + time.perf_counter() - start, left


dam = Dam()
steps = [dam.step() for _ in range(EARLY_FRAMES + TIMED_FRAMES)][EARLY_FRAMES:]
result = {
    "seconds": sum(seconds for seconds, _ in steps) / len(steps),
    "divergence": max(divergence for _, divergence in steps),
}
print("RESULT", json.dumps(result), flush=True)
os._exit(0)  # mantaflow aborts if a solver is freed before its grids
