#include "tools/lib/scene_file/timing.h"

static void shift_span(const Scene *scene, const Item *item, float *start, float *stop) {
    if (find_entry(item->section, "start")) {
        *start = (float)MIN(library_time(scene, *start), MAX_SCENE_SECONDS);
    }
    *stop = (float)MIN(library_time(scene, *stop), MAX_SCENE_SECONDS);
}

Item with_library_times(const Scene *scene, const Item *item) {
    Item copy = *item;
    switch (item->kind) {
    case ITEM_EMITTER:
        shift_span(scene, item, &copy.emitter.start, &copy.emitter.stop);
        break;
    case ITEM_OBSTACLE:
        shift_span(scene, item, &copy.obstacle.start, &copy.obstacle.stop);
        break;
    case ITEM_TAP:
        shift_span(scene, item, &copy.tap.start, &copy.tap.stop);
        break;
    case ITEM_DRAIN:
        shift_span(scene, item, &copy.drain.start, &copy.drain.stop);
        break;
    case ITEM_FORCE:
        shift_span(scene, item, &copy.force.start, &copy.force.stop);
        break;
    default:
        break;
    }
    return copy;
}
