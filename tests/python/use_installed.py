"""What check_install does with each installed package. It takes the version to expect."""

import importlib.metadata
import sys
from pathlib import Path

import flue

ROOT = Path(__file__).resolve().parents[2]
package = Path(flue.__file__).parent
assert ROOT not in package.parents
assert flue.__version__ == importlib.metadata.version("flue") == sys.argv[1]

recorded = dict(map(str.split, (ROOT / "tests/release/scene_hashes.txt").read_text().splitlines()))
with flue.load("balls", threads=1) as sim:
    sim.step(int(sim.scene["time"]["frames"]))
    assert sim.state_hash() == recorded["balls"]

with flue.load("campfire", flue.Grid(cells=(32, 32))) as sim:
    sim.step(10)
    assert sim.field("temperature").max() > 100
    assert sim.render(width=64).pixels.max() > 100
    if (package / "modules/vdb.so").exists():
        sim.save_vdb("smoke.vdb")
        assert b"temperature" in Path("smoke.vdb").read_bytes()
