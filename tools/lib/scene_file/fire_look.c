#include "tools/lib/scene_file/fire_look.h"

#include "tools/lib/render/soot.h"
#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/support/param.h"

#include <string.h>

/* The item, or for an [adjust] its target with the values that it sets. */
static Item item_as_set(const Scene *scene, const Item *item) {
    if (item->kind != ITEM_ADJUST) {
        return *item;
    }
    Item target = scene->items[item->target_index];
    Problem ignored; /* reading the scene has checked each adjustment */
    read_adjustment(scene, item->section, &target, &ignored);
    return target;
}

static bool supplies_fuel(const Item *item) {
    return item_emits_fuel(item) || (item->kind == ITEM_STROKE && item->stroke.fuel > 0) ||
           (item_leaves_trails(item) && item->body.trail_fuel > 0);
}

/* The suited look differs from the scene's only in numbers and colours. */
static void keep_given_keys(const Scene *scene, Look *suited) {
    for (const flue_param *param = look_params; param < look_params + look_param_count; param++) {
        const size_t floats = param->type == FLUE_TYPE_COLOR ? 3 : param->type == FLUE_TYPE_FLOAT;
        if (find_entry(find_section(&scene->document, param->section), param->name)) {
            memcpy((char *)suited + param->offset, (const char *)&scene->look + param->offset,
                   floats * sizeof(float));
        }
    }
}

void resolve_fire_look(Scene *scene) {
    FireScale fire = {.fuel = scene->settings.fuel,
                      .dimensions = scene->dim,
                      .grid_height = scene->grid.height,
                      .has_open_top = scene->grid.boundary[FLUE_TOP] == FLUE_BOUNDARY_OPEN};
    bool has_fire = scene->fuel != NULL;
    for (size_t k = 0; k < scene->count; k++) {
        const Item item = item_as_set(scene, &scene->items[k]);
        has_fire |= supplies_fuel(&item);
        if (item.kind == ITEM_EMITTER) {
            fire.power = MAX(fire.power, item.emitter.power);
        }
    }
    scene->look.fire_power = fire.power;
    if (scene->settings.combustion_model != FLUE_COMBUSTION_PHYSICAL) {
        return;
    }
    Look look = scene->look;
    suit_look_to_real_flames(&look, scene->dim); /* even with no fuel, since a brush can add some */
    if (has_fire) {
        suit_look_to_soot(&look, &fire);
    }
    if (has_fire && scene->liquid_count == 0) { /* liquids have surroundings of their own */
        surround_with_dusk(&look, &fire);
    }
    keep_given_keys(scene, &look);
    scene->look = look;
}
