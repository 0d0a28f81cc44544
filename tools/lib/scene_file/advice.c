#include "tools/lib/scene_file/advice.h"

#include "tools/lib/scene_file/camera_keys.h"
#include "tools/lib/scene_file/fire_advice.h"
#include "tools/lib/scene_file/force_advice.h"
#include "tools/lib/scene_file/grid_advice.h"
#include "tools/lib/scene_file/key_advice.h"
#include "tools/lib/scene_file/liquid_advice.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"
#include "tools/lib/scene_file/probes.h"
#include "tools/lib/scene_file/source_advice.h"
#include "tools/lib/scene_file/time_advice.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/scene_file/wave_advice.h"
#include "tools/lib/support/words.h"

#define COOLEST_FLAME_KELVIN 350 /* above ambient; the renderer draws no glow below this */

/* Whether any [change] section sets this SECTION.KEY. */
static bool is_changed_later(const Scene *scene, const char *key) {
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind == ITEM_CHANGE && find_entry(scene->items[k].section, key)) {
            return true;
        }
    }
    return false;
}

/* --set creates any section that is missing, so a misspelt name adds an object where the user meant
 * to change one. That is likely if the file has objects of this kind and the new one is given no
 * position. */
static void note_misspelt_name(const Scene *scene, const Item *item) {
    Suggestion suggestion = {.typed = item->section->name};
    const Section *existing = NULL;
    for (size_t k = 0; k < scene->count; k++) {
        const Section *section = scene->items[k].section;
        if (scene->items[k].kind == item->kind && section->line != FROM_COMMAND_LINE) {
            suggest(&suggestion, section->name);
            existing = section;
        }
    }
    const bool has_place = find_entry(item->section, "center") || item->file || item->path;
    if (existing && !has_place) {
        print_note(scene, item->section, NULL, "this adds to the scene, which has [%.60s %.60s]%s",
                   existing->kind, existing->name, suggestion.text);
    }
}

static void advise_on_object(const Scene *scene, const Item *item, bool fuel_burns) {
    if (item->section->line == FROM_COMMAND_LINE) {
        note_misspelt_name(scene, item);
    }
    if (takes_shape(item->kind) && !item->file) { /* a file's shape is checked as it is loaded */
        note_misplaced_shape(scene, item, &item->shape, NULL);
    }
    const bool emits_fuel =
        (item->kind == ITEM_EMITTER && (item->emitter.fuel > 0 || item->emitter.fuel_rate > 0)) ||
        (item_leaves_trails(item) && item->body.trail_fuel > 0);
    if (emits_fuel && !fuel_burns) {
        print_note(scene, item->section, NULL,
                   "its fuel will not burn without [combustion] burn_rate");
    }
    if (item->kind == ITEM_PARTICLES && item->body.rate == 0 && item->body.burst == 0) {
        print_note(scene, item->section, NULL, "none are born without a rate or a burst");
    }
    note_idle_keys(scene, item);
}

static bool is_wall(int32_t boundary) {
    return boundary == FLUE_BOUNDARY_SLIP || boundary == FLUE_BOUNDARY_WALL;
}

static bool is_shut_inflow(const Scene *scene, int axis, bool is_high) {
    const int side = 2 * axis + is_high;
    return scene->grid.boundary[side] == FLUE_BOUNDARY_INFLOW &&
           scene->grid.side_velocity[side][axis] == 0;
}

/* `section` is [wind], or that of the change that has led to these settings. */
static void note_wind(const Scene *scene, const flue_settings *settings, const Section *section,
                      const Item *change) {
    const bool is_later = change && change->seconds >= scene->frame_seconds / 2;
    const Track *track = change ? NULL : find_track(&scene->tracks, "wind", "velocity");
    const char *key = change ? "wind.velocity" : "velocity";
    for (int axis = 0; axis < scene->dim; axis++) {
        const int32_t *sides = scene->grid.boundary + (ptrdiff_t)2 * axis;
        const bool has_changed = (is_later && settings->wind[axis] != scene->settings.wind[axis]) ||
                                 (track && component_varies(track, axis));
        if (settings->wind[axis] != 0 && (is_wall(sides[0]) || is_wall(sides[1]))) {
            print_note(scene, section, key,
                       "a wall stops it along %c; make those sides open or periodic", "xyz"[axis]);
        } else if (settings->wind[axis] != 0 &&
                   is_shut_inflow(scene, axis, settings->wind[axis] < 0)) {
            print_note(scene, section, key,
                       "the inflow that it comes through along %c has no velocity of its own; give "
                       "it one, or make that side open",
                       "xyz"[axis]);
        } else if (has_changed && sides[0] == FLUE_BOUNDARY_PERIODIC && settings->wind_drag == 0) {
            print_note(scene, section, key,
                       "the sides along %c are periodic, so only wind.drag can pass a change of "
                       "wind on to the air",
                       "xyz"[axis]);
        }
    }
}

static void note_blocked_wind(const Scene *scene) {
    flue_settings settings = scene->settings;
    Look look = scene->look;
    note_wind(scene, &settings, find_section(&scene->document, "wind"), NULL);
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        Problem ignored; /* reading the scene has checked each change */
        if (item->kind == ITEM_CHANGE &&
            scene_change(scene, item->section, &settings, &look, &ignored) &&
            find_entry(item->section, "wind.velocity")) {
            note_wind(scene, &settings, item->section, item);
        }
    }
}

/* A backtrace that is named while the scheme is split may still serve one that a [change] picks. */
static void note_unused_backtrace(const Scene *scene) {
    flue_settings settings = scene->settings;
    Look look = scene->look;
    const Section *section = find_section(&scene->document, "solver");
    const char *key = "backtrace";
    bool is_unused = find_entry(section, key) && settings.advection == FLUE_ADVECTION_SPLIT;
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        Problem ignored; /* reading the scene has checked each change */
        if (item->kind != ITEM_CHANGE ||
            !scene_change(scene, item->section, &settings, &look, &ignored)) {
            continue;
        }
        if (find_entry(item->section, "solver.backtrace")) {
            section = item->section;
            key = "solver.backtrace";
            is_unused = true;
        }
        is_unused = is_unused && settings.advection == FLUE_ADVECTION_SPLIT;
    }
    if (is_unused && uses_model(scene, FLUE_COMBUSTION_SIMPLE)) {
        print_note(scene, section, key,
                   "it has no effect with advection = split, which has its own trace");
    }
}

/* Such a ramp was probably written from 0 to 1, and only its last stop would show. */
static void note_cold_ramp(const Scene *scene, const Ramp *ramp, const char *key) {
    if (ramp->count > 1 && ramp->stops[ramp->count - 1].position < COOLEST_FLAME_KELVIN) {
        print_note(scene, find_section(&scene->document, "render"), key,
                   "no flame is that cool; its positions are in K above ambient, and flames show "
                   "from about 500 to 2500");
    }
}

void print_advice(const Scene *scene) {
    const bool fuel_burns = scene->settings.burn_rate != 0 ||
                            is_changed_later(scene, "combustion.burn_rate") ||
                            uses_model(scene, FLUE_COMBUSTION_PHYSICAL);
    for (size_t k = 0; k < scene->count; k++) {
        if (!is_event(scene->items[k].kind) || scene->items[k].kind == ITEM_LIQUID) {
            advise_on_object(scene, &scene->items[k], fuel_burns);
        } else if (starts_a_stroke(scene, k)) {
            const flue_shape shape = stroke_shape(&scene->items[k].stroke, scene->dim);
            note_misplaced_shape(scene, &scene->items[k], &shape, NULL);
        }
    }
    note_cold_ramp(scene, &scene->look.flame_color_ramp, "flame_color_ramp");
    note_cold_ramp(scene, &scene->look.flame_opacity_ramp, "flame_opacity_ramp");
    note_blocked_wind(scene);
    note_camera(scene);
    print_time_advice(scene);
    note_unused_backtrace(scene);
    print_source_advice(scene);
    print_fire_advice(scene);
    print_force_advice(scene);
    print_grid_advice(scene);
    print_wave_advice(scene);
    print_liquid_advice(scene);
    print_probe_advice(scene);
}
