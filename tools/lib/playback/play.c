#include "tools/lib/playback/play.h"

#include "tools/lib/formats/npy.h"
#include "tools/lib/scene_file/forms.h"
#include "tools/lib/scene_file/geometry.h"

#include <stdlib.h>
#include <string.h>

const char *const stage_names[NUM_STAGES] = {"advect", "solids",  "burn",    "emit",
                                             "forces", "diffuse", "project", "bodies"};

bool succeeded(flue_status status, const char *message, Problem *problem) {
    if (status != FLUE_OK) {
        describe(problem, status == FLUE_ERROR_MEMORY ? RUN_FAILED : WRONG_INPUT, "%s", message);
    }
    return status == FLUE_OK;
}

bool play_check(const Play *play, flue_status status, Problem *problem) {
    return succeeded(status, flue_message(play->sim), problem);
}

/* The library's messages start with the key at fault, where there is one. */
static const Entry *entry_at_fault(const Section *section, const Problem *problem) {
    char key[64];
    snprintf(key, sizeof key, "%.*s", (int)MIN(strcspn(problem->text, " :"), 60), problem->text);
    return find_entry(section, key);
}

static bool blame_creation(const Scene *scene, flue_status status, Problem *problem) {
    const Document *document = &scene->document;
    const Section *grid = find_section(document, "grid");
    if (status != FLUE_ERROR_ARGUMENT) {
        return status != FLUE_ERROR_UNSUPPORTED &&
               blame(document, grid, find_entry(grid, "cells"), problem);
    }
    const Section *solver = find_section(document, "solver");
    const Section *section =
        entry_at_fault(solver, problem) ? solver : find_section(document, "boundary");
    return blame(document, section, entry_at_fault(section, problem), problem);
}

static bool load_field(Play *play, int32_t field, const Entry *entry, Problem *problem) {
    const int dim = play->scene->dim;
    char path[MAX_PATH], found[64], wanted[64];
    const flue_view view = view_of(play->sim, field);
    Array array;
    if (field == FLUE_FIELD_W && dim == 2) {
        return REJECT(problem, "a 2D grid has no w");
    }
    CHECK(join_path(path, play->scene->folder, entry->value, problem) &&
          npy_read(path, &array, problem));
    array_shape(&array, found);
    array_shape(&(Array){dim, {view.count[0], view.count[1], view.count[2]}, NULL}, wanted);
    const bool ok =
        strcmp(found, wanted) == 0
            ? play_check(play, flue_set_field(play->sim, field, array.values, array_size(&array)),
                         problem)
            : REJECT(problem, "its shape is %s, and this grid needs %s", found, wanted);
    free(array.values);
    return ok || WITHIN(problem, "%s", path);
}

static bool add_object(Play *play, const Item *item, flue_id *id, Problem *problem) {
    flue_shape shape = item->shape;
    const bool is_loaded = !item->file || load_geometry(play->scene, item, &shape, problem);
    if (item->keyframes) { /* or an obstacle would first clear the smoke from somewhere else */
        memcpy(shape.center, item->keyframes->center, sizeof shape.center);
        memcpy(shape.rotation, item->keyframes->rotation, sizeof shape.rotation);
    }
    const bool ok =
        is_loaded &&
        play_check(play,
                   item->kind == ITEM_EMITTER
                       ? flue_add_emitter(play->sim, &shape, &item->emitter, id)
                   : item->kind == ITEM_OBSTACLE
                       ? flue_add_obstacle(play->sim, &shape, &item->obstacle, id)
                       : flue_add_body(play->sim, item->source ? NULL : &shape, &item->body, id),
                   problem);
    free((void *)shape.samples);
    return ok && (!item->keyframes || play_check(play,
                                                 flue_set_path(play->sim, *id, item->keyframes,
                                                               item->keyframe_count, item->loop),
                                                 problem));
}

static bool add_form(Play *play, const Item *item, flue_id *id, Problem *problem) {
    flue_body body;
    const bool ok = build_form(item, play->scene->dim, &body, problem) &&
                    play_check(play, flue_add_body(play->sim, NULL, &body, id), problem);
    free_form(&body);
    return ok;
}

static bool stiffen(Play *play, float factor, Problem *problem) {
    FOR_BODY_IDS (id, play->sim) {
        flue_body body = body_of(play->sim, id);
        body.stiffness = MIN(body.stiffness * factor, 1e12f);
        CHECK(body.kind != FLUE_BODY_SPRINGS ||
              play_check(play, flue_set_body(play->sim, id, &body), problem));
    }
    return true;
}

bool play_item(Play *play, const Item *item, flue_id target, flue_id *id, Problem *problem) {
    flue_settings settings;
    switch (item->kind) {
    case ITEM_STROKE:
        return play_check(play, flue_paint(play->sim, &item->stroke), problem);
    case ITEM_MOVE:
        return play_check(play, flue_move(play->sim, target, item->to, NULL), problem);
    case ITEM_GRAB:
    case ITEM_RELEASE:
        return play_check(
            play,
            flue_grab(play->sim, target, item->point, item->kind == ITEM_GRAB ? item->to : NULL),
            problem);
    case ITEM_STIFFEN:
        return stiffen(play, item->factor, problem);
    case ITEM_BALLS:
    case ITEM_SPRINGS:
        return add_form(play, item, id, problem);
    case ITEM_CHANGE:
        settings = settings_of(play->sim);
        return scene_change(play->scene, item->section, &settings, &play->look, problem) &&
               play_check(play, flue_set_settings(play->sim, &settings), problem);
    default:
        return add_object(play, item, id, problem);
    }
}

bool play_until(Play *play, double seconds, Problem *problem) {
    const Scene *scene = play->scene;
    for (; play->next < scene->count && scene->items[play->next].seconds < seconds; play->next++) {
        const Item *item = &scene->items[play->next];
        if (!play_item(play, item, play->ids[item->moved], &play->ids[play->next], problem)) {
            const Entry *entry = entry_at_fault(item->section, problem);
            return blame(&scene->document, item->section, entry ? entry : item->file, problem);
        }
    }
    return true;
}

bool play_start(Play *play, const Scene *scene, const flue_host *host, Problem *problem) {
    *play = (Play){.scene = scene, .look = scene->look};
    flue_stats_init(&play->stats);
    flue_error error;
    const flue_status status =
        flue_create(&scene->grid, &scene->settings, host, &play->sim, &error);
    CHECK(succeeded(status, error.message, problem) || blame_creation(scene, status, problem));
    CHECK(play->ids = allocate(scene->count, sizeof(flue_id), problem));
    for (int field = 0; field < COUNT_OF(scene->initial); field++) {
        const Entry *entry = scene->initial[field];
        CHECK(!entry || load_field(play, field, entry, problem) ||
              blame(&scene->document, find_section(&scene->document, "initial"), entry, problem));
    }
    return play_until(play, 0, problem);
}

void play_stop(Play *play) {
    flue_destroy(play->sim);
    free(play->ids);
    *play = (Play){0};
}

bool play_frame(Play *play, Problem *problem) {
    const double dt = play->scene->frame_seconds;
    CHECK(play_until(play, (play->frame + 0.5) * dt, problem));
    CHECK(play_check(play, flue_step(play->sim, dt, &play->stats), problem));
    play->frame++;
    return true;
}

void add_stats(flue_stats *total, const flue_stats *stats) {
    total->warnings |= stats->warnings;
    total->substeps += stats->substeps;
    total->iterations += stats->iterations;
    total->syncs += stats->syncs;
    total->threads = MAX(total->threads, stats->threads);
    total->divergence = MAX(total->divergence, stats->divergence);
    total->cfl = MAX(total->cfl, stats->cfl);
    total->fuel_burnt += stats->fuel_burnt;
    total->seconds += stats->seconds;
    total->serial_seconds += stats->serial_seconds;
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        total->stage_seconds[stage] += stats->stage_seconds[stage];
    }
}

const char *warning_text(uint32_t warning) {
    switch (warning) {
    case FLUE_WARN_UNCONVERGED:
        return "the pressure solve did not reach the tolerance within max_iterations";
    case FLUE_WARN_SUBSTEPS:
        return "max_substeps was too few to stay below max_cfl";
    case FLUE_WARN_TRAPPED_INFLOW:
        return "an inflow has no way out: obstacles seal it in";
    case FLUE_WARN_PARTICLE_CAP:
        return "some particles were not born, because their capacity was reached";
    case FLUE_WARN_BODY_RESET:
        return "a body blew up and was reset; try more bodies.substeps, or another integrator";
    default:
        return "the flow reached the speed limit of 1e6 m/s";
    }
}
