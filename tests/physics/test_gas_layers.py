"""Layers of light and heavy gas in the physical model, against hydrostatics."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate

GRAVITY = 9.81
AIR_DENSITY = 1.2  # kg/m^3; what a probe turns the pressure into pascals with
SOLID = ";obstacle.shape=sphere;obstacle.center=409.6 512 307.2;obstacle.radius=204.8"

# Layers that diffuse beside a sloping wall set the gas moving (Phillips, 1970). So the box is a
# copy of one of a metre at the same Froude number, and so large that diffusion plays no part.
HEIGHT = 1024  # m
SCALE = HEIGHT**0.5  # of times and of speeds


@pytest.mark.parametrize(
    ("cells", "ratio", "fps", "keys"),
    [
        ((33, 32), 50, 24, ""),
        ((32, 24), 0.02, 240, "boundary.left=periodic;boundary.right=periodic"),
        ((32, 32), 7, 24, "boundary.top=open" + SOLID),
        ((13, 16, 10), 0.02, 24, SOLID),
    ],
)
def test_stable_layers_stay_still_under_their_own_weight(cells, ratio, fps, keys):
    y = centers(*cells)[1]
    smoke = 1.0 * (y < 0.5 if ratio > 1 else y > 0.5)
    keys += f";grid.cells={' '.join(map(str, cells))};grid.height={HEIGHT}"
    keys += f";time.dt={SCALE / fps};solver.tolerance=1e-6"
    keys += f";combustion.model=physical;fluid.density_ratio={ratio}"
    h = HEIGHT / cells[1]
    for name, height in (("floor", h / 2), ("ceiling", HEIGHT - h / 2)):
        position = " ".join(map(str, [h / 2, height, h / 2][: len(cells)]))
        keys += section(f"probe {name}", f"position={position};measure=pressure")
    run = simulate(keys, fps // 2, density=smoke)
    assert run["unconverged_frames"] == 0
    # In the same time, gas that was not held up would reach 5 of these units.
    assert max(np.abs(run[axis]).max() for axis in "uv") / SCALE < 1e-3
    drop = run["probes"]["floor.pressure"] - run["probes"]["ceiling.pressure"]
    weight = AIR_DENSITY * (ratio - 1) * GRAVITY * (HEIGHT - h) / 2
    assert drop[-1] == pytest.approx(weight, rel=2e-3)
