"""Starting values for fire, smoke and water, at any size.

Each was tuned in a domain of one height. For another, lengths grow with the height and times with
its square root. That keeps the Froude number, so the flow has the same shape, and a large fire
moves as slowly as a real one."""

from dataclasses import dataclass
from typing import Any

from .catalog import DOMAIN_SECTIONS, SIDES
from .table import Table

TUNED_HEIGHT = 3  # m

# The power of the ratio of heights by which a value in each unit grows.
POWERS = {"m": 1, "s": 0.5, "m/s": 0.5, "1/s": -0.5, "K/s": -0.5, "1/m": -1, "kW": 2.5}

Settings = dict[str, Any]  # with vectors in Blender's axes


@dataclass(frozen=True)
class Preset:
    description: str
    domain: dict[str, Settings]
    emitter: Settings
    particles: Settings  # the trails of debris
    has_sparks: bool = False


OPEN_AIR = {side: "open" for side in SIDES} | {"bottom": "slip"}

FIRE = Preset(
    description="Flames, with thin dark smoke and sparks",
    domain={
        "time": {"max_cfl": 8},
        "detail": {"factor": 2},
        "boundary": OPEN_AIR,
        "fluid": {
            "heat_buoyancy": 0.005,
            "confinement": 6,
            "cooling": 2,
            "radiation": 200,
            "density_decay": 1.2,
            "velocity_decay": 1.2,
        },
        "combustion": {
            "burn_rate": 7,
            "ignition": 250,
            "heat": 2800,
            "soot": 0.5,
            "expansion": 0.6,
        },
        "turbulence": {"strength": 3, "size": 0.13, "rate": 2.5},
        "particles": {
            "kind": "embers",
            "rate": 80,
            "spread": 0.9,
            "drag": 3,
            "gravity": 0.8,
            "lifetime": 2,
            "on_hit": "die",
            "point_radius": 0.003,
        },
        "render": {
            "smoke_color": (0.2, 0.2, 0.2),
            "flame": 0,
            "reaction": 0.4,
            "sheets": 80,
            "sheet_fuel": 0.13,
            "flame_opacity_ramp": "850: 0 | 1100: 0.7 | 1500: 0.3 | 1900: 0.15 | 2500: 0.7",
            "fade": 0.08,
        },
    },
    emitter={"fuel": 0.7, "temperature": 600, "noise": 1, "noise_size": 0.12, "noise_rate": 3},
    particles={"trail_density": 2, "trail_temperature": 1200, "trail_fuel": 0.4},
    has_sparks=True,
)

BURNER = Preset(
    description="The flame that a fire of this size and power really makes, with nothing tuned",
    domain={
        "detail": {"factor": 2},
        "boundary": OPEN_AIR,
        "combustion": {"model": "physical"},
        "render": {"fade": 0.08},
    },
    # Its flame fills about half of the domain's height.
    emitter={"power": 250, "noise": 0.5, "noise_size": 0.12},
    particles={"trail_temperature": 900, "trail_fuel": 0.1},
)

SMOKE = Preset(
    description="Thick, pale smoke that billows upwards",
    domain={
        "time": {"max_cfl": 6},
        "detail": {"factor": 2},
        "boundary": OPEN_AIR,
        "fluid": {"heat_buoyancy": 0.01, "confinement": 1, "cooling": 0.3},
        "turbulence": {"strength": 1.6, "size": 0.09, "rate": 4},
        "render": {
            "smoke_color": (0.9, 0.9, 0.9),
            "opacity": 20,
            "smoke_opacity_ramp": "0.05: 0 | 0.3: 1",
            "flame": 0,
            "fade": 0.08,
        },
    },
    # Hotter smoke would be drawn as soot.
    emitter={"density": 2, "temperature": 300, "noise": 1, "noise_size": 0.1, "noise_rate": 5},
    particles={"trail_density": 2, "trail_temperature": 300},
)

WATER = Preset(
    description="A tank for liquids, open at the top",
    domain={"boundary": {"top": "open"}},
    emitter={"density": 1},
    particles={},
)

PRESETS = {"fire": FIRE, "smoke": SMOKE, "water": WATER, "burner": BURNER}  # a file keeps the index

# What the other roles start with, under any preset.
ROLE_SETTINGS: dict[str, Settings] = {
    "force": {"strength": 5, "falloff": 0.15, "eddy_size": 0.4},
    "particles": {
        "kind": "embers",
        "burst": 30,
        "velocity": (0, 0, 4),
        "spread": 2,
        "drag": 0.5,
        "lifetime": 2,
        "on_hit": "die",
        "point_radius": 0.012,
    },
}

CURVE_SPEED, CURVE_REACH = 2, 0.3  # m/s and m, of a curve force

# A preset does not clear these, since they belong to the shot.
SHOT_SECTIONS = ("time", "wind", "grid", "solver")


def tidy(value: float) -> float:
    return float(f"{value:.2g}")


def set_scaled(obj: Any, section: str, settings: Settings, table: Table, height: float) -> None:
    for name, value in settings.items():
        power = POWERS.get(table[section][name].unit)
        if power is not None:
            factor = (height / TUNED_HEIGHT) ** power
            is_vector = isinstance(value, tuple)
            value = [tidy(part * factor) for part in value] if is_vector else tidy(value * factor)
        setattr(getattr(obj.flue, section), name, value)


def apply_to_source(obj: Any, preset_name: str, table: Table, height: float) -> None:
    """Replaces what any preset has given an emitter or debris. Other roles have no such values."""
    role = obj.flue.role
    if role in ("emitter", "particles"):
        for preset in PRESETS.values():
            for name in getattr(preset, role):
                getattr(obj.flue, role).property_unset(name)
        set_scaled(obj, role, getattr(PRESETS[preset_name], role), table, height)


def set_up_object(obj: Any, preset_name: str, table: Table, height: float) -> None:
    """Gives an object the values for its role, in a domain that is `height` metres high."""
    set_scaled(obj, obj.flue.role, ROLE_SETTINGS.get(obj.flue.role, {}), table, height)
    apply_to_source(obj, preset_name, table, height)


def set_up_curve(obj: Any, height: float) -> None:
    ratio, force = height / TUNED_HEIGHT, obj.flue.force
    force.kind, obj.flue.reach = "curve", tidy(CURVE_REACH * ratio)
    force.strength = tidy(CURVE_SPEED * ratio ** POWERS["m/s"])
    force.inward = force.strength / 2


def set_up_domain(domain: Any, preset_name: str, table: Table, height: float) -> None:
    preset = PRESETS[preset_name]
    domain.flue.preset, domain.flue.use_sparks = preset_name, preset.has_sparks
    for section in DOMAIN_SECTIONS:
        if section not in SHOT_SECTIONS:
            domain.flue.property_unset(section)
        set_scaled(domain, section, preset.domain.get(section, {}), table, height)
