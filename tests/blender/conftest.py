"""The add-on as a user installs it, and a saved, empty file for each test."""

import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def addon():
    import bpy
    from running import BIN

    bpy.ops.preferences.addon_install(filepath=str(BIN.parent / "flue_blender.zip"))
    bpy.ops.preferences.addon_enable(module="flue_blender")
    import flue_blender

    assert flue_blender.__file__.startswith(os.environ["BLENDER_USER_RESOURCES"])
    bpy.context.preferences.addons["flue_blender"].preferences.threads = 1
    return flue_blender


@pytest.fixture
def scene(tmp_path):
    """Frames 1001 to 1004 at 24 fps, in a folder whose name a shell would misread."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.frame_current = 1001, 1004, 1002
    folder = tmp_path / "a $(shot); 'é' #1"
    folder.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    return scene
