"""Times mantaflow's wavelet turbulence on the standard 3D plume, and prints one line of JSON.

    blender -b --factory-startup -t 2 --python mantaflow_detail.py -- N FACTOR

The velocity has N cells a side, and the smoke FACTOR times as many. The method is that of Kim,
Thürey, James and Gross (2008), with two sets of texture coordinates. A timed step is the coarse
step, an octave of noise for each doubling of the cells, and one advection of the fine smoke.
"""

import json
import math
import os
import sys
import time

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from mantaflow_plume import (  # noqa: E402
    GROWING_SECONDS,
    MULTIGRID,
    SOURCE_HEIGHT,
    SOURCE_RADIUS,
    Plume,
    manta,
)

SIZE = int(sys.argv[-2])
FACTOR = int(sys.argv[-1])

COORDINATE_SETS = 2
COORDINATE_SECONDS = 0.5  # after which a set starts again
KOLMOGOROV_FALLOFF = 2 ** (-5 / 6)  # of the speed, from one octave to the next
SETTLING_STEPS = 1
TIMED_STEPS = 4  # each takes many seconds, and nearly the same time


class FineSmoke:
    """Smoke that rides a plume's velocity on a finer grid."""

    def __init__(self, plume: Plume) -> None:
        side = (plume.n + 2) * FACTOR
        self.plume = plume
        self.solver = manta.Solver(name="fine", gridSize=manta.vec3(side, side, side), dim=3)
        self.flags = self.solver.create(manta.FlagGrid)
        self.flags.initDomain(boundaryWidth=FACTOR - 1)
        self.flags.fillGrid()
        self.vel = self.solver.create(manta.MACGrid)
        self.density = self.solver.create(manta.RealGrid)
        manta.interpolateGrid(target=self.density, source=plume.density)

        center = manta.vec3(side / 2, (1 + SOURCE_HEIGHT * plume.n) * FACTOR, side / 2)
        radius = SOURCE_RADIUS * plume.n * FACTOR
        self.source = self.solver.create(manta.Sphere, center=center, radius=radius)

        self.noise = self.solver.create(manta.NoiseField, fixedSeed=1, loadFromFile=False)
        self.noise.posScale = manta.vec3(side / FACTOR)
        self.energy = plume.solver.create(manta.RealGrid)
        self.coordinates = [plume.solver.create(manta.VecGrid) for _ in range(COORDINATE_SETS)]
        for grid in self.coordinates:
            manta.resetUvGrid(grid)

    def follow_coarse_flow(self) -> None:
        """Carries the texture coordinates, and finds the energy in the finest band."""
        coarse = {"flags": self.plume.flags, "vel": self.plume.vel}
        for index, grid in enumerate(self.coordinates):
            manta.advectSemiLagrange(grid=grid, order=2, clampMode=2, **coarse)
            manta.updateUvWeight(
                uv=grid, index=index, numUvs=COORDINATE_SETS, resetTime=COORDINATE_SECONDS
            )
        manta.computeEnergy(energy=self.energy, **coarse)
        manta.computeWaveletCoeffs(self.energy)

    def make_velocity(self) -> None:
        manta.interpolateMACGrid(target=self.vel, source=self.plume.vel)
        self.vel.multConst(manta.vec3(FACTOR))
        # The weight is a squared speed, so it is divided by a speed.
        amplitude = FACTOR / self.plume.vel.getMax()
        for octave in range(round(math.log2(FACTOR))):
            for grid in self.coordinates:
                manta.applyNoiseVec3(
                    flags=self.flags,
                    target=self.vel,
                    noise=self.noise,
                    weight=self.energy,
                    uv=grid,
                    scale=amplitude * KOLMOGOROV_FALLOFF**octave * manta.getUvWeight(grid),
                    scaleSpatial=2.0**octave,
                )

    def step(self) -> tuple[float, float]:
        """Steps both grids. Returns the seconds taken and the relative divergence left."""
        coarse_seconds, divergence = self.plume.step(MULTIGRID)
        self.solver.timestep = self.plume.solver.timestep
        start = time.perf_counter()
        self.follow_coarse_flow()
        self.make_velocity()
        self.source.applyToGrid(grid=self.density, value=1.0)
        manta.advectSemiLagrange(
            flags=self.flags, vel=self.vel, grid=self.density, order=2, clampMode=2
        )
        self.solver.step()
        return coarse_seconds + time.perf_counter() - start, divergence


coarse_plume = Plume(3, SIZE)
while coarse_plume.time < GROWING_SECONDS:
    coarse_plume.step(MULTIGRID)
smoke = FineSmoke(coarse_plume)
steps = [smoke.step() for _ in range(SETTLING_STEPS + TIMED_STEPS)][SETTLING_STEPS:]
result = {
    "seconds": sum(seconds for seconds, _ in steps) / len(steps),
    "divergence": max(divergence for _, divergence in steps),
}
print("RESULT", json.dumps(result), flush=True)
os._exit(0)  # mantaflow aborts if a solver is freed before its grids
