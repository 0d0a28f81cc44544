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

# Looks along +y, without perspective, at 1.35 m of x and z from the origin.
SHOOT = """
import bpy, sys
scene = bpy.context.scene
scene.camera.location, scene.camera.rotation_euler = (0.675, -5, 0.675), (1.5708, 0, 0)
scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1.35
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
scene.render.resolution_x = scene.render.resolution_y = 200
scene.render.filepath = sys.argv[-1]
assert round(scene.render.fps / scene.render.fps_base) == 6 and scene.frame_end == 5
bpy.ops.render.render(write_still=True)
"""

with tempfile.TemporaryDirectory() as folder:
    path = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/fire.png").resolve()
    flue(
        "run",
        "campfire3d",
        "--set=emitter wood.center=0.3 0.1 0.45",
        "--frames=50",
        "--every=10",
        "--write=vdb",
        f"--out={folder}",
    )
    scripts = ["-P", f"{folder}/open_in_blender.py", "--python-expr", SHOOT, "--", path]
    subprocess.run(
        ["blender", "-b", "--factory-startup", "--python-exit-code", "1", *scripts],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    pixels = np.asarray(Image.open(path), float)
rows, columns = np.nonzero((pixels[..., 0] > 150) & (pixels[..., 0] > pixels[..., 2] + 30))
x, z = columns * 1.35 / 200, 1.35 - rows * 1.35 / 200
print(
    f"{len(x)} pixels of fire round x = {x.mean():.2f} m, from z = {z.min():.2f} to {z.max():.2f} m"
)
assert len(x) > 300 and abs(x.mean() - 0.3) < 0.08 and z.min() < 0.15 and np.ptp(z) > np.ptp(x)
