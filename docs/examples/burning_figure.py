"""Sets the waving figure alight with the add-on, and renders four moments into the present folder.

blender -b --addons flue_blender -P burning_figure.py
"""

import os
import sys
from importlib import import_module
from typing import Any

import bpy

MOMENTS = (1008, 1016, 1026, 1035)


def set_alight(figure: Any) -> Any:
    """The recipe's clicks, on the selected figure. Returns the domain."""
    bpy.ops.flue.add_domain()
    bpy.ops.flue.mark(role="emitter")
    figure.flue.emitter.collide = True
    return bpy.context.scene.objects["Flue domain"]


def light_with_a_lamp(scene: Any, domain: Any) -> None:
    """Light from a volume is noisy without a denoiser, so a lamp stands in for that on the ground."""
    for entry in domain.flue.results:
        fire = entry.object
        fire.visible_diffuse = fire.visible_glossy = fire.visible_shadow = False
        fire.visible_volume_scatter = False
    scene.objects["Figure"].visible_shadow = False
    lamp = bpy.data.objects.new("Firelight", bpy.data.lights.new("Firelight", "POINT"))
    lamp.data.color, lamp.data.energy = (1, 0.3, 0.05), 160
    lamp.location = (domain.location.x, domain.location.y, 0.9)
    lamp.visible_volume_scatter = lamp.visible_glossy = False
    scene.collection.objects.link(lamp)


def render(scene: Any) -> None:
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.volume_step_rate = 8, 0, 2
    scene.cycles.use_denoising = bool(import_module("_cycles").with_openimagedenoise)
    for frame in MOMENTS:
        scene.frame_set(frame)
        scene.render.filepath = f"//figure_{frame}.png"
        bpy.ops.render.render(write_still=True)


def main() -> None:
    sys.path.append(os.path.dirname(__file__))
    bpy.data.batch_remove(list(bpy.data.objects))
    domain = set_alight(import_module("waving_figure").make_shot())
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("burning_figure.blend"))
    bpy.ops.flue.bake()
    light_with_a_lamp(bpy.context.scene, domain)
    bpy.ops.wm.save_mainfile()
    render(bpy.context.scene)


if __name__ == "__main__":
    main()
