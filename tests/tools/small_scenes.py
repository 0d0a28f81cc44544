"""What the tests of baking share."""

import json

import pytest
from running import flue, sets

FIRE = ["campfire3d", *sets("grid.cells=20 30 18;render.width=64;render.height=64")]
PLUME = ["plume2d", *sets("grid.cells=64 64;time.dt=0.02;fluid.confinement=0")]
needs_vdb = pytest.mark.skipif(
    not json.loads(flue("info", "--json").stdout)["openvdb"], reason="no OpenVDB"
)
