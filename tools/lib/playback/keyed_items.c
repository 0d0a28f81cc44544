/* The keyframes of a scene's items. Each struct is read from the library, animated, and handed back
 * only if that has changed it, so a value that is held disturbs nothing. */
#include "tools/lib/playback/keyed_items.h"

#include "tools/lib/playback/keyed_shapes.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/pouring.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/values.h"

#include <string.h>

/* Every kind's own struct is at this one offset, in a union. */
#define OWN_STRUCT offsetof(Item, emitter)
#define MATERIAL offsetof(Item, material)
#define SHAPE offsetof(Item, shape)

void apply_track_to_next_step(const Play *play, const Track *track, void *data) {
    const double from = play_take_time(play);
    const double origin = -library_time(play->scene, 0);
    track_apply_to_step(track, origin, from, from + play->scene->frame_seconds, data);
}

static void *struct_in(Item *item, const Track *track) {
    return (char *)item + track->struct_offset;
}

Item item_as_added(const Play *play, const Item *item) {
    const double now = play_take_time(play);
    Item added = *item;
    FOR_TRACKS (track, &item->tracks) {
        if (track->struct_offset != SHAPE) {
            apply_track_to_next_step(play, track, struct_in(&added, track));
        }
    }
    added.shape = keyed_shape_at(item, now);
    return added;
}

/* Sets the keyframed members of the struct at this offset in `current`, which is a copy of `item`.
 * Returns whether any has changed. */
static bool update_struct(const Play *play, const Item *item, KeyedValues values,
                          size_t struct_offset, Item *current) {
    const Item before = *current;
    bool has_changed = false;
    FOR_TRACKS (track, &item->tracks) {
        if (track->struct_offset != struct_offset) {
            continue;
        }
        if (values == STRONGEST) {
            const size_t offset = struct_offset + track->param->offset;
            memcpy((char *)current + offset, (const char *)item + offset,
                   sizeof(float) * (size_t)track_components(track));
        } else {
            apply_track_to_next_step(play, track, struct_in(current, track));
        }
        has_changed |= values_differ(track->param, struct_in(current, track),
                                     (const char *)&before + struct_offset);
    }
    return has_changed;
}

static flue_status get_own_struct(flue_sim *sim, flue_id id, Item *item) {
    switch (item->kind) {
    case ITEM_EMITTER:
        return flue_get_emitter(sim, id, &item->emitter);
    case ITEM_FORCE:
        return flue_get_force(sim, id, &item->force);
    case ITEM_TAP:
        return flue_get_tap(sim, id, &item->tap);
    default:
        return flue_get_body(sim, id, &item->body);
    }
}

static flue_status set_own_struct(flue_sim *sim, flue_id id, const Item *item) {
    switch (item->kind) {
    case ITEM_EMITTER:
        return flue_set_emitter(sim, id, &item->emitter);
    case ITEM_FORCE:
        return flue_set_force(sim, id, &item->force);
    case ITEM_TAP:
        return flue_set_tap(sim, id, &item->tap);
    default:
        return flue_set_body(sim, id, &item->body);
    }
}

static bool update_item(Play *play, size_t index, KeyedValues values, Problem *problem) {
    const Item *item = &play->scene->items[index];
    const flue_id id = play->ids[index];
    flue_sim *sim = play->sim;
    Item current = *item;
    /* This comes first, since a source of particles that has just been set jumps to its place. */
    CHECK(values == STRONGEST || update_keyed_shape(play, index, problem));
    /* A program may have removed the object, and then there is nothing to get. */
    if (has_tracks_in(&item->tracks, OWN_STRUCT) && get_own_struct(sim, id, &current) == FLUE_OK &&
        update_struct(play, item, values, OWN_STRUCT, &current)) {
        CHECK(play_check_room(play, set_own_struct(sim, id, &current), problem));
    }
    const int32_t number = has_keyed_material(item) ? keyed_liquid_number(play, item) : -1;
    if (number >= 0 && flue_get_liquid(sim, number, &current.material) == FLUE_OK &&
        update_struct(play, item, values, MATERIAL, &current)) {
        CHECK(play_check_room(play, flue_set_liquid(sim, number, &current.material), problem));
    }
    return true;
}

bool update_keyed_items(Play *play, KeyedValues values, Problem *problem) {
    const Scene *scene = play->scene;
    for (size_t k = 0; k < MIN(play->next_item, scene->keyed_end); k++) {
        const Item *item = &scene->items[k];
        if (is_keyed_in_each_step(item) && !update_item(play, k, values, problem)) {
            return add_location(&scene->document, item->section, NULL, problem);
        }
    }
    return true;
}
