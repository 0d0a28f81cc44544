"""Finds the mantaflow that is built into Blender."""

import importlib
import os
from typing import Any

import bpy


def load_mantaflow() -> Any:
    """Blender finishes registering mantaflow's classes when it first builds a domain."""
    fluid = bpy.data.objects["Cube"].modifiers.new("fluid", "FLUID")
    fluid.fluid_type = "DOMAIN"
    fluid.domain_settings.resolution_max = 8
    fluid.domain_settings.cache_directory = os.path.join(bpy.app.tempdir, "cache")
    bpy.context.view_layer.update()
    manta = importlib.import_module("manta")
    manta.setDebugLevel(level=0)
    return manta
