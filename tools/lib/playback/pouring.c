#include "tools/lib/playback/pouring.h"

#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"

int32_t keyed_liquid_number(const Play *play, const Item *item) {
    const Item *first = play->scene->liquids[item->liquid_number];
    const bool is_added = first < play->scene->items + play->next_item;
    return is_added ? item->liquid_number + play->liquid_shifts[item->liquid_number] : -1;
}

static bool is_keyed_liquid(const Play *play, int32_t number) {
    for (int k = 0; k < play->scene->liquid_count; k++) {
        const Item *item = play->scene->liquids[k];
        if (has_keyed_material(item) && keyed_liquid_number(play, item) == number) {
            return true;
        }
    }
    return false;
}

int32_t find_liquid(const Play *play, const flue_liquid *material) {
    const int32_t count = liquid_view_of(play->sim).liquid_count;
    for (int32_t number = 0; number < count; number++) {
        const flue_liquid added = material_of(play->sim, number);
        if (is_same_material(&added, material) && !is_keyed_liquid(play, number)) {
            return number;
        }
    }
    return -1;
}

static flue_status find_or_add_liquid(Play *play, const Item *item, int32_t *number) {
    const bool is_keyed = has_keyed_material(item);
    *number = is_keyed ? keyed_liquid_number(play, item) : find_liquid(play, &item->material);
    const flue_status status =
        *number < 0 ? flue_add_liquid(play->sim, &item->material, number) : FLUE_OK;
    if (is_keyed && status == FLUE_OK) {
        play->liquid_shifts[item->liquid_number] = *number - item->liquid_number;
    }
    return status;
}

static bool has_particle_in(const flue_liquid_view *particles, const PlacedShape *placed) {
    for (int k = 0; k < particles->count; k++) {
        Vector point = {0};
        for (int axis = 0; axis < placed->dim; axis++) {
            point.v[axis] = particles->position[axis][k];
        }
        if (bounds_hold(&placed->bounds, point) && placed_shape_distance(placed, point) < 0) {
            return true;
        }
    }
    return false;
}

/* Only the pouring can tell this, since any solid counts, where it is by then. */
static void note_if_poured_in_solids(const Play *play, const Item *item, const flue_shape *shape) {
    const flue_liquid_view particles = liquid_view_of(play->sim);
    const PlacedShape placed = placed_shape_of(shape, play->scene->dim);
    if (!has_particle_in(&particles, &placed) && holds_a_particle(play->scene, &placed)) {
        print_note(play->scene, item->section, NULL,
                   "it is wholly inside obstacles or walls, so none of it is poured");
    }
}

static flue_status hold_if_over_limit(Play *play, const Item *item, flue_status status) {
    const bool is_before_start = item->section && item->seconds < 0;
    if (status != FLUE_ERROR_LIMIT || is_before_start) {
        return status;
    }
    play->has_held_pour = true;
    play->first_held_pour = play->first_held_pour ? play->first_held_pour : item->section;
    return FLUE_OK;
}

flue_status pour_liquid_item(Play *play, const Item *item, const flue_shape *shape) {
    int32_t number = 0;
    flue_status status = find_or_add_liquid(play, item, &number);
    if (status != FLUE_OK) {
        return status;
    }
    status = flue_pour(play->sim, shape, number, item->velocity);
    if (status == FLUE_OK && item->section) {
        note_if_poured_in_solids(play, item, shape);
    }
    return hold_if_over_limit(play, item, status);
}

flue_status add_tap_item(Play *play, const Item *item, const flue_shape *shape, flue_id *id) {
    flue_tap tap = item->tap;
    const flue_status status = find_or_add_liquid(play, item, &tap.liquid);
    return status == FLUE_OK ? flue_add_tap(play->sim, shape, &tap, id) : status;
}

flue_status pour_stroke_item(Play *play, const Item *item) {
    const bool is_first = liquid_view_of(play->sim).liquid_count == 0;
    const flue_status status =
        is_first ? flue_add_liquid(play->sim, &item->material, NULL) : FLUE_OK;
    return status == FLUE_OK ? hold_if_over_limit(play, item, flue_paint(play->sim, &item->stroke))
                             : status;
}
