#include "tools/lib/scene_file/grid_advice.h"

#include "tools/lib/scene_file/note.h"

#include <math.h>
#include <string.h>

/* A window's sides lie on multiples of this many cells, so it is this much wider than its margins
 * round even the smallest puff. */
enum { WINDOW_BLOCK = 8 };

/* A window counts this much heat as it does a density of 1. */
#define KELVIN_PER_DENSITY 1000.0f

/* A scene that turns a feature off by name keeps its settings for a run that turns it on. */
static void note_unused_keys(const Scene *scene) {
    const Document *document = &scene->document;
    if (scene->grid.detail == 1 && !find_entry(find_section(document, "detail"), "factor")) {
        const char *text = "it has no effect without a [detail] factor of 2 or more";
        note_each_use(scene, "detail", "strength", text);
        note_each_use(scene, "detail", "seed", text);
    }
    if (!scene->grid.follow && !find_entry(find_section(document, "grid"), "follow")) {
        const char *text = "it has no effect without [grid] follow = on";
        note_each_use(scene, "grid", "follow_margin", text);
        note_each_use(scene, "grid", "follow_threshold", text);
    }
}

/* Whether a side moves or heats the air. A window always holds the whole of such a side. */
static bool is_source(const flue_grid *grid, int side) {
    const int32_t kind = grid->boundary[side];
    const float *velocity = grid->side_velocity[side];
    const bool moves = velocity[0] != 0 || velocity[1] != 0 || velocity[2] != 0;
    return kind == FLUE_BOUNDARY_INFLOW || (kind == FLUE_BOUNDARY_WALL && moves) ||
           (kind != FLUE_BOUNDARY_PERIODIC && grid->side_heated[side]);
}

/* Returns why the window will reach across the box along an axis, or NULL if it need not. */
static const char *why_window_spans(const Scene *scene, int axis) {
    const flue_grid *grid = &scene->grid;
    const int low_side = 2 * axis;
    if (grid->boundary[low_side] == FLUE_BOUNDARY_PERIODIC) {
        return "it spans periodic sides";
    }
    bool spans = is_source(grid, low_side) && is_source(grid, low_side + 1);
    for (int side = 0; side < 2 * scene->dim; side++) {
        spans |= side / 2 != axis && is_source(grid, side);
    }
    if (spans) {
        return "it holds each side that is an inflow, moves or is heated";
    }
    const bool is_narrow = grid->cells[axis] <= 2 * scene->settings.follow_margin + WINDOW_BLOCK;
    return is_narrow ? "follow_margin is nearly half of the box, or more" : NULL;
}

static void note_full_window(const Scene *scene) {
    const char *first_reason = why_window_spans(scene, 0);
    const char *other_reason = first_reason;
    for (int axis = 0; axis < scene->dim; axis++) {
        const char *reason = why_window_spans(scene, axis);
        if (!reason) {
            return;
        }
        other_reason = strcmp(reason, first_reason) != 0 ? reason : other_reason;
    }
    const bool has_two = other_reason != first_reason;
    print_note(scene, find_section(&scene->document, "grid"), "follow",
               "it will save little, since the window will fill the box: %s%s%s", first_reason,
               has_two ? ", and " : "", has_two ? other_reason : "");
}

static void note_lack_of_smoke(const Scene *scene) {
    if (scene->grid.detail > 1) {
        print_note(scene, find_section(&scene->document, "detail"), "factor",
                   "the scene has no smoke, heat or fuel, and only those have detail");
    }
    if (scene->grid.follow) {
        print_note(scene, find_section(&scene->document, "grid"), "follow",
                   "the scene has no smoke, heat or fuel to follow, so little of its air will be "
                   "simulated");
    }
}

/* What a rate adds up to depends on the flow, so an emitter that has one is passed over. */
static void note_if_too_faint(const Scene *scene, const Item *item) {
    const flue_emitter *emitter = &item->emitter;
    const float strongest =
        MAX(MAX(emitter->density, emitter->fuel), fabsf(emitter->temperature) / KELVIN_PER_DENSITY);
    const bool has_rate = emitter->density_rate != 0 || emitter->temperature_rate != 0 ||
                          emitter->fuel_rate != 0 || emitter->power != 0;
    if (!has_rate && strongest > 0 && strongest <= scene->settings.follow_threshold) {
        print_note(scene, item->section, NULL,
                   "what it gives is too faint for the window to follow; lower [grid] "
                   "follow_threshold to well under %g",
                   strongest);
    }
}

void print_grid_advice(const Scene *scene) {
    note_unused_keys(scene);
    if (!has_smoke(scene)) {
        note_lack_of_smoke(scene);
    }
    if (!scene->grid.follow) {
        return;
    }
    note_full_window(scene);
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind == ITEM_EMITTER) {
            note_if_too_faint(scene, &scene->items[k]);
        }
    }
}
