"""Bakes appear in place and change nothing else, and mistakes get clear messages."""

import shutil
import time
import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest
from running import flue
from shots import (
    add_domain,
    cube,
    empty,
    folder,
    key,
    mark,
    messages,
    refused,
    rendered,
    results,
    shown_voxels,
    world_points,
)


def plain_values(struct):
    values = {}
    for each in struct.bl_rna.properties:
        if each.type not in ("POINTER", "COLLECTION"):
            value = getattr(struct, each.identifier)
            values[each.identifier] = np.array(value).tolist()
    return values


def state_of_file(scene, domain):
    """All data but the result, and the settings of the scene and of each object."""
    own = {entry.object for entry in domain.flue.results}
    for obj in list(own):
        own |= {obj.data, *obj.data.materials, *(each.node_group for each in obj.modifiers)}
    blocks = set(bpy.data.user_map()) - own
    structs = [scene, scene.render, scene.cycles, scene.view_settings, scene.unit_settings]
    structs += [obj for obj in scene.objects if obj not in own]
    context = bpy.context
    pointers = scene.camera, scene.world, context.object, context.selected_objects
    return blocks, [plain_values(struct) for struct in structs], pointers


def test_baking_again_replaces_only_the_result_and_changes_nothing_else(scene):
    domain = add_domain("fire")
    source = mark(cube(), "emitter")
    mark(cube((0, 0, 0.2)), "liquid")
    key(source, "location", {1000: (0, 0, 1), 1004: (0.3, 0, 1)})
    bpy.ops.object.camera_add()
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("World")
    scene.frame_set(1002, subframe=0.25)
    source.location.y = 0.125  # a pose that is not keyed yet
    bpy.context.view_layer.update()
    before = state_of_file(scene, domain)
    bpy.ops.flue.bake(action="preview")
    assert state_of_file(scene, domain) == before
    assert len(results(domain, "VOLUME")) == 1 and len(results(domain, "MESH")) == 2

    (volume,) = results(domain, "VOLUME")
    kept = bpy.data.objects.new("Flue", None)
    scene.collection.objects.link(kept)
    volume.name, kept.name = "My fire", "Flue"
    bpy.context.view_layer.update()
    before = state_of_file(scene, domain)
    bpy.ops.flue.bake()
    assert state_of_file(scene, domain) == before
    assert "My fire" not in bpy.data.objects and len(bpy.data.volumes) == 1


def test_smoke_appears_on_its_emitter_and_its_frame_in_a_scene_in_centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    domain = add_domain(center=(700, -500, 100), size=200)
    mark(empty((740, -530, 60), 30), "emitter", noise=0, use_start=True, start=1003)
    bpy.ops.flue.bake()
    assert messages() == []
    places, density = shown_voxels(domain, 1003, "density")
    assert np.average(places, axis=0, weights=density) == pytest.approx([740, -530, 60], abs=4)
    scene.frame_set(1002)
    (volume,) = results(domain, "VOLUME")
    shown = volume.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert shown.grids.frame_filepath.endswith("smoke_1002.vdb")


def test_a_burner_makes_a_flame_from_its_power_alone(scene):
    domain = add_domain("burner", size=3, center=(0, 0, 1.5))
    source = mark(empty((0, 0, 0.3), 0.3), "emitter")
    assert (source.flue.emitter.power, source.flue.emitter.temperature) == (250, 0)
    bpy.ops.flue.bake()
    assert not any("no effect" in str(message) for message in messages())
    places, flame = shown_voxels(domain, 1004, "flame")
    assert np.average(places, axis=0, weights=flame) == pytest.approx([0, 0, 0.4], abs=0.2)


def test_cycles_shows_the_new_grids_after_a_second_bake_into_the_same_files(scene):
    domain = add_domain()
    source = mark(empty(), "emitter")
    bpy.ops.object.camera_add(location=(0, -3, 1), rotation=(np.pi / 2, 0, 0))
    scene.camera, scene.render.engine = bpy.context.object, "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 16
    for x in (-0.5, 0.5):
        source.location.x = x
        bpy.ops.flue.bake()
        assert messages() == []
        columns = rendered(scene, 1002)[..., 3].sum(axis=0)
        assert np.average(np.arange(16) - 7.5, weights=columns) * np.sign(x) > 2
        kept = results(domain, "VOLUME")[0].copy()  # a duplicate holds on to the old grids
        kept.data, kept.hide_render = kept.data.copy(), True
        scene.collection.objects.link(kept)


def test_water_falls_in_place_and_plays_after_the_file_is_moved_and_reopened(scene, tmp_path):
    domain = add_domain("water", center=(5, 3, 1))
    mark(cube((5.25, 3.25, 1.25), 1), "liquid")
    bpy.ops.flue.bake()
    name = results(domain, "MESH")[0].name
    bpy.ops.wm.save_mainfile()
    moved = Path(bpy.data.filepath).parent.rename(tmp_path / "moved")
    bpy.ops.wm.open_mainfile(filepath=str(moved / "shot.blend"))
    for frame in (1001, 1004):
        points = world_points(bpy.data.objects[name], frame)
        drop = 9.81 * ((frame - 1000) / 24) ** 2 / 2
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        assert middle == pytest.approx([5.25, 3.25, 1.25 - drop], abs=0.05)


def test_a_stopped_bake_resumes_to_what_a_farm_makes_of_the_moved_folder(scene, addon, tmp_path):
    scene.frame_end = 1040
    domain = add_domain()
    key(mark(cube(), "emitter"), "location", {1000: (-0.4, 0, 0.5), 1040: (0.4, 0, 0.5)})
    wall = mark(empty((0, 0, 1.5)), "obstacle")
    task = addon.task.Task(bpy.context, "bake")
    while task.advance():
        if task.job and task.fraction > 0 and not task.is_cancelled:
            task.cancel()
        time.sleep(0.001)
    assert task.status.startswith("Stopped after frame") and not task.has_failed
    assert 0 < results(domain, "VOLUME")[0].data.frame_duration < 40
    first_written = (folder() / "out/smoke_1001.vdb").stat().st_mtime_ns
    ramp = domain.flue.render.smoke_opacity_ramp
    domain.flue.render.smoke_opacity_ramp = "0: 5"
    refused("smoke_opacity_ramp")  # which must not lose the checkpoint
    domain.flue.render.smoke_opacity_ramp = ramp
    wall.location.x += 0.25
    refused("The shot has changed", "resume")
    wall.location.x -= 0.25
    wall.name = "A name that sorts first"
    bpy.ops.flue.bake(action="resume")
    assert (folder() / "out/smoke_1001.vdb").stat().st_mtime_ns == first_written
    resumed = shown_voxels(domain, 1040, "density")

    farm = folder().rename(tmp_path / "farm")
    shutil.rmtree(farm / "out")
    command = (farm / "scene.ini").read_text().splitlines()[1].split()[2:]
    flue(*command, "--threads=1", cwd=farm)
    farm.rename(folder())
    bpy.ops.flue.load()
    for here, there in zip(resumed, shown_voxels(domain, 1040, "density"), strict=True):
        assert np.array_equal(here, there)


def test_mistakes_in_the_shot_get_clear_messages(scene):
    refused("This scene has no domain")
    domain = add_domain()
    domain.name = "Box"
    refused("Mark an enabled object as Emitter")
    source = mark(cube(), "emitter")
    source.name = "Torch"
    refused("There is no bake to resume", "resume")
    domain.rotation_euler.z = 0.3
    refused("The domain “Box” is rotated")
    domain.rotation_euler.z = np.pi / 2
    domain.flue.render.flame_opacity_ramp = "1\n[fluid]"
    refused("“Box”: flame_opacity_ramp takes stops")
    domain.flue.render.flame_opacity_ramp = "700: 5"
    refused("“Box” render flame_opacity_ramp: ")  # from flue itself
    source.data.clear_geometry()
    domain.flue.render.flame_opacity_ramp = "off"
    refused("“Torch”: it has no faces")
    (folder() / "scene.ini").write_text("; mine")
    refused("is not the add-on's own")
    assert (folder() / "scene.ini").read_text() == "; mine"
    assert scene.frame_current == 1002 and not domain.flue.results


def test_an_unsaved_file_is_asked_to_be_saved():
    bpy.ops.wm.read_homefile(use_empty=True)
    add_domain()
    refused("Save the file first")


def test_a_missing_or_mismatched_program_is_named_and_loses_no_setting(scene, addon, tmp_path):
    add_domain()
    source = mark(cube(), "emitter", density=7)
    chosen = addon.preferences.chosen()
    stand_in = tmp_path / "flue"
    try:
        chosen.program = str(stand_in)
        refused("There is no flue program at")
        for output, reason in (
            ("# Scene keys", "it prints no table of keys"),
            ('{"version": "2.0.0", "sections": []}', "its version is 2.0.0"),
            ('{"version": "1.0.0", "sections": []}', "it has no key grid.origin"),
        ):
            stand_in.write_text(f"#!/bin/sh\necho '{output}'\n")
            stand_in.chmod(0o755)
            refused(f"not a flue program that matches this add-on: {reason}")
        addon.unregister()
        addon.register()
        assert not hasattr(source.flue, "emitter")
    finally:
        addon.preferences.chosen().program = ""
    assert source.flue.emitter.density == 7


def test_the_manifest_meets_the_rules_for_extensions_and_has_flues_version(addon):
    manifest = tomllib.loads(Path(addon.__file__).with_name("blender_manifest.toml").read_text())
    version = flue("--version").stdout.split()[1]
    assert manifest["version"] == ".".join(map(str, addon.bl_info["version"])) == version
    assert manifest["id"] == addon.__name__
    for text in (manifest["tagline"], *manifest["permissions"].values()):
        assert len(text) <= 64 and text[-1].isalnum()
