#include "tools/lib/scene_file/advice.h"

#include "tools/lib/support/words.h"

#include <math.h>

static void note(const Scene *scene, const Section *section, const char *key, Problem *advice) {
    blame(&scene->document, section, key ? find_entry(section, key) : NULL, advice);
    fprintf(stderr, "note: %s\n", advice->text);
}

#define NOTE(scene, section, key, ...) \
    do { \
        Problem advice; \
        describe(&advice, 0, __VA_ARGS__); \
        note(scene, section, key, &advice); \
    } while (0)

static bool is_changed_later(const Scene *scene, const char *key) {
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind == ITEM_CHANGE && find_entry(scene->items[k].section, key)) {
            return true;
        }
    }
    return false;
}

/* --set makes a section that is missing, so a misspelt name quietly adds a thing. */
static void advise_on_name(const Scene *scene, const Item *item) {
    Suggestion suggestion = {item->section->name};
    const Section *other = NULL;
    for (size_t k = 0; k < scene->count; k++) {
        const Section *section = scene->items[k].section;
        if (scene->items[k].kind == item->kind && section->line != FROM_COMMAND_LINE) {
            suggest(&suggestion, section->name);
            other = section;
        }
    }
    if (other && !find_entry(item->section, "center") && !item->file && !item->path) {
        NOTE(scene, item->section, NULL, "this adds to the scene, which has [%.60s %.60s]%s",
             other->kind, other->name, suggestion.text);
    }
}

static void advise_on_place(const Scene *scene, const Item *item) {
    const flue_shape *shape = &item->shape;
    const float *size = shape->extent, cell = scene->grid.height / (float)scene->grid.cells[1];
    const float reach =
        shape->kind == FLUE_SHAPE_BOX
            ? hypotf(hypotf(size[0], size[1]), size[2]) / 2
            : shape->radius + (shape->kind == FLUE_SHAPE_CAPSULE ? shape->length / 2 : 0);
    for (int axis = 0; axis < scene->dim; axis++) {
        const float extent = cell * (float)scene->grid.cells[axis];
        if (fabsf(shape->center[axis] - extent / 2) > extent / 2 + reach) {
            NOTE(scene, item->section, "center", "it is outside the grid, whose %c is 0 to %.4g m",
                 "xyz"[axis], (double)extent);
            return;
        }
    }
}

static void advise_on_thing(const Scene *scene, const Item *item) {
    if (item->section->line == FROM_COMMAND_LINE) {
        advise_on_name(scene, item);
    }
    if (item->kind <= ITEM_OBSTACLE && !item->path && !item->file) {
        advise_on_place(scene, item);
    }
    if (item->kind == ITEM_EMITTER && (item->emitter.fuel > 0 || item->emitter.fuel_rate > 0) &&
        scene->settings.burn_rate == 0 && !is_changed_later(scene, "combustion.burn_rate")) {
        NOTE(scene, item->section, NULL, "its fuel will not burn without [combustion] burn_rate");
    }
    if (item->kind == ITEM_PARTICLES && item->body.rate == 0 && item->body.burst == 0) {
        NOTE(scene, item->section, NULL, "none are born without a rate or a burst");
    }
}

static void advise_on_wind(const Scene *scene) {
    for (int axis = 0; axis < scene->dim; axis++) {
        const int32_t *sides = scene->grid.boundary + (ptrdiff_t)2 * axis;
        if (scene->settings.wind[axis] != 0 && MIN(sides[0], sides[1]) <= FLUE_BOUNDARY_WALL) {
            NOTE(scene, find_section(&scene->document, "wind"), "velocity",
                 "a wall stops it along %c; make those sides open or periodic", "xyz"[axis]);
        }
    }
}

void advise(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind < ITEM_STROKE) {
            advise_on_thing(scene, &scene->items[k]);
        }
    }
    advise_on_wind(scene);
}
