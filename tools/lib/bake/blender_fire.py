# The material for smoke and fire: the functions of Flue's optics.h, built from shader nodes.

from functools import partial
from typing import Any

from blender_nodes import (
    add_attribute,
    add_math,
    add_node,
    add_product,
    add_ramp,
    add_smoothstep,
    add_vector_math,
    connect,
    empty_material,
)

# Temperatures are in K above ambient.
AMBIENT = 293.15  # absolute
FIRST_GLOW = 650 - AMBIENT
UNIT_BRIGHTNESS_RISE = 1000
MAX_BRIGHTNESS = 40

# Planck's law for the physical model's soot, as in soot.c.
RED_PHOTON_KELVIN = 23587
TYPICAL_SOOT_KELVIN = 1790
MAX_RADIANCE = 2
GLOW_FADE = 400
THIN_FLAME_SHARE = 0.8

SOOT_START, SOOT_END = 300, 900  # smoke darkens between these
SOOT_MIN_ALBEDO = 0.03

BLUE_COLOR = (0.04, 0.16, 1)
BLUE_FULL, BLUE_END = 650, 1250

MAX_SHEET_RATIO = 100

PER_METRE = ("extinction", "flame", "reaction", "blue")  # of the numbers in smoke.json

# Flue's flames hide what is behind them without dimming their own far side, which no real gas can
# do. Here they absorb, but no more than this per reference length, or the core would be flat.
MAX_FLAME_EXTINCTION = 2
SELF_ABSORBED_SHARE = 0.5  # on average, light starts behind half of the flame


def add_grid(material: Any, name: str) -> Any:
    return add_attribute(material, name)[1]


def add_boundary_fade(material: Any, bake: dict[str, Any]) -> tuple[Any, Any]:
    """The factors that thin the flames and the smoke out towards the top and sides of their box."""
    if bake["fade"] == 0:
        return 1, 1
    width, depth, height = bake["size"]
    # As fractions of the box, from its middle. The floor does not fade, nor do a 2D slab's faces.
    in_world = add_node(material, "TexCoord").outputs["Object"]
    position = add_vector_math(material, "SUBTRACT", in_world, bake.get("origin", (0, 0, 0)))
    scale = (1 / width, 1 / depth, 1 / height)
    offset = add_vector_math(material, "MULTIPLY_ADD", position, scale, (-0.5, 0.5, -0.5))
    mirrored = add_vector_math(material, "MULTIPLY", offset, (-1, -1, 0))
    outwards = add_vector_math(material, "MAXIMUM", offset, mirrored)
    x, y, z = add_node(material, "SeparateXYZ", outwards).outputs
    axes = (x, y, z) if bake["dimensions"] == 3 else (x, z)
    fades = [add_smoothstep(material, axis, 0.5, 0.5 - bake["fade"]) for axis in axes]
    fade = add_product(material, *fades)
    if "plume_fade" not in bake:
        return fade, fade
    thinning = add_smoothstep(material, z, 0.5, 0.5 - bake["plume_fade"])
    return fade, add_product(material, fade, thinning)


def add_smoke(material: Any, bake: dict[str, Any], kelvin: Any, fade: Any, has_color: bool) -> Any:
    density = add_grid(material, "density")
    opacity = add_ramp(material, "Smoke opacity", bake["smoke_opacity_ramp"], density)
    color = add_ramp(material, "Smoke colour", bake["smoke_color_ramp"], density)
    tinted = add_vector_math(material, "MULTIPLY", color, bake["smoke_color"])
    darkening = add_node(material, "MapRange", kelvin, SOOT_START, SOOT_END, 1, SOOT_MIN_ALBEDO)
    albedo = add_vector_math(material, "MULTIPLY", tinted, darkening.outputs[0])
    shader = add_node(material, "VolumePrincipled", albedo)
    shader.inputs["Color Attribute"].default_value = "color" if has_color else ""
    shader.inputs["Anisotropy"].default_value = bake["anisotropy"] / 2  # Flue scatters half evenly
    is_shadow = add_node(material, "LightPath").outputs["Is Shadow Ray"]
    shadow = add_math(material, "MULTIPLY_ADD", is_shadow, bake["shadow"] - 1, 1)
    # The node multiplies this by the density grid.
    connect(
        shader.inputs["Density"], add_product(material, opacity, fade, shadow, bake["extinction"])
    )
    return shader.outputs[0]


def add_radiance(material: Any, bake: dict[str, Any], kelvin: Any) -> Any:
    """Only a bake of the physical model has a `smoke_glow`."""
    math = partial(add_math, material)
    if "smoke_glow" in bake:
        slope = bake["soot_span"] / bake["typical_temperature"]
        soot = math("MULTIPLY_ADD", kelvin, slope, TYPICAL_SOOT_KELVIN - bake["soot_span"])
        coolness = math("DIVIDE", RED_PHOTON_KELVIN, soot)
        planck = math(
            "EXPONENT", math("SUBTRACT", RED_PHOTON_KELVIN / TYPICAL_SOOT_KELVIN, coolness)
        )
        fade_in = add_smoothstep(material, kelvin, FIRST_GLOW, FIRST_GLOW + GLOW_FADE)
        light, limit = math("MULTIPLY", planck, fade_in), MAX_RADIANCE
    else:
        rise = math("MAXIMUM", math("SUBTRACT", kelvin, FIRST_GLOW), 0)
        light, limit = math("POWER", math("DIVIDE", rise, UNIT_BRIGHTNESS_RISE), 3), MAX_BRIGHTNESS
    return math("DIVIDE", light, math("MULTIPLY_ADD", light, 1 / limit, 1))


def add_flame_brightness(
    material: Any, bake: dict[str, Any], kelvin: Any, burn_rate: Any, smoke_fade: Any
) -> Any:
    math = partial(add_math, material)
    strength = math("MULTIPLY_ADD", burn_rate, bake["reaction"], bake["flame"])
    # The sheet is 4 u^7 / (1 + u^8)^2. The node gives 0 for a division by 0.
    u = math("MINIMUM", math("DIVIDE", burn_rate, bake["sheet_rate"]), MAX_SHEET_RATIO)
    root = math("DIVIDE", math("POWER", u, 3.5), math("ADD", math("POWER", u, 8), 1))
    sheet = math("MULTIPLY_ADD", math("MULTIPLY", root, root), 4 * bake["sheets"], 1)
    opacity = add_ramp(material, "Flame opacity", bake["flame_opacity_ramp"], kelvin)
    strength = math("MULTIPLY", strength, sheet)
    if "smoke_glow" in bake:
        density = add_product(material, add_grid(material, "density"), smoke_fade)
        strength = math("MULTIPLY_ADD", density, bake["extinction"] * bake["smoke_glow"], strength)
    return add_product(material, add_radiance(material, bake, kelvin), strength, opacity)


def add_flame(
    material: Any, bake: dict[str, Any], kelvin: Any, burn_rate: Any, smoke_fade: Any
) -> Any:
    add, math = partial(add_node, material), partial(add_math, material)
    brightness = add_flame_brightness(material, bake, kelvin, burn_rate, smoke_fade)
    color = add_ramp(material, "Flame colour", bake["flame_color_ramp"], kelvin)
    red, green, blue = add("SeparateXYZ", color).outputs
    peak = math("MAXIMUM", red, math("MAXIMUM", green, blue))
    cover = add_product(material, brightness, peak, bake["flame_opacity"])
    cover = math("MINIMUM", cover, MAX_FLAME_EXTINCTION / bake["reference_length"])
    # The flame is brightened by about what it absorbs of its own light, which is less in thick
    # smoke, where only its near side shows.
    density = add_grid(material, "density")
    per_depth = math("MULTIPLY_ADD", density, bake["extinction"], 1 / bake["reference_length"])
    gain = math("MULTIPLY_ADD", math("DIVIDE", cover, per_depth), SELF_ABSORBED_SHARE, 1)
    is_cool = add_smoothstep(material, kelvin, BLUE_END, BLUE_FULL)
    cool_light = add_product(material, burn_rate, is_cool, bake["blue"])
    shader = add("VolumeAbsorption", (0, 0, 0, 1), cover).outputs[0]
    hot = add("Emission", color, math("MULTIPLY", brightness, gain))
    cool = add("Emission", (*BLUE_COLOR, 1), cool_light)
    for emission in hot, cool:
        shader = add("AddShader", shader, emission.outputs[0]).outputs[0]
    return shader


def add_shining_temperature(material: Any, bake: dict[str, Any]) -> Any:
    """In the physical model, gas that burns fast holds flames that are hotter than its mean."""
    math = partial(add_math, material)
    temperature = add_grid(material, "temperature")  # absolute kelvin / 1000
    if "typical_burn_rate" not in bake:
        return temperature
    burn_rate = add_grid(material, "flame")
    share = math("DIVIDE", burn_rate, math("ADD", burn_rate, bake["typical_burn_rate"]))
    thin_flame = AMBIENT + THIN_FLAME_SHARE * bake["typical_temperature"]
    shortfall = math("MAXIMUM", math("SUBTRACT", thin_flame / 1000, temperature), 0)
    return math("MULTIPLY_ADD", share, shortfall, temperature)


def fire_material(index: dict[str, Any], has_color: bool, unit_scale: float) -> Any:
    """`unit_scale` is the length of one of Blender's units, in metres."""
    bake = index | {name: index[name] * unit_scale for name in PER_METRE}
    bake["reference_length"] /= unit_scale
    material = empty_material("Flue fire")
    add, math = partial(add_node, material), partial(add_math, material)
    fade, smoke_fade = add_boundary_fade(material, bake)
    temperature = add_shining_temperature(material, bake)
    scale = bake["temperature_scale"]
    unfaded = math("MULTIPLY_ADD", temperature, 1000 * scale, -AMBIENT * scale)
    kelvin = add_product(material, unfaded, fade)
    burn_rate = add_product(material, add_grid(material, "flame"), fade)

    # Cycles skips the nodes of a shader that is mixed out, which saves time in cool smoke. Flames
    # cast no shadow, as in Flue.
    is_glowing = math("GREATER_THAN", kelvin, FIRST_GLOW)
    if bake["blue"] > 0:
        is_glowing = math("MAXIMUM", is_glowing, math("GREATER_THAN", burn_rate, 0))
    shows = math("GREATER_THAN", is_glowing, add("LightPath").outputs["Is Shadow Ray"])
    flame = add("MixShader", shows)
    connect(flame.inputs[2], add_flame(material, bake, kelvin, burn_rate, smoke_fade))
    smoke = add_smoke(material, bake, kelvin, smoke_fade, has_color)
    gas = add("AddShader", smoke, flame.outputs[0])
    connect(add("OutputMaterial").inputs["Volume"], gas.outputs[0])
    return material
