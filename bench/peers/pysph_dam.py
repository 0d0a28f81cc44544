"""Times the dam break of scenes/sph2d.ini in PySPH, and prints one line of JSON.

    OMP_NUM_THREADS=2 python3 pysph_dam.py

The scheme is weakly compressible SPH, with a speed of sound ten times that of a fall from the dam's
top, which leaves about 1% of compression. Its steps all cost about the same, so only the first few
are timed. The first run spends a while compiling.
"""

import json
import tempfile
import time
from typing import Any

import numpy as np
from pysph.base.kernels import WendlandQuintic
from pysph.base.utils import get_particle_array
from pysph.solver.application import Application
from pysph.sph.scheme import WCSPHScheme

BOX, DAM_WIDTH, DAM_HEIGHT = 10.0, 4.0, 6.0  # m
ACROSS = 204  # particle spacings in the box
WALL_LAYERS = 2
DENSITY, GRAVITY = 1000.0, 9.81
SPACING = BOX / ACROSS
SMOOTHING_RATIO = 1.3  # of the kernel's length to the spacing
SOUND_SPEED = 10 * (2 * GRAVITY * DAM_HEIGHT) ** 0.5
STEP = 0.25 * SMOOTHING_RATIO * SPACING / (1.1 * SOUND_SPEED)  # s, by PySPH's usual rule
EARLY_STEPS, TIMED_STEPS = 5, 40

step_ends: list[float] = []


def particles(name: str, x: Any, y: Any) -> Any:
    mass, length = DENSITY * SPACING**2, SMOOTHING_RATIO * SPACING
    return get_particle_array(name=name, x=x, y=y, m=mass, h=length, rho=DENSITY)


class Dam(Application):  # type: ignore[misc]
    def create_scheme(self) -> Any:
        return WCSPHScheme(
            fluids=["water"],
            solids=["walls"],
            dim=2,
            rho0=DENSITY,
            c0=SOUND_SPEED,
            h0=SMOOTHING_RATIO * SPACING,
            hdx=SMOOTHING_RATIO,
            gy=-GRAVITY,
            alpha=0.1,
            hg_correction=True,
        )

    def configure_scheme(self) -> None:
        end = STEP * (EARLY_STEPS + TIMED_STEPS + 1)
        kernel = WendlandQuintic(dim=2)
        self.scheme.configure_solver(kernel=kernel, dt=STEP, tf=end, adaptive_timestep=False)

    def create_particles(self) -> list[Any]:
        places = (np.arange(-WALL_LAYERS, ACROSS + WALL_LAYERS) + 0.5) * SPACING
        x, y = (axis.ravel() for axis in np.meshgrid(places, places))
        is_wall = (np.minimum(x, y) < 0) | (np.maximum(x, y) > BOX)
        is_water = ~is_wall & (x < DAM_WIDTH) & (y < DAM_HEIGHT)
        arrays = [
            particles("water", x[is_water], y[is_water]),
            particles("walls", x[is_wall], y[is_wall]),
        ]
        self.scheme.setup_properties(arrays)
        return arrays

    def post_step(self, _solver: Any) -> None:
        step_ends.append(time.perf_counter())


with tempfile.TemporaryDirectory() as folder:
    Dam().run(["--openmp", "--cache-nnps", "--disable-output", "--quiet", "--directory", folder])
seconds = step_ends[EARLY_STEPS + TIMED_STEPS - 1] - step_ends[EARLY_STEPS - 1]
print("RESULT", json.dumps({"seconds_per_simulated_second": seconds / (TIMED_STEPS * STEP)}))
