#include "tools/lib/scene_file/wave_advice.h"

#include "tools/lib/scene_file/bed.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"

static bool disturbs_waves(const Item *item) {
    return item->kind == ITEM_STROKE || (item->kind == ITEM_OBSTACLE && !stands_still(item)) ||
           (item->kind == ITEM_PARTICLES && item->body.kind == FLUE_BODY_DROPS);
}

static void note_still_water(const Scene *scene, const Section *waves) {
    bool is_disturbed = scene->waves.rain > 0 || scene->initial_height || scene->u || scene->v;
    for (size_t k = 0; k < scene->count; k++) {
        is_disturbed |= disturbs_waves(&scene->items[k]);
    }
    if (!is_disturbed) {
        print_note(scene, waves, NULL,
                   "the water will lie still without rain, a stroke, a moving obstacle or an "
                   "[initial] height");
    }
}

static void note_unused_keys(const Scene *scene, const Section *waves) {
    static const char *const of_air[] = {"fluid", "combustion", "wind", "turbulence", "liquids"};
    for (int k = 0; k < COUNT_OF(of_air); k++) {
        const Section *section = find_section(&scene->document, of_air[k]);
        if (section) {
            print_note(scene, section, NULL, "it has no effect on [waves]");
        }
    }
    if (scene->initial_bed && has_shaped_bed(scene)) {
        print_note(scene, waves, NULL,
                   "slope, bowl and bumps have no effect with an [initial] bed");
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        const bool has_weight = is_balls_or_springs(item->kind) || item->kind == ITEM_PARTICLES;
        if (has_weight && find_entry(item->section, "gravity") && item->body.gravity != 0) {
            print_note(scene, item->section, "gravity",
                       "it has no effect on [waves], which are seen from above");
        }
    }
}

void print_wave_advice(const Scene *scene) {
    const Section *waves = find_section(&scene->document, "waves");
    if (waves) {
        note_still_water(scene, waves);
        note_unused_keys(scene, waves);
        return;
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind == ITEM_STROKE && item->stroke.dent != 0 && starts_a_stroke(scene, k)) {
            print_note(scene, item->section, "dent", "it has no effect without [waves]");
        }
    }
}
