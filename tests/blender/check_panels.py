"""The panels, drawn into a stand-in for Blender's layout, since there is no window."""

from types import SimpleNamespace

import bpy
from shots import add_domain, cube, mark

ICONS = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items


class Layout:
    """Records the properties that are drawn, and refuses what Blender would."""

    def __init__(self):
        self.drawn = []

    def __getattr__(self, name):
        function = bpy.types.UILayout.bl_rna.functions[name]

        def call(*arguments, **options):
            assert set(options) <= set(function.parameters.keys())
            assert options.get("icon", "NONE") in ICONS
            if name == "prop":
                self.drawn.append(arguments[0].path_from_id(arguments[1]))
            return self

        return call


def drawn_properties(addon):
    context = SimpleNamespace(
        scene=bpy.context.scene,
        object=bpy.context.object,
        region=SimpleNamespace(width=280),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )
    panel = SimpleNamespace(layout=Layout())
    for each in addon.panels.classes:
        if each.poll(context):
            each.draw(panel, context)
    return panel.layout.drawn


def test_the_panels_reach_each_offered_key_once_and_the_artists_first(scene, addon):
    catalog, table = addon.catalog, addon.properties.table
    add_domain()
    obj = cube()
    in_domain = drawn_properties(addon)
    for section in catalog.DOMAIN_SECTIONS | catalog.ROLES:
        drawn = in_domain
        if section in catalog.ROLES:
            mark(obj, section)
            drawn = drawn_properties(addon)[: -len(in_domain)]
        names = [path.rpartition(".")[2] for path in drawn if path.startswith(f"flue.{section}.")]
        names = [name for name in names if not name.startswith("use_")]
        assert sorted(names) == sorted(catalog.used_keys(table, section, "push"))
        first = catalog.first_keys(section, "push")
        assert names[: len(first)] == first


def test_every_key_that_the_add_on_names_is_one_of_flues(addon):
    catalog, table = addon.catalog, addon.properties.table
    for section in catalog.FIRST_KEYS:
        for kind in catalog.FORCE_KEYS:
            assert set(catalog.first_keys(section, kind)) <= set(table[section])
    of_any_kind = [catalog.used_keys(table, "force", kind) for kind in catalog.FORCE_KEYS]
    assert set().union(*of_any_kind) == set(catalog.offered_keys(table, "force"))
    assert set(catalog.LOOK_KEYS) <= set(table["render"])
