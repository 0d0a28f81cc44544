"""Times the standard plume in the mantaflow inside Blender, and prints one line of JSON.

    blender -b --factory-startup -t 2 --python mantaflow.py -- DIM N

The plume is grown on a coarse grid, interpolated to N cells a side, settled, and timed for 20
steps at CFL 3 with multigrid to 1e-3. Choosing the step and measuring the divergence are not timed.
Blender's build reaches 81 to 89% of the speed of mantaflow 0.13 built with -O3 -march=native.
"""

import importlib
import json
import os
import sys
import time
from typing import Any

import bpy

DIM, SIZE = int(sys.argv[-2]), int(sys.argv[-1])
MIC, MULTIGRID = 1, 3


def load_mantaflow() -> Any:
    """Blender finishes registering mantaflow's classes when it first builds a domain."""
    fluid = bpy.data.objects["Cube"].modifiers.new("fluid", "FLUID")
    fluid.fluid_type = "DOMAIN"
    fluid.domain_settings.resolution_max = 8
    fluid.domain_settings.cache_directory = os.path.join(bpy.app.tempdir, "cache")
    bpy.context.view_layer.update()
    return importlib.import_module("manta")


m = load_mantaflow()
m.setDebugLevel(level=0)


class Plume:
    def __init__(self, n: int) -> None:
        side = n + 2  # mantaflow stores the walls
        self.n, self.time = n, 0.0
        self.solver = m.Solver(
            name=f"plume{n}", gridSize=m.vec3(side, side, side if DIM == 3 else 1), dim=DIM
        )
        self.flags, self.vel = self.solver.create(m.FlagGrid), self.solver.create(m.MACGrid)
        self.density, self.pressure, self.rhs = (self.solver.create(m.RealGrid) for _ in range(3))
        self.flags.initDomain(boundaryWidth=0)
        self.flags.fillGrid()
        center = m.vec3(1 + n / 2, 1 + 0.15 * n, 1 + n / 2 if DIM == 3 else 0.5)
        self.source = self.solver.create(m.Sphere, center=center, radius=0.08 * n)

    def divergence(self) -> float:
        m.computePressureRhs(rhs=self.rhs, vel=self.vel, pressure=self.pressure, flags=self.flags)
        return float(self.rhs.getL2())

    def step(self, preconditioner: int) -> tuple[float, float]:
        """Returns the seconds taken and the relative divergence left."""
        grids = {"flags": self.flags, "vel": self.vel}
        dt = self.solver.timestep = 3 / max(self.vel.getMax(), self.n / 2)
        start = time.perf_counter()
        self.source.applyToGrid(grid=self.density, value=1.0)
        for grid in (self.density, self.vel):
            m.advectSemiLagrange(grid=grid, order=2, clampMode=2, **grids)
        m.vorticityConfinement(strength=2 * dt, **grids)  # it does not scale by dt itself
        m.addBuoyancy(density=self.density, gravity=m.vec3(0, -self.n / (self.n + 2), 0), **grids)
        m.setWallBcs(**grids)
        seconds = time.perf_counter() - start
        before = self.divergence()
        start = time.perf_counter()
        m.solvePressure(
            pressure=self.pressure,
            cgAccuracy=(1e-3 * before) ** 2,  # absolute, and on the squared norm
            useL2Norm=True,
            preconditioner=preconditioner,
            zeroPressureFixing=preconditioner == MULTIGRID,  # or it stalls in a closed box
            cgMaxIterFac=10,
            **grids,
        )
        seconds += time.perf_counter() - start
        self.solver.step()
        self.time += dt
        return seconds, self.divergence() / before


coarse, fine = Plume(min(SIZE, 128 if DIM == 2 else 32)), Plume(SIZE)
while coarse.time < 1.2:
    coarse.step(MULTIGRID if DIM == 2 else MIC)
m.interpolateGrid(target=fine.density, source=coarse.density)
m.interpolateMACGrid(target=fine.vel, source=coarse.vel)
fine.vel.multConst(m.vec3(*[SIZE / coarse.n] * 3))
steps = [fine.step(MULTIGRID) for _ in range(25)][5:]
result = {"seconds": sum(s for s, _ in steps) / len(steps), "divergence": max(d for _, d in steps)}
print("RESULT", json.dumps(result), flush=True)
os._exit(0)  # mantaflow aborts if a solver is freed before its grids
