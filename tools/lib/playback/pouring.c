#include "tools/lib/playback/pouring.h"

#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"

int32_t find_liquid(flue_sim *sim, const flue_liquid *material) {
    const int32_t count = liquid_view_of(sim).liquid_count;
    for (int32_t number = 0; number < count; number++) {
        const flue_liquid added = material_of(sim, number);
        if (is_same_material(&added, material)) {
            return number;
        }
    }
    return -1;
}

/* A material that changes does not tell one liquid from another, so the scene's numbers do. */
static flue_status find_or_add_liquid(const Play *play, const Item *item, int32_t *number) {
    if (item->section && has_keyframed_liquid(play->scene)) {
        const bool is_new = item->liquid_number >= liquid_view_of(play->sim).liquid_count;
        *number = is_new ? -1 : item->liquid_number;
    } else {
        *number = find_liquid(play->sim, &item->material);
    }
    return *number < 0 ? flue_add_liquid(play->sim, &item->material, number) : FLUE_OK;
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
