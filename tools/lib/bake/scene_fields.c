/* The library decides what needs which field. So the scene's sources and changes are applied to a
 * tiny simulation, which is never stepped, and that is asked what it has. */
#include "tools/lib/bake/scene_fields.h"
#include "tools/lib/scene_file/adjustments.h"

enum { PROBE_SIDE = 4, PROBE_CELLS = PROBE_SIDE * PROBE_SIDE * PROBE_SIDE };

static bool create_probe(Play *probe, Problem *problem) {
    const Scene *scene = probe->scene;
    flue_grid grid = scene->grid;
    grid.detail = 1; /* the fine fields are the same ones */
    grid.follow = 0;
    for (int axis = 0; axis < scene->dim; axis++) {
        grid.cells[axis] = MIN(grid.cells[axis], PROBE_SIDE);
    }
    flue_host host;
    flue_host_init(&host);
    host.threads = 1;
    flue_error error;
    const flue_status status = flue_create(&grid, &scene->settings, &host, &probe->sim, &error);
    return succeeded(status, error.message, problem);
}

static bool add_initial_fields(const Play *probe, Problem *problem) {
    static const float zeros[PROBE_CELLS];
    const flue_info info = info_of(probe->sim);
    const size_t count = (size_t)info.cells[0] * (size_t)info.cells[1] * (size_t)info.cells[2];
    for (int field = FLUE_FIELD_DENSITY; field <= FLUE_FIELD_FUEL; field++) {
        if (probe->scene->initial[field]) {
            CHECK(play_check(probe, flue_set_field(probe->sim, field, zeros, count), problem));
        }
    }
    return true;
}

/* An emitter's fields do not depend on its shape, and they stay when it is removed. */
static bool add_emitter_fields(const Play *probe, const flue_emitter *emitter, Problem *problem) {
    flue_shape shape;
    flue_shape_init(&shape);
    flue_id id = 0;
    return play_check(probe, flue_add_emitter(probe->sim, &shape, emitter, &id), problem) &&
           play_check(probe, flue_remove(probe->sim, id), problem);
}

static bool add_item_fields(Play *probe, const Item *item, Problem *problem) {
    bool ok = true;
    if (item->kind == ITEM_EMITTER) {
        ok = add_emitter_fields(probe, &item->emitter, problem);
    } else if (item_leaves_trails(item)) {
        flue_emitter like_trail;
        flue_emitter_init(&like_trail);
        like_trail.density = item->body.trail_density;
        like_trail.temperature = item->body.trail_temperature;
        like_trail.fuel = item->body.trail_fuel;
        ok = add_emitter_fields(probe, &like_trail, problem);
    } else if (item->kind == ITEM_ADJUST) {
        Item target = probe->scene->items[item->target_index];
        ok = read_adjustment(probe->scene, item->section, &target, problem) &&
             (target.kind != ITEM_EMITTER || add_emitter_fields(probe, &target.emitter, problem));
    } else if ((item->kind == ITEM_STROKE && !is_pouring_stroke(item)) ||
               item->kind == ITEM_CHANGE) {
        ok = play_item(probe, item, 0, NULL, problem);
    }
    /* The run itself reports a wrong item, with its place in the scene, if it gets that far. */
    return ok || problem->status == WRONG_INPUT;
}

bool find_scene_fields(const Scene *scene, bool is_used[NUM_BAKED_FIELDS], Problem *problem) {
    Play probe = {.scene = scene, .look = scene->look};
    bool ok = create_probe(&probe, problem) && add_initial_fields(&probe, problem);
    for (size_t k = 0; ok && k < scene->count; k++) {
        ok = add_item_fields(&probe, &scene->items[k], problem);
    }
    for (int field = 0; ok && field < NUM_BAKED_FIELDS; field++) {
        is_used[field] = view_of(probe.sim, field).data != NULL;
    }
    play_stop(&probe);
    return ok;
}
