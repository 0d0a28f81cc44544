"""Which of Flue's keys the add-on offers, and which of those an artist reaches for first.

A key that is not named here is offered under More, so a new one needs no change to the add-on."""

from .table import Key, Table

# An object's role is the kind of section that it becomes.
ROLES = {
    "emitter": ("Emitter", "Gives off smoke, heat, fuel or wind", "OUTLINER_OB_VOLUME"),
    "obstacle": ("Obstacle", "Blocks the air and liquids", "MOD_PHYSICS"),
    "force": ("Force", "Pushes, swirls, slows or swallows the fluid", "FORCE_VORTEX"),
    "liquid": ("Liquid", "Is filled with a liquid once", "MOD_FLUIDSIM"),
    "tap": ("Tap", "Keeps giving liquid", "MOD_FLUID"),
    "drain": ("Drain", "Removes liquid", "TRIA_DOWN_BAR"),
    "particles": ("Debris", "Throws particles, which can trail smoke and fire", "PARTICLES"),
}

# The domain's sections, with their titles. Its particles are the sparks that flames give off.
DOMAIN_SECTIONS = {
    "time": "Time",
    "fluid": "Air",
    "combustion": "Burning",
    "turbulence": "Turbulence",
    "wind": "Wind",
    "liquids": "Liquids",
    "particles": "Sparks",
    "render": "Look",
    "detail": "Detail",
    "boundary": "Sides",
    "grid": "Grid",
    "solver": "Solver",
}

SIDES = ("left", "right", "bottom", "top", "back", "front")

# Times that the interface gives as frames of the shot.
FRAME_KEYS = ("start", "time", "stop")

# These come from the objects themselves, and from the shot.
SHAPE_KEYS = """loop shape center radius size length invert scale up
    sequence_start sequence_fps""".split()
DERIVED_KEYS = {
    "grid": ["height", "origin"],
    "time": ["dt", "fps", "frames", "first_frame"],
    "boundary": ["all"],
    "particles": [*SHAPE_KEYS, "source"],
}

# The keys of [render] that Blender's material follows. The rest light and frame Flue's own pictures.
LOOK_KEYS = """opacity smoke_color flame reaction temperature_scale flame_color_ramp exposure blue
    flame_opacity sheets sheet_fuel flame_opacity_ramp smoke_color_ramp smoke_opacity_ramp shadow
    anisotropy fade""".split()

FIRST_KEYS = {
    "emitter": """power fuel temperature density color emit_from collide normal_speed velocity
        inherit noise start stop""",
    "obstacle": "surface start stop",
    "force": "kind strength falloff mask start stop",
    "liquid": "color viscosity velocity time",
    "tap": "velocity color viscosity start stop",
    "drain": "start stop",
    "particles": """kind rate burst velocity spread lifetime point_radius trail_density
        trail_temperature trail_fuel time""",
    "time": "speed run_up",
    "fluid": "heat_buoyancy density_buoyancy confinement cooling density_decay",
    "combustion": "model fuel burn_rate heat soot expansion",
    "turbulence": "strength size rate",
    "wind": "velocity drag",
    "liquids": "gravity smoothing",
    "render": "opacity smoke_color flame reaction temperature_scale flame_color_ramp",
    "detail": "factor strength",
    "boundary": " ".join(SIDES),
    "grid": "follow",
    "solver": "advection tolerance",
}

# The keys that only some kinds of force use. They are shown after its strength.
FORCE_KEYS = {
    "push": ["direction"],
    "vortex": ["inward", "lift", "direction"],
    "curve": ["inward"],
    "turbulence": ["eddy_size", "octaves", "rate", "seed"],
}

# The table gives a force's strength and `inward` in m/s², which these kinds replace.
FORCE_UNITS = {"curve": "m/s", "sink": "m/s", "burst": "m/s", "drag": "1/s"}


def offered_keys(table: Table, section: str) -> dict[str, Key]:
    derived = DERIVED_KEYS.get(section, SHAPE_KEYS if section in ROLES else [])
    return {
        name: key
        for name, key in table[section].items()
        if name not in derived
        and (key.type != "text" or name in FRAME_KEYS)
        and (section != "render" or name in LOOK_KEYS)
    }


def used_keys(table: Table, section: str, force_kind: str) -> dict[str, Key]:
    """The offered keys, less those of other kinds of force."""
    keys = offered_keys(table, section)
    if section != "force":
        return keys
    unused = set().union(*FORCE_KEYS.values()) - set(FORCE_KEYS.get(force_kind, []))
    return {name: key for name, key in keys.items() if name not in unused}


def first_keys(section: str, force_kind: str) -> list[str]:
    names = FIRST_KEYS[section].split()
    if section == "force":
        names[2:2] = FORCE_KEYS.get(force_kind, [])
    return names
