#!/usr/bin/python3
"""Bakes a fire off to one side, renders it in headless Blender, and looks for it there.

tests/tools/check_blender.py [PICTURE.png]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np  # noqa: E402
from PIL import Image  # noqa: E402
from running import flue  # noqa: E402

VIEW = 1.35  # m of x and z that the picture covers, from the origin
PIXELS = 200
FIRE_X = 0.3  # m

# Runs in Blender. The camera looks along +y, without perspective.
RENDER_SCRIPT = f"""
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
scene.render.filepath = sys.argv[-1]
assert round(scene.render.fps / scene.render.fps_base) == 6
assert scene.frame_end == 5
bpy.ops.render.render(write_still=True)
"""

with tempfile.TemporaryDirectory() as folder:
    path = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/fire.png").resolve()
    words = ["--frames=50", "--every=10", "--write=vdb", f"--out={folder}"]
    flue("run", "campfire3d", f"--set=emitter wood.center={FIRE_X} 0.1 0.45", *words)
    scripts = ["-P", f"{folder}/open_in_blender.py", "--python-expr", RENDER_SCRIPT, "--", path]
    subprocess.run(
        ["blender", "-b", "--factory-startup", "--python-exit-code", "1", *scripts],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    pixels = np.asarray(Image.open(path), float)

red, blue = pixels[..., 0], pixels[..., 2]
rows, columns = np.nonzero((red > 150) & (red > blue + 30))
assert len(rows) > 300, f"only {len(rows)} pixels are the colour of fire"
x = columns * VIEW / PIXELS
z = VIEW - rows * VIEW / PIXELS
print(
    f"{len(x)} pixels of fire round x = {x.mean():.2f} m, from z = {z.min():.2f} to {z.max():.2f} m"
)
assert abs(x.mean() - FIRE_X) < 0.08, "the fire is in the wrong place"
assert z.min() < 0.15, "the fire is off the ground"
assert np.ptp(z) > np.ptp(x), "the fire is not upright"
