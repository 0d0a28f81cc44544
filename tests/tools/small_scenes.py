"""What the tests of baking share: two quick scenes, as words for `flue run`."""

import importlib.util
import json

import pytest
from running import BIN, flue, sets

FIRE = ["campfire3d", *sets("grid.cells=20 30 18;render.width=64;render.height=64")]
PLUME = ["plume2d", *sets("grid.cells=64 64;time.dt=0.02;fluid.confinement=0")]

# Only a build with no OpenVDB module skips these tests. One whose module does not load fails them.
HAS_VDB = (BIN.parent / "lib/flue/vdb.so").exists() or json.loads(flue("info", "--json").stdout)[
    "openvdb"
]
needs_vdb = pytest.mark.skipif(not HAS_VDB, reason="this build has no OpenVDB")
needs_exr = pytest.mark.skipif(
    not json.loads(flue("info", "--json").stdout)["openexr"], reason="this build has no OpenEXR"
)


def import_openvdb():
    """OpenVDB's Python module, which was called pyopenvdb before version 12.

    It is an optional package, so the test is skipped if it has neither name."""
    name = "openvdb" if importlib.util.find_spec("openvdb") else "pyopenvdb"
    if not importlib.util.find_spec(name):
        pytest.skip("OpenVDB's Python module is not installed")
    return importlib.import_module(name)
