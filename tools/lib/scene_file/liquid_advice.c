#include "tools/lib/scene_file/liquid_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placed_shape.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/used_keys.h"

enum { SIDE_BOTTOM = 2, SIDE_TOP = 3 };

static bool has_solid(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        if (item_is_solid(&scene->items[k])) {
            return true;
        }
    }
    return false;
}

static void note_if_given(const Scene *scene, const Section *section, const char *key,
                          const char *text) {
    if (find_entry(section, key)) {
        print_note(scene, section, key, "%s", text);
    }
}

static void note_unused_settings(const Scene *scene) {
    const Section *liquids = find_section(&scene->document, "liquids");
    if (!uses_method(scene, FLUE_LIQUIDS_SPH)) {
        note_if_given(scene, liquids, "confinement", "it has no effect without method = sph");
        note_if_given(scene, liquids, "compression", "it has no effect without method = sph");
    }
    if (!has_smoke(scene)) {
        note_if_given(scene, find_section(&scene->document, "fluid"), "viscosity",
                      "this is the air's; a liquid's viscosity goes in its own section");
    }
}

static void note_unused_material(const Scene *scene, const Item *item, bool uses_flip) {
    if (item->material.elasticity == 0) {
        note_if_given(scene, item->section, "relaxation", "it has no effect without elasticity");
    } else if (!uses_flip) {
        note_if_given(scene, item->section, "elasticity", "it has no effect with method = sph");
    }
}

static void note_unused_item_keys(const Scene *scene, const Item *item, bool uses_flip) {
    if (takes_material(item->kind)) {
        note_unused_material(scene, item, uses_flip);
    }
    if (item->kind == ITEM_LIQUID) {
        note_if_given(scene, item->section, "spin",
                      "it has no effect on a liquid, which is poured once");
    }
    if (item->kind == ITEM_DRAIN && scene->liquid_count == 0) {
        print_note(scene, item->section, NULL, "the scene has no liquid to drain");
    }
}

/* A shape from a file is not loaded yet, and counts as touching no side. */
static bool touches_side(const Scene *scene, const Item *item, int side) {
    CHECK(!item->file);
    const Bounds bounds = placed_shape_of(&item->shape, scene->dim).bounds;
    const int axis = side / 2;
    const double gap =
        side % 2 ? scene_grid_size(scene).v[axis] - bounds.high.v[axis] : bounds.low.v[axis];
    return gap < (double)scene_cell_size(scene);
}

/* An obstacle may well hold a liquid that starts clear of the floor. An open side is what a tap's
 * stream needs, and so is no mistake in a scene that has only taps. */
static void note_open_side(const Scene *scene) {
    const bool has_obstacles = has_solid(scene);
    for (size_t k = 0; k < scene->count && scene->settings.liquid_gravity > 0; k++) {
        const Item *item = &scene->items[k];
        for (int n = 0; n < 2 * scene->dim && item->kind == ITEM_LIQUID; n++) {
            const int side = (SIDE_BOTTOM + n) % (2 * scene->dim); /* the floor comes first */
            const bool reaches =
                touches_side(scene, item, side) || (side == SIDE_BOTTOM && !has_obstacles);
            if (side != SIDE_TOP && scene->grid.boundary[side] == FLUE_BOUNDARY_OPEN && reaches) {
                print_note(scene, item->section, NULL,
                           "it will drain through the open %s of the grid, unless an obstacle "
                           "holds it; [boundary] %s = slip would keep it in",
                           side_keys[side], side_keys[side]);
                return;
            }
        }
    }
}

void print_liquid_advice(const Scene *scene) {
    const bool uses_flip = uses_method(scene, FLUE_LIQUIDS_FLIP);
    for (size_t k = 0; k < scene->count; k++) {
        note_unused_item_keys(scene, &scene->items[k], uses_flip);
    }
    const Section *liquids = find_section(&scene->document, "liquids");
    if (scene->liquid_count > 0) {
        note_unused_settings(scene);
        note_open_side(scene);
    } else if (liquids) {
        print_note(scene, liquids, NULL,
                   "the scene has no liquid; a [liquid NAME] or a [tap NAME] adds one");
    }
}
