# Gives a new Blender scene the camera, light, sky, ground and tone curve of a Flue scene.

from collections.abc import Callable
from functools import partial
from importlib import import_module
from math import pi, radians, sqrt
from typing import Any

import bpy
from blender_bake import read_index
from blender_nodes import (
    add_node,
    add_ramp,
    add_smoothstep,
    connect,
    empty_material,
    stop_sampling_as_light,
    with_empty_tree,
)
from mathutils import Matrix, Vector

SAMPLES = 64
VOLUME_BOUNCES = 3
MAX_CROSSINGS = 64  # of the boxes round the smoke; a ray that runs out of them turns black

BLACK_SMOKE_GAIN, WHITE_SMOKE_GAIN = 4.5, 2
SUN_ANGLE = radians(3)

WHITE_LIGHT = 24  # the tone curve ends here
TONE_CURVE_LIGHTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 9, 14)

# The glow is a mean of blurs with these radii, as fractions of the picture's longer side.
GLOW_RADII = (0.02, 0.07, 0.2)


def sun_gain(bake: dict[str, Any]) -> float:
    """Flue lights smoke more strongly than physics would, beside a surface. So the sun is this much
    stronger, and the ground this much darker. Pale smoke needs less, as its light bounces more."""
    return float(
        BLACK_SMOKE_GAIN + (WHITE_SMOKE_GAIN - BLACK_SMOKE_GAIN) * max(bake["smoke_color"])
    )


def start_up_object(scene: Any, name: str, make_data: Callable[[], Any]) -> Any:
    """Returns the start-up scene's object, or a new one if that has been deleted."""
    found = scene.objects.get(name)
    if not found:
        found = bpy.data.objects.new(name, make_data())
        scene.collection.objects.link(found)
    return found


def place_camera(camera: Any, bake: dict[str, Any], view: dict[str, Any], turn: float) -> None:
    """`view` describes a camera, which is turned by an angle about its target's vertical."""
    lens = camera.data
    lens.sensor_fit = "HORIZONTAL"
    width, height = view["picture"]
    view_width = view["view_height"] * width / height
    if view["camera_inverse_distance"] > 0:
        distance = 1 / view["camera_inverse_distance"]
        lens.type, lens.lens = "PERSP", lens.sensor_width * distance / view_width
    else:
        distance = 2 * max(bake["size"])
        lens.type, lens.ortho_scale = "ORTHO", view_width
    lens.clip_start = distance / 100
    lens.clip_end = (distance + max(bake["size"])) * (10 + bake["ground_size"])
    back, up = Vector(view["camera_back"]), Vector(view["camera_up"])
    axes = Matrix.Rotation(turn, 3, "Z") @ Matrix((up.cross(back), up, back)).transposed()
    camera.location = Vector(view["camera_target"]) + axes.col[2] * distance
    camera.rotation_euler = axes.to_euler("XYZ", camera.rotation_euler)


def set_camera(scene: Any, folder: str, bake: dict[str, Any]) -> None:
    """A bake has a file for each frame of any camera but a plain orbit."""
    scene.render.resolution_x, scene.render.resolution_y = bake["picture"]
    scene.render.resolution_percentage = 100
    camera = start_up_object(scene, "Camera", lambda: bpy.data.cameras.new("Camera"))
    scene.camera = camera
    frames = range(bake["first"], bake["last"] + 1)
    views = [read_index(folder, f"camera_{frame:04d}.json") for frame in frames]
    is_animated = bake["orbit"] != 0 or any(view != views[0] for view in views)
    for frame, view in zip(frames, views, strict=True):
        seconds = (frame - bake["first_frame"] + 1) / bake["fps"]
        place_camera(camera, bake, view or bake, 0 if view else radians(bake["orbit"] * seconds))
        if is_animated:
            camera.keyframe_insert("location", frame=frame)
            camera.keyframe_insert("rotation_euler", frame=frame)
            for setting in "lens", "ortho_scale", "clip_start", "clip_end":
                camera.data.keyframe_insert(setting, frame=frame)


def set_sun(scene: Any, bake: dict[str, Any]) -> None:
    lamp = start_up_object(scene, "Light", lambda: bpy.data.lights.new("Light", "SUN"))
    lamp.data.type = "SUN"
    lamp.rotation_euler = Vector(bake["light"]).to_track_quat("Z", "Y").to_euler()
    strength = max(bake["light_color"])
    lamp.data.color = [channel / (strength or 1) for channel in bake["light_color"]]
    lamp.data.energy = pi * sun_gain(bake) * strength
    lamp.data.angle = SUN_ANGLE


def tone_curve(light: float) -> float:
    return 1 - 1 / (1 + light + light * light / 2)


def light_of_color(color: list[float]) -> list[float]:
    """The inverse of the tone curve."""
    return [sqrt(2 / (1 - min(value, tone_curve(WHITE_LIGHT))) - 1) - 1 for value in color]


def set_world(scene: Any, bake: dict[str, Any]) -> None:
    """The camera sees the background's gradient, and all else is lit by the ambient light."""
    world = scene.world = with_empty_tree(bpy.data.worlds.new("Flue"))
    world.cycles.sampling_method = "NONE"  # the light is even, so sampling it only adds noise
    add = partial(add_node, world)
    height = add("SeparateXYZ", add("TexCoord").outputs["Window"]).outputs["Y"]
    stops = [(0, *light_of_color(bake["background"])), (1, *light_of_color(bake["background_top"]))]
    ambient = add("Background", (*bake["ambient"], 1))
    backdrop = add("Background", add_ramp(world, "Background", stops, height))
    is_seen = add("LightPath").outputs["Is Camera Ray"]
    both = add("MixShader", is_seen, ambient.outputs[0], backdrop.outputs[0])
    add("OutputWorld", both.outputs[0])


def add_ground(scene: Any, bake: dict[str, Any]) -> None:
    """A square under the box, which fades out in a circle."""
    material = empty_material("Flue ground")
    add = partial(add_node, material)
    albedo = [channel / sun_gain(bake) for channel in bake["ground"]]
    # It emits the ambient light that its darker colour loses.
    lost = [channel * light for channel, light in zip(albedo, bake["ambient"], strict=True)]
    glow = add("Emission", (*lost, 1), sun_gain(bake) - 1)
    surface = add("AddShader", add("BsdfDiffuse", (*albedo, 1)).outputs[0], glow.outputs[0])
    stop_sampling_as_light(material)
    distance = add("VectorMath", add("TexCoord").outputs["Object"])
    distance.operation = "LENGTH"
    opacity = add_smoothstep(material, distance.outputs["Value"], 1, 0)
    faded = add("MixShader", opacity, add("BsdfTransparent").outputs[0], surface.outputs[0])
    add("OutputMaterial", faded.outputs[0])

    mesh = bpy.data.meshes.new("Flue ground")
    mesh.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [(0, 1, 2, 3)])
    mesh.materials.append(material)
    ground = bpy.data.objects.new("Flue ground", mesh)
    scene.collection.objects.link(ground)
    width, depth, height = bake["size"]
    # Just under the floor, since Cycles loses a volume's boundary where a surface lies in it.
    ground.location = Vector(bake["origin"]) + Vector((width / 2, -depth / 2, -1e-3 * height))
    ground.scale = [bake["ground_size"] * max(bake["size"])] * 3


def set_tone_curve(scene: Any) -> None:
    view = scene.view_settings
    view.view_transform = "Standard"
    view.use_curve_mapping = True
    mapping = view.curve_mapping
    mapping.white_level = [WHITE_LIGHT] * 3
    for light in TONE_CURVE_LIGHTS:
        mapping.curves[3].points.new(light / WHITE_LIGHT, tone_curve(light))
    mapping.update()


def add_glow(scene: Any, bake: dict[str, Any]) -> None:
    """In the compositor, adds blurred copies of the emitted light."""
    scene.view_layers[0].use_pass_emit = True
    scene.use_nodes = True
    nodes = scene.node_tree.nodes
    layers = nodes["Render Layers"].outputs
    picture = layers["Image"]
    width, height = bake["picture"]
    for radius in GLOW_RADII:
        blur = nodes.new("CompositorNodeBlur")
        blur.filter_type, blur.use_relative = "FAST_GAUSS", True
        percent = 100 * radius * max(width, height)
        blur.factor_x, blur.factor_y = percent / width, percent / height
        connect(blur.inputs["Image"], layers["Emit"])
        total = nodes.new("CompositorNodeMixRGB")
        total.blend_type = "ADD"
        inputs = (bake["glow"] / len(GLOW_RADII), picture, blur.outputs[0])
        for socket, value in zip(total.inputs, inputs, strict=True):
            connect(socket, value)
        picture = total.outputs[0]
    connect(nodes["Composite"].inputs["Image"], picture)


def set_stage(scene: Any, folder: str, bake: dict[str, Any]) -> None:
    scene.render.engine = "CYCLES"
    scene.cycles.samples = SAMPLES
    scene.cycles.volume_bounces = VOLUME_BOUNCES
    scene.cycles.transparent_max_bounces = MAX_CROSSINGS
    # Some builds have no denoiser, and then refuse to render with one.
    scene.cycles.use_denoising = bool(import_module("_cycles").with_openimagedenoise)
    set_camera(scene, folder, bake)
    set_sun(scene, bake)
    set_world(scene, bake)
    if any(bake["ground"]):
        add_ground(scene, bake)
    set_tone_curve(scene)
    if bake["glow"] > 0 and bpy.app.version < (4, 5):  # later versions have other blur nodes
        add_glow(scene, bake)
