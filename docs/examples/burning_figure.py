"""Sets the waving figure alight with the add-on, and renders four moments into the present folder.

blender -b --addons flue_blender -P burning_figure.py
"""

import os
import sys
from importlib import import_module
from typing import Any

import bpy

MOMENTS = (1008, 1019, 1030, 1045)


def set_alight(figure: Any) -> Any:
    """The recipe's clicks, on the selected figure. Returns the domain."""
    bpy.ops.flue.add_domain()
    bpy.ops.flue.mark(role="emitter")
    figure.flue.emitter.collide = True
    return bpy.context.scene.objects["Flue domain"]


def render(scene: Any) -> None:
    scene.cycles.samples = 64
    scene.cycles.use_denoising = bool(import_module("_cycles").with_openimagedenoise)
    for frame in MOMENTS:
        scene.frame_set(frame)
        scene.render.filepath = f"//figure_{frame}.png"
        bpy.ops.render.render(write_still=True)


def main() -> None:
    sys.path.append(os.path.dirname(__file__))
    bpy.data.batch_remove(list(bpy.data.objects))
    set_alight(import_module("waving_figure").make_shot())
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("burning_figure.blend"))
    bpy.ops.flue.bake()
    bpy.ops.wm.save_mainfile()
    render(bpy.context.scene)


if __name__ == "__main__":
    main()
