"""Flue inside Blender: mark objects, and bake smoke, fire and water with the `flue` program."""

from . import operators, panels, preferences, properties, result

# Blender 4.2 and later read blender_manifest.toml instead.
bl_info = {
    "name": "Flue",
    "description": "Bake smoke, fire and water with the flue program",
    "author": "The Flue authors",
    "version": (0, 0, 0),  # the build puts Flue's here
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Flue",
    "category": "Physics",
}


def register() -> None:
    preferences.register()
    operators.register()
    panels.register()
    result.register()


def unregister() -> None:
    result.unregister()
    panels.unregister()
    operators.unregister()
    properties.unregister()
    preferences.unregister()
