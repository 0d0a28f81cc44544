"""The scene that the add-on writes says what Blender shows."""

import json
import re

import bpy
import numpy as np
import pytest
from mathutils import Euler
from running import flue
from shots import (
    add_domain,
    at_time,
    cube,
    empty,
    folder,
    key,
    keyframes,
    mark,
    messages,
    obj_points,
    to_blender,
    world_points,
    write,
)


def check():
    return flue("check", folder() / "scene.ini", "--threads=1")


def placed_by_path(section, time):
    pose = at_time(keyframes(section["path"]), time)
    rotation = np.array(Euler(np.radians(pose[3:])).to_matrix())
    return to_blender(obj_points(section["file"]) @ rotation.T + pose[:3])


def test_a_rigid_mesh_follows_its_parent_constraint_modifier_and_mirroring(scene):
    add_domain()
    parent, target, child = empty(), empty((2, 1, 3)), cube((0.2, 0, 0), 0.2)
    key(parent, "rotation_euler", {1000: (0, 0, 0), 1004: (0.3, 0, 4)})
    key(target, "location", {1000: (2, 1, 3), 1004: (-2, 1, 2)})
    child.parent, child.scale = parent, (-1, 2, 0.5)
    child.constraints.new("DAMPED_TRACK").target = target
    child.modifiers.new("Array", "ARRAY")
    mark(child, "emitter")
    section = write()["emitter 1"]
    for frame in range(1000, 1005):
        placed = placed_by_path(section, (frame - 1000) / 24)
        assert placed == pytest.approx(world_points(child, frame), abs=2e-3)
    assert len(list((folder() / "shapes").iterdir())) == 1
    check()


@pytest.mark.parametrize("tilt", [0, 0.002, 0.05])
def test_a_turn_about_the_vertical_does_not_tumble_at_gimbal_lock(scene, tilt):
    add_domain()
    spinner = mark(cube(), "emitter")
    spinner.rotation_euler.x = tilt
    spinner.driver_add("rotation_euler", 2).driver.expression = "(frame - 1000) * 0.6"
    section = write()["emitter 1"]
    for frame in np.arange(1000.5, 1004):
        placed = placed_by_path(section, (frame - 1000) / 24)
        assert placed == pytest.approx(world_points(spinner, frame), abs=0.08)


def add_swelling_cube():
    obj = cube()
    obj.shape_key_add()
    swollen = obj.shape_key_add()
    swollen.data[0].co *= 2
    key(swollen, "value", {1002: 0, 1004: 1})
    key(obj, "location", {998: (-0.4, 0, 1), 1004: (0.4, 0, 1)})
    return obj


def test_a_mesh_that_starts_to_deform_becomes_a_sequence_from_the_run_up_on(scene):
    add_domain().flue.time.run_up = 2 / 24
    obj = mark(add_swelling_cube(), "emitter", velocity=(0, 0, 2))
    obj.rotation_euler.y = np.pi / 2
    section = write()["emitter 1"]
    assert section["velocity"] == "2 0 0"  # the object's own Z
    for frame in range(998, 1005):
        points = obj_points(section["file"].replace("####", f"{frame:04d}"))
        assert to_blender(points) == pytest.approx(world_points(obj, frame), abs=1e-5)
    check()


def test_objects_stay_lined_up_with_the_fluid_as_the_speed_changes(scene):
    scene.frame_end = 1012
    key(add_domain().flue.time, "speed", {1002: 2, 1008: 0.25})
    rigid = mark(cube(), "emitter")
    key(rigid, "location", {1000: (-0.5, 0, 1), 1012: (0.5, 0.2, 1)})
    key(rigid, "rotation_euler", {1000: (0, 0, 0), 1012: (1, 0, 0)})
    swelling = mark(add_swelling_cube(), "obstacle")
    sections = write()
    lines = flue("run", folder() / "scene.ini", "--progress", "--write=none", "--threads=1").stdout
    events = [each for each in map(json.loads, lines.splitlines()) if each["event"] == "frame"]
    assert len(events) == 12
    for event in events:
        placed = placed_by_path(sections["emitter 1"], event["take_time"])
        assert placed == pytest.approx(world_points(rigid, event["frame"]), abs=3e-3)
    assert sections["obstacle 2"]["sequence_start"] == "0"
    third_step = to_blender(obj_points("shapes/obstacle_2_0004.obj"))
    assert third_step == pytest.approx(world_points(swelling, 1001.5), abs=1e-4)


def test_keyframes_drivers_and_frames_carry_over_at_the_shots_rate(scene):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    domain = add_domain()
    key(domain.flue.wind, "velocity", {1001: (0, 0, 0), 1002: (1, 2, 3)})
    source = mark(empty(), "emitter", use_start=True, start=1002, use_stop=True, stop=1003)
    source.flue.emitter.driver_add("density").driver.expression = "frame - 1000"
    key(source, "scale", {1003: (1, 1, 1), 1004: (2, 2, 2)})
    sections, frame = write(), 1.001 / 30
    emitter = sections["emitter 1"]
    assert float(sections["time"]["fps"]) == pytest.approx(1 / frame)
    close = {"abs": 1e-5}
    assert keyframes(emitter["density"]).ravel() == pytest.approx([0, 0, 4 * frame, 4], **close)
    assert keyframes(emitter["radius"])[:, 1] == pytest.approx([0.3, 0.3, 0.6])
    times = [float(emitter["start"]), float(emitter["stop"])]
    assert times == pytest.approx([frame, 3 * frame], **close)
    wind = keyframes(sections["wind"]["velocity"])
    assert at_time(wind, 2 * frame) == pytest.approx([1, 3, -2], abs=1e-3)
    check()


def test_flue_takes_every_role_with_every_shape(scene):
    add_domain("fire").flue.resolution = 8
    for role in ("emitter", "obstacle", "force", "liquid", "tap", "drain", "particles"):
        for shape in ("own", "sphere", "box", "cylinder", "cone"):
            mark(cube((-0.5 if role == "obstacle" else 0.5, 0, 1)), role).flue.shape = shape
    mark(empty(), "force", kind="vortex").flue.shape = "everywhere"
    bpy.ops.curve.primitive_bezier_curve_add(radius=0.5, location=(0, 0, 1))
    mark(bpy.context.object, "force")
    sections = write()
    points = to_blender(keyframes(sections["force 37"]["points"]))
    assert points[[0, -1]].ravel() == pytest.approx([-0.5, 0, 1, 0.5, 0, 1])
    assert len([name for name in sections if re.search(r" \d+$", name)]) == 37
    check()


def test_what_the_add_on_sets_by_itself_draws_no_note_about_unused_keys(scene, addon):
    add_domain("fire").flue.resolution = 8
    mark(empty(), "emitter")
    mark(empty(), "particles")
    bpy.ops.curve.primitive_bezier_curve_add(radius=0.5, location=(0, 0, 1))
    force = mark(bpy.context.object, "force")
    for kind in set(addon.properties.table["force"]["kind"].choices) - {"curve"}:
        other = bpy.data.objects.new(kind, None)
        scene.collection.objects.link(other)
        other.location = force.location
        addon.marking.mark(scene, other, "force")
        other.flue.force.kind = kind
    bpy.ops.flue.preset(preset="smoke")
    write()
    done = check()
    assert not re.search("no effect|will not burn", done.stdout + done.stderr)


def test_a_preset_keeps_its_froude_number_at_any_size(scene):
    domain, source = add_domain("fire"), mark(empty(), "emitter")
    small = domain.flue.fluid.cooling, source.flue.emitter.noise_size
    domain.scale *= 9
    bpy.ops.flue.preset(preset="fire")
    large = domain.flue.fluid.cooling, source.flue.emitter.noise_size
    assert large == pytest.approx((small[0] / 3, small[1] * 9), rel=0.1)  # to two digits


def test_a_preset_leaves_nothing_of_the_last_but_keeps_the_shots_own_settings(scene):
    domain = add_domain("fire")
    mark(empty(), "emitter", use_stop=True)
    domain.flue.wind.drag = 2
    bpy.ops.flue.preset(preset="smoke")
    sections = write()
    assert "combustion" not in sections and "fuel" not in sections["emitter 1"]
    assert sections["wind"]["drag"] == "2"
    assert float(sections["emitter 1"]["stop"]) == pytest.approx(4 / 24, abs=1e-5)


AWKWARD_NAMES = [
    "x\n[fluid]\ncooling = 9",
    "../../up/and\\out",
    '"; import os # %s {0} $(ls)',
    "炎 [emitter 2]\r\u2028",
    "####",
]


def test_names_change_nothing_but_comments_and_come_back_in_notes(scene):
    add_domain()
    objects = [mark(cube((9, 0, 1)), "emitter") for _ in AWKWARD_NAMES]

    def keys_and_files():
        write()
        lines = (folder() / "scene.ini").read_text(encoding="ascii").splitlines()
        files = sorted(folder().parent.parent.rglob("*.obj"))
        return [line for line in lines if not line.startswith(";")], files

    plain = keys_and_files()
    for obj, name in zip(objects, AWKWARD_NAMES, strict=True):
        obj.name = name
    assert keys_and_files() == plain
    bpy.ops.flue.bake(action="preview")
    outside = [text for text in messages() if "outside the domain" in text]
    assert len(outside) == len(objects)
    for start in ("“x [fluid] cooling = 9”", "“../../up/and\\out”", "“炎 [emitter 2]  ”"):
        assert any(text.startswith(start) for text in outside), outside


def test_a_disabled_object_is_left_out_with_a_note_and_a_hidden_one_is_not(scene):
    add_domain()
    hidden, disabled = mark(add_swelling_cube(), "emitter"), mark(cube(), "obstacle")
    hidden.hide_set(True)
    disabled.name, disabled.hide_viewport = "Wall", True
    sections = write()
    assert "####" in sections["emitter 1"]["file"] and "obstacle 2" not in sections
    assert messages() == ["“Wall” is disabled in viewports or excluded, so it takes no part"]
