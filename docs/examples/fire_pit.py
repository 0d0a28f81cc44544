"""Builds the set for the tutorial's fire in Blender: logs, coals, stones, earth and firelight.

    blender -P fire/open_in_blender.py -P fire_pit.py

A bake has no obstacles, so the logs are read from fire.ini, beside the bake's folder. Cycles finds
a volume's light only by chance, which is noisy, so a lamp in the flames lights the set instead.
The smoke hardly shows at night and takes most of the time, so it is left out.
"""

import configparser
import random
from math import cos, radians, sin, tau
from pathlib import Path
from typing import Any

import bmesh
import bpy
from mathutils import Euler, Matrix, Vector, noise

FLUE_TO_BLENDER = Matrix.Rotation(radians(90), 4, "X")  # Flue has y up, and Blender z

RING_RADIUS, STONE_RADIUS, STONES = 0.5, 0.075, 19  # lengths are in metres
BED_RADIUS, COAL_RADIUS, COALS = 0.3, 0.022, 260
GRAVEL_REACH, GRAVEL_RADIUS, PEBBLES = 1.6, 0.011, 900
EMBER_COLOR = (1, 0.12, 0.008, 1)
FIRELIGHT_COLOR = (1, 0.28, 0.06)
LAMP_HEIGHT, LAMP_RADIUS, LAMP_WATTS = 0.45, 0.1, 105
COOLEST_FLAME = 1.1  # absolute kelvin / 1000; flame_opacity_ramp hides all that is cooler
EXPOSURE = 0.55  # at 1 the flames' folds merge into a flat yellow
CAMERA_SHIFT = -0.04  # of the picture's width; it brings in the near stones and hides the horizon
SAMPLES = 8

Color = tuple[float, float, float]


def add_node(material: Any, kind: str, inputs: dict[str | int, Any], **settings: str) -> Any:
    """Each input is a value or another node's output. Returns the new node's outputs."""
    node = material.node_tree.nodes.new(f"ShaderNode{kind}")
    for name, setting in settings.items():
        setattr(node, name, setting)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            material.node_tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node.outputs


def rough_material(name: str, color: Color, grain: Color, glow: float = 0) -> Any:
    """A mottled surface with `grain` bumps to the metre along each axis. With a `glow` it is
    cracked like charcoal, and the cracks shine near the middle of the fire."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes.clear()
    if bpy.app.version < (3, 5):  # the embers are too dim to be worth sampling as lights
        material.cycles.sample_as_light = False
    else:
        material.cycles.emission_sampling = "NONE"

    def add(kind: str, inputs: dict[str | int, Any], **settings: str) -> Any:
        return add_node(material, kind, inputs, **settings)[0]

    def remap(value: Any, start: float, end: float, first: Any, last: Any) -> Any:
        return add("MapRange", {0: value, 1: start, 2: end, 3: first, 4: last})

    own_place = add_node(material, "TexCoord", {})["Object"]
    place = add("VectorMath", {0: own_place, 1: grain}, operation="MULTIPLY")
    mottle = add("TexNoise", {"Vector": place, "Scale": 1, "Detail": 4, "Roughness": 0.7})
    height, shade, light = mottle, remap(mottle, 0.3, 0.7, 0.3, 1.3), 0
    if glow:
        edge = add("TexVoronoi", {"Vector": place, "Scale": 1}, feature="DISTANCE_TO_EDGE")
        height = add("Math", {0: remap(edge, 0, 0.15, 0, 1), 1: mottle}, operation="ADD")
        in_world = add("NewGeometry", {})
        middle: dict[str | int, Any] = {0: in_world, 1: (0, 0, 0.1)}
        distance = add_node(material, "VectorMath", middle, operation="DISTANCE")["Value"]
        patches = add("TexNoise", {"Vector": in_world, "Scale": 14, "Detail": 1})
        heat = remap(distance, 0.1, 0.32, remap(patches, 0.48, 0.72, 0, glow), 0)
        light = remap(edge, 0, 0.07, heat, add("Math", {0: heat, 1: 0.015}, operation="MULTIPLY"))
    albedo = add("VectorMath", {0: color, "Scale": shade}, operation="SCALE")
    normal = add("Bump", {"Height": height, "Distance": 0.012})
    matt = add("BsdfDiffuse", {"Color": albedo, "Normal": normal})
    ember = add("Emission", {"Color": EMBER_COLOR, "Strength": light})
    add_node(material, "OutputMaterial", {0: add("AddShader", {0: matt, 1: ember})})
    return material


def add_object(name: str, shape: Any, material: Any) -> Any:
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    mesh.materials.append(material)
    added = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_log(keys: configparser.SectionProxy, material: Any) -> None:
    """A knotty cylinder, where the scene has its obstacle."""
    radius, length = float(keys["radius"]), float(keys["length"])
    center = Vector([float(word) for word in keys["center"].split()])
    rotation = Euler([radians(float(word)) for word in keys["rotation"].split()])
    shape = bmesh.new()
    bmesh.ops.create_cone(
        shape, cap_ends=True, segments=32, radius1=radius, radius2=radius, depth=length
    )
    long_edges = [edge for edge in shape.edges if edge.calc_length() > length / 2]
    bmesh.ops.subdivide_edges(shape, edges=long_edges, cuts=40)
    for vertex in shape.verts:
        knots = noise.fractal(vertex.co * Vector((30, 30, 8)) + 50 * center, 0.8, 2, 3)
        vertex.co.xy *= 1.05 + 0.25 * knots
    placing = Matrix.LocRotScale(center, rotation, None)
    log = add_object(keys.name, shape, material)
    log.matrix_world = FLUE_TO_BLENDER @ placing @ FLUE_TO_BLENDER.inverted()


def add_lumps(
    name: str, places: list[tuple[float, float]], radius: float, divisions: int, material: Any
) -> None:
    """Uneven balls on the ground. A place is a distance from the fire and an angle round it."""
    ball = bmesh.new()
    bmesh.ops.create_icosphere(ball, subdivisions=divisions, radius=1)
    shape = bmesh.new()
    for distance, angle in places:
        size = Vector([radius * random.uniform(0.6, 1.3) for _ in range(3)]) * Vector((1, 1, 0.7))
        center = Vector((distance * cos(angle), distance * sin(angle), 0.3 * size.z))
        points = [
            shape.verts.new(center + size * v.co * (1 + 0.4 * noise.noise(v.co + 40 * center)))
            for v in ball.verts
        ]
        for face in ball.faces:
            shape.faces.new([points[v.index] for v in face.verts]).smooth = divisions > 2
    add_object(name, shape, material)


def scattered(count: int, reach: float) -> list[tuple[float, float]]:
    return [(reach * random.random() ** 0.6, tau * random.random()) for _ in range(count)]


def light_with_a_lamp(scene: Any) -> None:
    """The sun becomes the lamp, since a single light gives the least noise."""
    lamp = scene.objects["Light"]
    lamp.data = bpy.data.lights.new("Firelight", "POINT")
    lamp.data.color = FIRELIGHT_COLOR
    lamp.data.energy = LAMP_WATTS
    lamp.data.shadow_soft_size = LAMP_RADIUS
    lamp.location = (0, 0, LAMP_HEIGHT)
    fire = scene.objects["Flue"]
    fire.visible_diffuse = fire.visible_shadow = False
    scene.cycles.diffuse_bounces = 0


def leave_out_smoke(volume: Any) -> None:
    nodes = volume.materials[0].node_tree.nodes
    nodes.remove(next(node for node in nodes if node.type == "PRINCIPLED_VOLUME"))
    volume.render.clipping = COOLEST_FLAME  # Cycles skips the voxels where all grids are below it


def main() -> None:
    random.seed(1)
    flue_scene = configparser.ConfigParser(inline_comment_prefixes=";", strict=False)
    bake = Path(bpy.path.abspath(bpy.data.volumes["Flue"].filepath)).resolve().parent
    flue_scene.read_string((bake.parent / "fire.ini").read_text(encoding="utf-8-sig"))
    bark = rough_material("Bark", (0.045, 0.034, 0.028), (60, 60, 22), glow=8)
    for name in flue_scene.sections():
        if name.startswith("obstacle log"):
            add_log(flue_scene[name], bark)

    coal = rough_material("Coal", (0.025, 0.022, 0.02), (55, 55, 55), glow=18)
    stone = rough_material("Stone", (0.13, 0.135, 0.145), (30, 30, 30))
    ring = [(RING_RADIUS * random.uniform(0.95, 1.05), tau * k / STONES) for k in range(STONES)]
    add_lumps("Coals", scattered(COALS, BED_RADIUS), COAL_RADIUS, 1, coal)
    add_lumps("Stones", ring, STONE_RADIUS, 4, stone)
    add_lumps("Gravel", scattered(PEBBLES, GRAVEL_REACH), GRAVEL_RADIUS, 1, stone)

    earth = bmesh.new()
    bmesh.ops.create_circle(earth, cap_ends=True, segments=32, radius=1000)
    ground = add_object(
        "Earth", earth, rough_material("Earth", (0.045, 0.038, 0.033), (16, 16, 16))
    )
    scene = bpy.context.scene
    ground.location = scene.objects["Flue ground"].location
    bpy.data.objects.remove(scene.objects["Flue ground"])
    light_with_a_lamp(scene)
    leave_out_smoke(scene.objects["Flue"].data)
    scene.cycles.samples = SAMPLES
    scene.cycles.film_exposure = EXPOSURE
    scene.camera.data.shift_y = CAMERA_SHIFT


main()
