#!/usr/bin/python3
"""Renders bakes in headless Blender, and looks at the pictures and at what became of the scene.

tests/tools/check_blender.py [FOLDER_FOR_PICTURES]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np  # noqa: E402
from PIL import Image  # noqa: E402
from running import ROOT, flue, sets  # noqa: E402

VIEW = 1.35  # m of x and z that the picture covers, from the origin
PIXELS = 200
FIRE_X = 0.3  # m

# These run in Blender. The camera looks along +y, without perspective.
CAMERA_SCRIPT = f"""
import bpy, sys
scene = bpy.context.scene
scene.camera.location = ({VIEW / 2}, -5, {VIEW / 2})
scene.camera.rotation_euler = (1.5708, 0, 0)
scene.camera.data.type = "ORTHO"
scene.camera.data.ortho_scale = {VIEW}
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.render.resolution_x = scene.render.resolution_y = {PIXELS}

def render(name):
    scene.render.filepath = sys.argv[-1] + "/" + name
    bpy.ops.render.render(write_still=True)
"""

FIRE_SCRIPT = """
assert round(scene.render.fps / scene.render.fps_base) == 6
assert (scene.frame_start, scene.frame_end) == (1, 5)
render("fire.png")
"""

START_SHOT_SCRIPT = """
import bpy
scene = bpy.context.scene
scene.frame_start, scene.frame_end = 1001, 1100
scene.frame_set(1003)
scene.render.fps = 25
"""

SHOT_SCRIPT = """
assert (scene.frame_start, scene.frame_end, scene.frame_current) == (1001, 1100, 1003)
assert scene.objects["Light"].data.type == "POINT" and not scene.view_settings.use_curve_mapping
assert scene.render.fps / scene.render.fps_base == 25
scene.render.use_motion_blur = True
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.5, 0.5, 0.5, 1)
render("red_smoke.png")
scene.frame_set(1001)
render("white_smoke.png")
"""

# White smoke, which turns red in the third frame.
LATE_COLOR_SCENE = """
[grid]
cells = 16 16 16
[time]
fps = 10
[stroke white]
time = 0
from = 0.5 0.5 0.5
to = 0.5 0.5 0.5
radius = 0.3
density = 1
[stroke red]
time = 0.2
from = 0.5 0.5 0.5
to = 0.5 0.5 0.5
radius = 0.4
density = 2
color = 1 0 0
"""


# A pool of water, and a block of red liquid that appears above it in the second frame.
POOL_SCENE = """
[grid]
cells = 16 16 16
[time]
dt = 1/240
[liquid water]
shape = box
center = 0.5 0.125 0.5
size = 1 0.25 1
[liquid red]
time = 1/240
shape = box
center = 0.75 0.75 0.5
size = 0.25 0.25 0.5
color = 1 0.05 0.05
"""

POOL_SCRIPT = """
assert scene.objects["Light"].data.type == "POINT", "a scene with an object of its own was staged"
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.5, 0.5, 0.5, 1)
scene.frame_set(1)
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1] + "/pool.blend")
render("pool_1.png")
"""


# Still balls, each of which shows one part of the material. From the left: a flame that is hot
# enough for the ramp's green, a cool one that is lit by `blue`, a flame that `reaction` and its sheet
# make bright, and above them thin smoke that its ramp hides and thick smoke that its ramp turns red.
LOOK_SCENE = """
[grid]
cells = 72 48 32
[time]
dt = 0.01
[fluid]
heat_buoyancy = 0
[combustion]
burn_rate = 10
ignition = 100
heat = 0
soot = 0
expansion = 0
[emitter green]
center = 0.3 0.25 0.33
radius = 0.17
temperature = 1900
[emitter blue]
center = 0.75 0.25 0.33
radius = 0.17
temperature = 300
fuel = 1
[emitter reaction]
center = 1.2 0.25 0.33
radius = 0.17
temperature = 1300
fuel = 0.2
[emitter thin]
center = 0.4 0.7 0.33
radius = 0.2
density = 0.5
[emitter thick]
center = 1 0.7 0.33
radius = 0.2
density = 3
[render]
width = 72
height = 48
flame = 0.4
reaction = 0.2
blue = 0.1
flame_color_ramp = 1400: 1 0.2 0 | 1600: 0.1 1 0.1
smoke_color_ramp = 0.3: 0 1 0 | 0.6: 1 0.1 0.1
smoke_opacity_ramp = 0.6: 0 | 1: 1
background = 0.05
background_top = 0.2 0.3 0.6
ground = 0.2
[camera]
azimuth = 10
orbit = 1000
"""

# A fountain of sparks that starts in the second frame, beside a glowing ball, far from the origin.
# Cycles 3.4 draws a volume half a voxel off along each axis, which here is about a pixel.
SPARKS_SCENE = """
[grid]
cells = 48 48 48
origin = 10 2 -5
[time]
fps = 24
first_frame = 1001
[emitter ball]
center = 10.8 2.7 -4.5
radius = 0.15
temperature = 1600
[particles sparks]
time = 1/24
kind = embers
center = 10.3 2.2 -4.5
radius = 0.02
burst = 60
velocity = 0 2.5 0
spread = 1
point_radius = 0.005
[render]
width = 192
height = 108
fade = 0.1
glow = 0
[camera]
position = 0: 11.5 2.8 -2.5 | 0.25: 10.2 3.2 -3
target = 10.5 2.5 -4.5
lens = 0: 45 | 0.25: 30
"""

SAVE_SCRIPT = """
import bpy, sys
assert not bpy.app.handlers.frame_change_pre and not bpy.data.texts
bpy.context.scene.cycles.samples = 16
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1] + "/sparks.blend")
"""

# Makes the same shot in centimetres with the functions that the add-on calls, and takes it out.
CENTIMETRES_SCRIPT = """
import bpy, sys
sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[-2])
from blender_bake import add_bake, remove_bake
scene = bpy.context.scene
remove_bake(each for each in scene.objects if each.name.startswith("Flue"))
kinds = "objects", "meshes", "volumes", "materials", "node_groups", "texts"
before = [getattr(bpy.data, kind).keys() for kind in kinds]
scene.frame_set(1005)
scene.camera.animation_data_clear()
scene.camera.data.animation_data_clear()
scene.camera.location *= 100
scene.camera.data.clip_end *= 100
objects = add_bake(scene, "//", scene.collection, 11, 0.01)
scene.frame_set(15)
scene.render.filepath = sys.argv[-1] + "/centimetres.png"
bpy.ops.render.render(write_still=True)
remove_bake(objects)
assert before == [getattr(bpy.data, kind).keys() for kind in kinds]
assert bpy.ops.import_mesh.ply(filepath=bpy.path.abspath("//particles_1005.ply")) == {"FINISHED"}
assert len(bpy.context.object.data.vertices) == 60
"""

# In 8-bit levels, between the means of blocks of pixels in Flue's picture and in Blender's.
MAX_MEAN_DIFFERENCE, MAX_DIFFERENCE = 8, 45


def run_blender(bake, pictures, after, before="pass"):
    """Runs the bake's script between two others, and returns what Blender prints."""
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1"]
    command += ["--python-expr", before, "-P", bake / "open_in_blender.py"]
    command += ["--python-expr", CAMERA_SCRIPT + after, "--", pictures]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    assert "Could not find grid" not in done.stdout
    return done.stdout


def color_at(picture, x, z):
    """The mean colour round a place, which is given in metres."""
    column, row = round(x / VIEW * PIXELS), PIXELS - round(z / VIEW * PIXELS)
    pixels = np.asarray(Image.open(picture), float)
    return pixels[row - 8 : row + 8, column - 8 : column + 8, :3].mean(axis=(0, 1))


def check_fire(bake, pictures):
    """Bakes a fire off to one side, and looks for it there."""
    words = ["--frames=50", "--every=10", "--write=vdb", f"--out={bake}"]
    flue("run", "campfire3d", f"--set=emitter wood.center={FIRE_X} 0.1 0.45", *words)
    run_blender(bake, pictures, FIRE_SCRIPT)
    pixels = np.asarray(Image.open(pictures / "fire.png"), float)
    red, blue = pixels[..., 0], pixels[..., 2]
    rows, columns = np.nonzero((red > 150) & (red > blue + 30))
    assert len(rows) > 300, f"only {len(rows)} pixels are the colour of fire"
    x = columns * VIEW / PIXELS
    z = VIEW - rows * VIEW / PIXELS
    print(
        f"{len(x)} pixels of fire round x = {x.mean():.2f} m, z = {z.min():.2f} to {z.max():.2f} m"
    )
    assert abs(x.mean() - FIRE_X) < 0.08, "the fire is in the wrong place"
    assert z.min() < 0.15, "the fire is off the ground"
    assert np.ptp(z) > np.ptp(x), "the fire is not upright"


def check_late_color_in_a_shot(bake, pictures):
    bake.mkdir()
    (bake / "a.ini").write_text(LATE_COLOR_SCENE)
    flue("run", bake / "a.ini", "--frames=4", "--write=vdb", f"--out={bake}")
    assert "time.fps=25" in run_blender(bake, pictures, SHOT_SCRIPT, before=START_SHOT_SCRIPT)
    red, green, _ = color_at(pictures / "red_smoke.png", 0.5, 0.5)
    assert red > green + 40, "the smoke is not red"
    white = color_at(pictures / "white_smoke.png", 0.5, 0.5)
    assert np.ptp(white) < 5 and white[1] > green + 40, "the smoke was not white before"


def check_the_look_is_flues(bake, pictures, keys):
    """Renders with the script's own camera, light and ground, and compares with Flue's picture."""
    bake.mkdir()
    (bake / "a.ini").write_text(LOOK_SCENE)
    flue("run", bake / "a.ini", "--frames=2", "--write=vdb,png", f"--out={bake}", *sets(keys))
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1"]
    command += ["-P", bake / "open_in_blender.py"]
    command += ["--python-expr", "import bpy; bpy.context.scene.cycles.samples = 16"]
    command += ["-o", pictures / f"{bake.name}_#", "-f", "2"]
    subprocess.run(command, check=True, capture_output=True)
    own, cycles = (
        np.asarray(Image.open(path).convert("RGB").reduce(6), float)
        for path in (bake / "frame_0002.png", pictures / f"{bake.name}_2.png")
    )
    difference = np.abs(own - cycles)
    print(
        f"{bake.name}: {difference.mean():.1f} levels from Flue's, at most {difference.max():.0f}"
    )
    assert difference.mean() < MAX_MEAN_DIFFERENCE and difference.max() < MAX_DIFFERENCE


def check_liquids_in_a_saved_file(bake, pictures):
    bake.mkdir()
    (bake / "a.ini").write_text(POOL_SCENE)
    flue("run", bake / "a.ini", "--frames=2", "--write=vdb", f"--out={bake}")
    run_blender(bake, pictures, POOL_SCRIPT, before="import bpy; bpy.ops.object.empty_add()")
    command = ["blender", "-b", "--enable-autoexec", pictures / "pool.blend"]
    subprocess.run(
        [*command, "-o", pictures / "pool_#", "-f", "2"], check=True, capture_output=True
    )

    red, green, blue = color_at(pictures / "pool_1.png", 0.5, 0.125)
    assert blue > green > red + 20, "the pool is not the colour of water"
    assert np.ptp(color_at(pictures / "pool_1.png", 0.5, 0.35)) < 5, "the pool is too deep"
    assert np.ptp(color_at(pictures / "pool_1.png", 0.75, 0.75)) < 5, "the red liquid came early"
    red, green, _ = color_at(pictures / "pool_2.png", 0.75, 0.75)
    assert red > green + 40, "the saved file does not play its meshes"


def blender(*words):
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", *words]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout


def pixels_of(path):
    return np.asarray(Image.open(path).convert("RGB"), float)


def middles_of_light(path):
    """The mean pixel of what glows in the left half of a picture, and in its right, or NaN."""
    halves = np.hsplit(pixels_of(path)[..., 0] > 120, 2)
    return np.array([np.argwhere(half).mean(0) if half.any() else [np.nan] * 2 for half in halves])


def check_sparks_and_a_free_camera_on_a_farm(bake, pictures):
    """The saved file is rendered with no scripts. Blender's camera must see what Flue's does."""
    bake.mkdir()
    (bake / "a.ini").write_text(SPARKS_SCENE)
    flue("run", bake / "a.ini", "--frames=5", "--write=vdb,particles,png", f"--out={bake}")
    blender("-P", bake / "open_in_blender.py", "--python-expr", SAVE_SCRIPT, "--", bake)
    blender("-Y", bake / "sparks.blend", "-o", pictures / "sparks_#", "-f", "1001,1003,1005")
    for frame in 1001, 1003, 1005:
        own = middles_of_light(bake / f"frame_{frame}.png")
        cycles = middles_of_light(pictures / f"sparks_{frame}.png")
        print(f"frame {frame}: sparks and flame are {abs(own - cycles).max(1).round(1)} pixels off")
        assert np.isnan(cycles[0, 0]) == (frame == 1001), "the sparks are on the wrong frames"
        assert np.allclose(own, cycles, atol=2, equal_nan=True)

    script = ["--python-expr", CENTIMETRES_SCRIPT, "--", ROOT / "tools/lib/bake", pictures]
    blender(bake / "sparks.blend", *script)
    difference = pixels_of(pictures / "centimetres.png") - pixels_of(pictures / "sparks_1005.png")
    assert abs(difference).mean() < 0.5, "the unit of length changes the picture"


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    picture_folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else folder
    check_sparks_and_a_free_camera_on_a_farm(folder / "sparks", picture_folder)
    check_fire(folder / "fire", picture_folder)
    check_late_color_in_a_shot(folder / "smoke", picture_folder)
    check_the_look_is_flues(folder / "look", picture_folder, "")
    check_the_look_is_flues(folder / "window", picture_folder, "detail.factor=2;grid.follow=on")
    check_liquids_in_a_saved_file(folder / "pool", picture_folder)
