"""The user's files, materials, other scenes and linked objects come through a bake unharmed."""

from pathlib import Path

import bpy
import pytest
from shots import add_domain, cube, empty, folder, mark, messages, refused, results, write


def files_in(path):
    return {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


def test_a_folder_that_holds_the_users_files_is_refused_or_left_as_it_is(scene):
    add_domain().flue.resolution = 8
    mark(empty(), "emitter")
    for number, name in enumerate(["log.txt", "out/smoke_1001.vdb", "shapes/emitter_1.obj"]):
        chosen = folder().parent / str(number)
        put(chosen / "bake" / name)
        scene.objects["Cube"].flue.folder = str(chosen)
        before = files_in(chosen)
        refused("is not the add-on's own")
        assert files_in(chosen) == before

    scene.objects["Cube"].flue.folder = ""
    write()
    kept = [put(folder() / name) for name in ("../scene.ini", "shapes/rock.obj", "out/notes.txt")]
    render = put(folder() / "out/frame_1001.png")
    refused("frame_1001.png is not the add-on's own")
    kept.append(render.rename(folder() / render.name))
    bpy.ops.flue.bake()
    assert [path.read_text() for path in kept] == ["mine"] * 4


def test_a_new_result_takes_over_the_users_material_and_collection(scene):
    domain = add_domain("water")
    mark(cube(size=1), "liquid")
    bpy.ops.flue.bake()
    (water,) = results(domain, "MESH")
    water.data.materials[0] = bpy.data.materials.new("Wine")
    water.modifiers.new("Mine", "NODES").node_group = bpy.data.node_groups.new(
        "Mine", "GeometryNodeTree"
    )
    effects = bpy.data.collections.new("Effects")
    scene.collection.children.link(effects)
    scene.collection.objects.unlink(water)
    effects.objects.link(water)
    bpy.ops.flue.load()
    (water,) = results(domain, "MESH")
    assert water.active_material.name == "Wine" and water.users_collection == (effects,)
    assert "Mine" in bpy.data.node_groups
    (folder() / "out/mesh.json").write_text("{")
    with pytest.raises(RuntimeError, match="is incomplete"):
        bpy.ops.flue.load()


def test_a_copied_domain_leaves_the_other_scenes_result_and_a_double_gets_a_note(scene):
    domain = add_domain()
    source = mark(empty(), "emitter")
    bpy.ops.flue.bake(action="preview")
    (first,) = results(domain, "VOLUME")
    first.name = "First"
    other, copy = bpy.data.scenes.new("Other"), domain.copy()
    other.frame_end = 1
    for obj in copy, source:
        other.collection.objects.link(obj)
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        refused("bakes into the same folder")
        copy.flue.folder = "//other"
        bpy.ops.flue.bake(action="preview")
    assert "First" in scene.objects and len(bpy.data.volumes) == 2

    bpy.data.objects.remove(domain)
    add_domain()
    bpy.ops.flue.bake(action="preview")
    assert len(messages()) == 1 and messages()[0].startswith("“First” shows this bake too")


def test_marking_everything_leaves_the_domain_and_the_camera_alone(scene):
    add_domain()
    empty()
    bpy.ops.object.camera_add()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.flue.mark(role="force")
    assert [obj.flue.role for obj in scene.objects] == ["domain", "force", "none"]


def test_linked_water_and_domains_are_left_alone_and_an_override_keeps_its_role(scene):
    add_domain("water")
    mark(cube(size=1), "liquid")
    cube().name = "Prop"
    bpy.ops.flue.bake(action="preview")
    bpy.ops.wm.save_mainfile()
    library = bpy.data.filepath
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(library).parent.with_name("shot.blend")))
    with bpy.data.libraries.load(library, link=True) as (there, here):
        here.objects = there.objects
    for obj in here.objects:
        bpy.context.scene.collection.objects.link(obj)
    refused("This scene has no domain of its own")
    with pytest.raises(RuntimeError, match="Make a library override"):
        mark(bpy.data.objects["Prop"], "emitter")
    prop = bpy.data.objects["Prop"].override_create(remap_local_usages=True)
    bpy.context.view_layer.update()
    mark(prop, "emitter", density=7, use_stop=True)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    settings = bpy.data.objects["Prop", None].flue
    assert settings.role == "emitter"
    assert settings.emitter.density == 7 and settings.emitter.use_stop
    bpy.context.scene.frame_set(1)  # on which a liquid that played would be empty
    assert len(bpy.data.objects["Flue water"].data.polygons) > 0
