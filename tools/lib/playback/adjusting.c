#include "tools/lib/playback/adjusting.h"

#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/values.h"

Item present_item(const Play *play, size_t index) {
    Item item = play->scene->items[index];
    const flue_id id = play->ids[index];
    flue_get_shape(play->sim, id, &item.shape);
    if (item.kind == ITEM_EMITTER) {
        flue_get_emitter(play->sim, id, &item.emitter);
    } else {
        flue_get_force(play->sim, id, &item.force);
    }
    return item;
}

static bool shapes_differ(const flue_shape *shape, const flue_shape *other) {
    for (int k = 0; flue_get_param(FLUE_STRUCT_SHAPE, k); k++) {
        if (values_differ(flue_get_param(FLUE_STRUCT_SHAPE, k), shape, other)) {
            return true;
        }
    }
    return false;
}

bool play_adjustment(Play *play, const Item *adjustment, Problem *problem) {
    const flue_id id = play->ids[adjustment->target_index];
    const Item before = present_item(play, adjustment->target_index);
    Item after = before;
    CHECK(read_adjustment(play->scene, adjustment->section, &after, problem));
    const flue_status status = after.kind == ITEM_EMITTER
                                   ? flue_set_emitter(play->sim, id, &after.emitter)
                                   : flue_set_force(play->sim, id, &after.force);
    CHECK(play_check_room(play, status, problem));
    return !shapes_differ(&before.shape, &after.shape) ||
           play_check_room(play, flue_set_shape(play->sim, id, &after.shape), problem);
}
