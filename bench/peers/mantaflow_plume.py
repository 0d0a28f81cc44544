"""The standard plume, in the mantaflow inside Blender."""

import time

from in_blender import load_mantaflow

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
GROWING_SECONDS = 1.2  # of simulated time, after which the plume is timed

manta = load_mantaflow()


class Plume:
    """The plume at n cells along a side. mantaflow measures lengths in cells."""

    def __init__(self, dim: int, n: int) -> None:
        side = n + 2  # mantaflow keeps a layer of cells for each wall
        self.n = n
        self.time = 0.0
        self.solver = manta.Solver(
            name=f"plume{n}", gridSize=manta.vec3(side, side, side if dim == 3 else 1), dim=dim
        )
        self.flags = self.solver.create(manta.FlagGrid)
        self.vel = self.solver.create(manta.MACGrid)
        self.density = self.solver.create(manta.RealGrid)
        self.pressure = self.solver.create(manta.RealGrid)
        self.rhs = self.solver.create(manta.RealGrid)
        self.flags.initDomain(boundaryWidth=0)
        self.flags.fillGrid()
        center = manta.vec3(1 + n / 2, 1 + SOURCE_HEIGHT * n, 1 + n / 2 if dim == 3 else 0.5)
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
