#include "tools/lib/scene_file/materials.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

bool is_same_material(const flue_liquid *material, const flue_liquid *other) {
    for (int k = 0; flue_get_param(FLUE_STRUCT_LIQUID, k); k++) {
        if (values_differ(flue_get_param(FLUE_STRUCT_LIQUID, k), material, other)) {
            return false;
        }
    }
    return true;
}

const char *liquid_name(const Scene *scene, int number) {
    const Item *item = scene->liquids[number];
    return takes_material(item->kind) && *item->section->name ? item->section->name : "liquid";
}

/* Whether each of an item's keyframes on its material is the other's too. */
static bool shares_material_tracks(const Item *item, const Item *other) {
    FOR_TRACKS (track, &item->tracks) {
        if (track->struct_offset == offsetof(Item, material)) {
            const Track *same = find_track(&other->tracks, "material", track->param->name);
            CHECK(same && is_same_track(track, same));
        }
    }
    return true;
}

static bool is_same_liquid(const Item *item, const Item *other) {
    return is_same_material(&item->material, &other->material) &&
           shares_material_tracks(item, other) && shares_material_tracks(other, item);
}

bool has_keyed_material(const Item *item) {
    return has_tracks_in(&item->tracks, offsetof(Item, material));
}

static bool list_material(Scene *scene, Item *item, Problem *problem) {
    for (item->liquid_number = 0; item->liquid_number < scene->liquid_count;
         item->liquid_number++) {
        if (is_same_liquid(item, scene->liquids[item->liquid_number])) {
            return true;
        }
    }
    if (scene->liquid_count == FLUE_MAX_LIQUIDS) {
        set_problem(problem, WRONG_INPUT,
                    "a scene may have %d different liquids, and this is one more; sections with "
                    "the same material and colour count as one",
                    FLUE_MAX_LIQUIDS);
        return add_location(&scene->document, item->section, NULL, problem);
    }
    scene->liquids[scene->liquid_count++] = item;
    return true;
}

/* If there is no liquid yet, a stroke pours plain water, which its own material is. */
static bool resolve_pouring_stroke(Scene *scene, Item *item, Problem *problem) {
    if (scene->liquid_count == 0) {
        CHECK(list_material(scene, item, problem));
    }
    if (item->stroke.liquid < scene->liquid_count) {
        return true;
    }
    set_problem(problem, WRONG_INPUT, "the scene has only %d liquid%s by then, counted from 0",
                scene->liquid_count, plural(scene->liquid_count));
    return add_location(&scene->document, item->section, find_entry(item->section, "liquid"),
                        problem);
}

/* The library checks this too, but for a liquid with a time it would do so in the middle of a run.
 */
static bool check_grid(const Scene *scene, const Item *first_liquid, Problem *problem) {
    if (scene->has_waves) {
        set_problem(problem, WRONG_INPUT, "a surface of waves cannot hold liquids");
        return add_location(&scene->document, first_liquid->section, NULL, problem);
    }
    for (int side = 0; side < 2 * scene->dim; side++) {
        const int32_t kind = scene->grid.boundary[side];
        if (kind == FLUE_BOUNDARY_PERIODIC || kind == FLUE_BOUNDARY_INFLOW) {
            set_problem(problem, WRONG_INPUT,
                        "liquids need sides that are slip, wall or open, and [boundary] %s is %s",
                        side_keys[side], kind == FLUE_BOUNDARY_INFLOW ? "an inflow" : "periodic");
            return add_location(&scene->document, first_liquid->section, NULL, problem);
        }
    }
    return true;
}

bool resolve_liquids(Scene *scene, Problem *problem) {
    for (size_t k = 0; k < scene->count; k++) {
        Item *item = &scene->items[k];
        if (takes_material(item->kind)) {
            CHECK(list_material(scene, item, problem));
        } else if (is_pouring_stroke(item)) {
            CHECK(resolve_pouring_stroke(scene, item, problem));
        }
    }
    return scene->liquid_count == 0 || check_grid(scene, scene->liquids[0], problem);
}
