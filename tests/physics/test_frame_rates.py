"""Every key of an emitter, a force or combustion has the same effect at any frame rate and grid.

Each case sets one key to a seeded random value in a small, laminar scene, and compares short runs.
"""

import os
import random
import re

import numpy as np
import pytest
from running import flue
from stepping import simulate

SEED = os.environ.get("FLUE_TEST_SEED", "1")
FRAME_RATES = (24, 60, 240)
GRIDS = (64, 128)
SECONDS = 0.5
TOLERANCE = 0.1

AIR = "boundary.all=open;fluid.viscosity=0.003;emitter e.center=0.5 0.35;emitter e.radius=0.14"
SMOKE = f"{AIR};fluid.density_buoyancy=1;emitter e.density_rate=3"
HEAT = f"{AIR};fluid.heat_buoyancy=0.002;emitter e.temperature_rate=1500"
JET = f"{AIR};emitter e.velocity=0.2 0.6;emitter e.density=1"
FIRE = (
    f"{AIR};fluid.heat_buoyancy=0.0008;fluid.cooling=2;combustion.burn_rate=5;combustion.soot=0.5;"
    "emitter e.fuel=1;emitter e.temperature=500"
)
FUSE = (
    f"{AIR};combustion.burn_rate=8;emitter e.temperature=900;emitter e.stop=0.05;"
    "stroke fuel.from=0.5 0.5;stroke fuel.to=0.5 0.5;stroke fuel.radius=4;stroke fuel.fuel=1"
)
# Air that is drawn in through open sides at CFL 3 misses the tolerance, as docs/method.md says.
STIRRED = f"{SMOKE};boundary.all=slip;turbulence.strength=1;turbulence.size=0.3"
FLICKER = f"{FIRE};emitter e.noise=0.8;emitter e.noise_size=0.15"
BAR = f"{HEAT};fluid.cooling=4;emitter e.radius=;emitter e.shape=box;emitter e.size=0.4 0.15"
CAPSULE = f"{FIRE};emitter e.shape=capsule"
SURFACE = f"{SMOKE};emitter e.emit_from=surface;emitter e.thickness=0.06"
SWEEPING = f"{SMOKE};emitter e.path=0: 0.3 0.35 | 0.5: 0.7 0.35"
CONFINED = f"{JET};fluid.confinement=6"
TABLE = (
    f"{FIRE};obstacle table.shape=box;obstacle table.center=0.5 0.105;obstacle table.size=0.6 0.21"
)
# Weak gravity and much viscosity keep the physical model laminar.
GAS = (
    f"{AIR};combustion.model=physical;fluid.gravity=1;fluid.viscosity=0.01;emitter e.density_rate=1"
)
LIGHT_GAS = f"{GAS};fluid.density_ratio=0.4"
# The jet outweighs the stirring of the flame, which follows the cell size.
BURNER = f"{GAS};emitter e.density_rate=;emitter e.power=10;emitter e.velocity=0.2 0.6"

# A key, its scene, and its value. Each {LOW..HIGH} in it is drawn evenly on a logarithmic scale.
CASES = [
    ("emitter e.path", FIRE, "0: 0.2 0.3 | {0.05..0.2}: 0.8 0.3 | 0.45: 0.3 0.5"),
    ("emitter e.loop", f"{HEAT};emitter e.path=0: 0.3 0.3 | 0.03: 0.7 0.3 | 0.07: 0.3 0.3", "on"),
    ("emitter e.shape", FIRE, "capsule"),
    ("emitter e.center", TABLE, "{0.3..0.7} {0.3..0.36}"),
    ("emitter e.radius", FIRE, "{0.09..0.12}"),
    ("emitter e.size", BAR, "{0.2..0.5} {0.2..0.3}"),
    ("emitter e.length", CAPSULE, "{0.02..0.15}"),
    ("emitter e.rotation", BAR, "{20..80}"),
    ("emitter e.spin", BAR, "{300..9000}"),
    ("emitter e.spin", JET, "{1000..9000}"),
    ("emitter e.density", f"{SMOKE};fluid.density_decay=8", "{0.5..2}"),
    ("emitter e.temperature", f"{HEAT};fluid.cooling=8;fluid.radiation=300", "{300..1200}"),
    ("emitter e.fuel", FIRE, "{0.3..0.8}"),
    ("emitter e.velocity", FIRE, "{0.2..1} {0.5..1.5}"),
    ("emitter e.color", SMOKE, "{0.1..0.7} 0.5 0.2"),
    ("emitter e.density_rate", SMOKE, "{4..10}"),
    ("emitter e.temperature_rate", f"{FIRE};emitter e.temperature=0", "{3000..9000}"),
    ("emitter e.fuel_rate", f"{FIRE};emitter e.fuel=0", "{2..10}"),
    ("emitter e.softness", FIRE, "{0.04..0.1}"),
    ("emitter e.start", FIRE, "{0.05..0.25}"),
    ("emitter e.velocity", JET, "0 {1..2}"),
    ("emitter e.start", JET, "{0.05..0.25}"),
    ("emitter e.stop", FIRE, "{0.01..0.3}"),
    ("emitter e.stop", JET, "{0.1..0.3}"),
    ("emitter e.noise", f"{FIRE};emitter e.noise_size=0.15", "{0.5..1}"),
    ("emitter e.noise_size", FLICKER, "{0.2..0.3}"),
    ("emitter e.noise_rate", FLICKER, "{10..60}"),
    ("emitter e.noise_rate", f"{JET};emitter e.noise=0.8;emitter e.noise_size=0.2", "{10..60}"),
    ("emitter e.seed", FLICKER, "7"),
    ("emitter e.emit_from", f"{SMOKE};emitter e.thickness=0.06", "surface"),
    ("emitter e.thickness", SURFACE, "{0.08..0.12}"),
    ("emitter e.normal_speed", SMOKE, "{0.2..0.5}"),
    ("emitter e.inherit", SWEEPING, "{0.5..1}"),
    ("emitter e.collide", SURFACE, "on"),
    ("fluid.density_buoyancy", SMOKE, "-{0.5..2}"),
    ("fluid.heat_buoyancy", FIRE, "{0.001..0.002}"),
    ("fluid.confinement", JET, "{3..10}"),
    ("fluid.confinement_mask", CONFINED, "smoke"),
    ("fluid.confinement_mask_level", f"{CONFINED};fluid.confinement_mask=smoke", "{0.5..2}"),
    ("fluid.viscosity", JET, "{0.01..0.1}"),
    ("fluid.heat_diffusion", FIRE, "{0.003..0.03}"),
    ("fluid.density_diffusion", SMOKE, "{0.003..0.03}"),
    ("fluid.density_decay", SMOKE, "{2..60}"),
    ("fluid.density_decay", FIRE, "{2..60}"),
    ("fluid.velocity_decay", HEAT, "{2..60}"),
    ("fluid.velocity_decay", JET, "{2..20}"),
    ("fluid.cooling", HEAT, "{2..60}"),
    ("fluid.cooling", FIRE, "{4..40}"),
    ("fluid.radiation", FIRE, "{50..2000}"),
    ("fluid.radiation", HEAT, "{2000..20000}"),
    ("wind.velocity", FIRE, "{0.3..1} 0"),
    ("wind.drag", f"{SMOKE};wind.velocity=0.6 0", "{1..40}"),
    ("turbulence.strength", STIRRED, "{1.5..3}"),
    ("turbulence.size", STIRRED, "{0.4..0.6}"),
    ("turbulence.rate", STIRRED, "{5..60}"),
    ("turbulence.seed", STIRRED, "7"),
    ("turbulence.mask", STIRRED, "smoke"),
    ("turbulence.mask_level", f"{STIRRED};turbulence.mask=smoke", "{0.5..2}"),
    ("combustion.burn_rate", f"{FIRE};fluid.cooling=16", "{10..80}"),
    ("combustion.ignition", FUSE, "{500..800}"),
    ("combustion.heat", FIRE, "{2000..4000}"),
    ("combustion.soot", FIRE, "{1..3}"),
    ("combustion.soot_color", FIRE, "{0.1..0.7} 0.5 0.2"),
    ("combustion.expansion", FIRE, "{0.5..3}"),
    ("combustion.expansion", FUSE, "{0.3..1.5}"),
    ("combustion.flame_speed", FUSE, "{0.5..1.2}"),
    ("combustion.model", f"{LIGHT_GAS};combustion.model=", "physical"),
    ("combustion.fuel", BURNER, "wood"),
    ("emitter e.power", BURNER, "{4..8}"),
    ("fluid.gravity", LIGHT_GAS, "{2..4}"),
    ("fluid.density_ratio", GAS, "{1.5..3}"),
]

# These say how a file is read, and the shape that results is like any other.
FILE_KEYS = {
    f"emitter.{key}" for key in ("file", "invert", "scale", "up", "sequence_start", "sequence_fps")
}

# Confinement's force is proportional to the cell size.
DEPENDS_ON_GRID = {"fluid.confinement", "fluid.confinement_mask", "fluid.confinement_mask_level"}


def draw(key, template):
    generator = random.Random(f"{SEED} {key} {template}")

    def number(match):
        low, high = float(match[1]), float(match[2])
        return f"{low * (high / low) ** generator.random():.4g}"

    return re.sub(r"\{([\d.]+?)\.\.([\d.]+)\}", number, template)


def measure(keys, n, fps):
    """Speeds, the peak temperature and totals at the end of a run."""
    values = dict(
        pair.split("=") for pair in keys.split(";")
    )  # the last counts, unless it is empty
    keys = ";".join(f"{key}={value}" for key, value in values.items() if value)
    run = simulate(f"{keys};grid.cells={n} {n};time.fps={fps}", round(SECONDS * fps))
    u = (run["u"][0, :, 1:] + run["u"][0, :, :-1]) / 2
    v = (run["v"][0, 1:] + run["v"][0, :-1]) / 2
    speed = np.hypot(u, v)
    found = {"mean speed": np.sqrt(np.mean(speed**2)), "top speed": speed.max()}
    found["fuel burnt"] = run["fuel_burnt"]
    for field in ("density", "temperature", "fuel"):
        found[field] = run[field].mean() if field in run else 0
    if values.get("combustion.model") == "physical":
        # Its fuel waits for the eddies in one cell, so the little that is left follows their size.
        found["fuel"] += found["fuel burnt"]
    found["peak temperature"] = run["temperature"].max() if "temperature" in run else 0
    return found, run["state_hash"]


def test_there_is_a_case_for_every_key():
    keys = set()
    for heading, table in re.findall(
        r"^## `\[(\w+)(.*?)(?=^## |\Z)", flue("keys").stdout, re.M | re.S
    ):
        if heading in ("emitter", "fluid", "wind", "turbulence", "combustion"):
            keys |= {f"{heading}.{key}" for key in re.findall(r"^\| `(\w+)`", table, re.M)}
    assert keys - FILE_KEYS == {key.replace(" e.", ".") for key, _, _ in CASES}


@pytest.mark.parametrize("key, scene, template", CASES, ids=[case[0] for case in CASES])
def test_a_key_has_the_same_effect_at_any_frame_rate_and_grid(key, scene, template):
    keys = f"{scene};{key}={draw(key, template)}"
    runs = {(n, fps): measure(keys, n, fps) for n in GRIDS for fps in FRAME_RATES}
    assert runs[GRIDS[0], 24][1] != measure(scene, GRIDS[0], 24)[1], "the key has no effect"
    groups = [[n] for n in GRIDS] if key in DEPENDS_ON_GRID else [GRIDS]
    for grids in groups:
        for name in runs[grids[0], 24][0]:
            values = [runs[n, fps][0][name] for n in grids for fps in FRAME_RATES]
            assert max(values) <= (1 + TOLERANCE) * min(values) + 1e-9, (name, keys, values)
