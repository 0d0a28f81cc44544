#include "tools/lib/playback/play.h"

#include "tools/lib/formats/npy.h"
#include "tools/lib/playback/adjusting.h"
#include "tools/lib/playback/aiming.h"
#include "tools/lib/playback/keyed_shapes.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/playback/pouring.h"
#include "tools/lib/playback/sequences.h"
#include "tools/lib/scene_file/bed.h"
#include "tools/lib/scene_file/forms.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/system/clock.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STIFFNESS 1e12f /* N/m, the most that the library accepts */

const char *const stage_names[NUM_STAGES] = {"advect",  "solids",  "burn",    "emit",
                                             "forces",  "diffuse", "project", "bodies",
                                             "liquids", "waves",   "detail"};

bool succeeded(flue_status status, const char *message, Problem *problem) {
    if (status != FLUE_OK) {
        set_problem(problem, status == FLUE_ERROR_MEMORY ? RUN_FAILED : WRONG_INPUT, "%s", message);
    }
    return status == FLUE_OK;
}

bool play_check(const Play *play, flue_status status, Problem *problem) {
    return succeeded(status, flue_message(play->sim), problem);
}

bool play_check_room(Play *play, flue_status status, Problem *problem) {
    play->is_short_of_memory =
        play->scene->grid.follow && (status == FLUE_ERROR_MEMORY || status == FLUE_ERROR_LIMIT);
    return play_check(play, status, problem);
}

/* Returns the entry that an error from the library is about, or NULL. When one parameter is at
 * fault, the library's message starts with its key. */
static const Entry *entry_at_fault(const Section *section, const Problem *problem) {
    char key[61];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(problem->text, " :"), problem->text);
    return find_entry(section, key);
}

/* The place in the scene names the key, so the library's message need not. */
static bool locate_item_error(const Scene *scene, const Item *item, Problem *problem) {
    const Entry *entry = entry_at_fault(item->section, problem);
    const char *after_key = problem->text + strcspn(problem->text, " :");
    if (entry && strncmp(after_key, ": ", 2) == 0) {
        memmove(problem->text, after_key + 2, strlen(after_key + 2) + 1);
    }
    return add_location(&scene->document, item->section, entry ? entry : item->file, problem);
}

/* Adds to an error from flue_create the place in the scene that caused it, and returns false. */
static bool locate_creation_error(const Scene *scene, flue_status status, Problem *problem) {
    const Document *document = &scene->document;
    if (status == FLUE_ERROR_UNSUPPORTED) { /* the cause is an option such as --isa */
        return false;
    }
    if (status != FLUE_ERROR_ARGUMENT) { /* the grid is too large */
        const Section *grid = find_section(document, "grid");
        return add_location(document, grid, find_entry(grid, "cells"), problem);
    }
    /* Each value has been checked on its own, so this is a combination that is not allowed. */
    const Section *section = find_section(document, "solver");
    if (!entry_at_fault(section, problem)) {
        section = find_section(document, "boundary");
    }
    return add_location(document, section, entry_at_fault(section, problem), problem);
}

/* Sets a field from an array, which must have the same shape. */
static bool set_field(Play *play, int32_t field, const Array *array, Problem *problem) {
    const flue_view view = view_of(play->sim, field);
    const flue_info info = info_of(play->sim);
    Array expected = {.dimensions = play->scene->dim};
    for (int axis = 0; axis < 3; axis++) { /* the whole grid's, and not only its window's */
        expected.count[axis] = view.count[axis] - info.cells[axis] + info.box[axis];
    }
    char shape[64];
    char expected_shape[64];
    array_shape(array, shape);
    array_shape(&expected, expected_shape);
    if (strcmp(shape, expected_shape) != 0) {
        return REJECT(problem, "its shape is %s, and this grid needs %s", shape, expected_shape);
    }
    const flue_status status = flue_set_field(play->sim, field, array->values, array_size(array));
    return play_check(play, status, problem);
}

/* All ranks get the problem of the first that has one, which is what one process would find. */
static bool read_own_slab(Play *play, int32_t field, const char *path, Array *array,
                          Problem *problem) {
    const Slab slab = cluster->slab_of(play->sim, field, cluster->rank);
    const bool ok = npy_read_slab(path, slab, array, problem);
    Problem first = {0};
    begin_turn(&first, sizeof first);
    if (!ok && first.status == 0) {
        first = *problem;
    }
    end_turn(&first, sizeof first);
    *problem = first;
    return first.status == 0;
}

static bool load_initial_field(Play *play, int32_t field, const Entry *entry, Problem *problem) {
    if (field == FLUE_FIELD_W && play->scene->dim == 2) {
        return REJECT(problem, "a 2D grid has no w");
    }
    char path[MAX_PATH];
    CHECK(join_path(path, play->scene->folder, entry->value, problem));
    Array array;
    bool ok = cluster ? read_own_slab(play, field, path, &array, problem)
                      : npy_read(path, &array, problem);
    ok = ok && (set_field(play, field, &array, problem) || WITHIN(problem, "%s", path));
    if (cluster) {
        npy_free_slab(&array);
    } else {
        free(array.values);
    }
    return ok;
}

/* `entry` is one of [initial], or NULL. */
static bool load_if_named(Play *play, int32_t field, const Entry *entry, Problem *problem) {
    const Document *document = &play->scene->document;
    return !entry || load_initial_field(play, field, entry, problem) ||
           add_location(document, find_section(document, "initial"), entry, problem);
}

static bool start_waves(Play *play, Problem *problem) {
    const Scene *scene = play->scene;
    Array bed = {0};
    const flue_waves waves = starting_waves(play);
    bool ok = play_check(play, flue_set_waves(play->sim, &waves), problem);
    if (ok && has_shaped_bed(scene) && !scene->initial_bed) {
        ok = make_bed(scene, &bed, problem) && set_field(play, FLUE_FIELD_BED, &bed, problem);
    }
    free(bed.values);
    return ok ||
           add_location(&scene->document, find_section(&scene->document, "waves"), NULL, problem);
}

static flue_status add_with_shape(Play *play, const Item *item, const flue_shape *shape,
                                  flue_id *id) {
    flue_sim *sim = play->sim;
    if (item->kind == ITEM_LIQUID) {
        return pour_liquid_item(play, item, shape);
    }
    if (item->kind == ITEM_TAP) {
        return add_tap_item(play, item, shape, id);
    }
    if (item->kind == ITEM_FORCE) {
        return flue_add_force(sim, shape, &item->force, id);
    }
    if (item->kind == ITEM_DRAIN) {
        return flue_add_drain(sim, shape, &item->drain, id);
    }
    if (item->kind == ITEM_EMITTER) {
        return flue_add_emitter(sim, shape, &item->emitter, id);
    }
    if (item->kind == ITEM_OBSTACLE) {
        return flue_add_obstacle(sim, shape, &item->obstacle, id);
    }
    return flue_add_body(sim, item->source == SOURCE_FLAMES ? NULL : shape, &item->body, id);
}

/* Adds anything that takes a shape. */
static bool add_shaped_object(Play *play, const Item *item, flue_id *id, Problem *problem) {
    const Item added = item_as_added(play, item);
    flue_shape shape = added.shape;
    bool is_cropped = false;
    bool ok = !item->file || load_item_shape(play, item, &shape, &is_cropped, problem);
    if (is_cropped && play->is_cropped) {
        play->is_cropped[item - play->scene->items] = true;
    }
    if (ok) {
        scale_loaded_shape(play, item, &shape);
    }
    put_on_path(play, item, &shape);
    const Item timed = with_library_times(play->scene, &added);
    ok = ok && play_check_room(play, add_with_shape(play, &timed, &shape, id), problem);
    free((void *)shape.samples);
    return ok && (!item->keyframes || set_item_path(play, item, *id, shape.center, problem));
}

static bool add_balls_or_springs(Play *play, const Item *item, flue_id *id, Problem *problem) {
    flue_body body;
    const Item added = item_as_added(play, item);
    const bool ok = build_form(&added, play->scene->dim, play->scene->origin, &body, problem) &&
                    play_check(play, flue_add_body(play->sim, NULL, &body, id), problem);
    free_form(&body);
    return ok;
}

static bool stiffen_springs(Play *play, float factor, Problem *problem) {
    FOR_BODY_IDS (id, play->sim) {
        flue_body body = body_of(play->sim, id);
        if (body.kind == FLUE_BODY_SPRINGS) {
            body.stiffness = MIN(body.stiffness * factor, MAX_STIFFNESS);
            CHECK(play_check(play, flue_set_body(play->sim, id, &body), problem));
        }
    }
    return true;
}

static bool change_settings(Play *play, const Section *section, Problem *problem) {
    flue_settings settings = settings_of(play->sim);
    CHECK(scene_change(play->scene, section, &settings, &play->look, problem));
    end_keyframes_of_change(play, section);
    return play_check_room(play, flue_set_settings(play->sim, &settings), problem);
}

bool play_item(Play *play, const Item *item, flue_id target, flue_id *id, Problem *problem) {
    switch (item->kind) {
    case ITEM_BALLS:
    case ITEM_SPRINGS:
        return add_balls_or_springs(play, item, id, problem);
    case ITEM_STROKE:
        return play_check_room(play,
                               is_pouring_stroke(item) ? pour_stroke_item(play, item)
                                                       : flue_paint(play->sim, &item->stroke),
                               problem);
    case ITEM_MOVE:
        return play_check(play, flue_move(play->sim, target, item->to, NULL), problem);
    case ITEM_GRAB:
        return play_check(play, flue_grab(play->sim, target, item->point, item->to), problem);
    case ITEM_RELEASE:
        return play_check(play, flue_grab(play->sim, target, item->point, NULL), problem);
    case ITEM_STIFFEN:
        return stiffen_springs(play, item->factor, problem);
    case ITEM_ADJUST:
        return play_adjustment(play, item, problem);
    case ITEM_CHANGE:
        return change_settings(play, item->section, problem);
    default:
        return add_shaped_object(play, item, id, problem);
    }
}

bool play_until(Play *play, double seconds, Problem *problem) {
    const Scene *scene = play->scene;
    while (play->next_item < scene->count && scene->items[play->next_item].seconds < seconds) {
        const Item *item = &scene->items[play->next_item];
        const flue_id target = play->ids[item->target_index];
        if (!play_item(play, item, target, &play->ids[play->next_item], problem)) {
            return locate_item_error(scene, item, problem);
        }
        play->next_item++;
    }
    return true;
}

bool play_start(Play *play, const Scene *scene, const flue_host *host, Problem *problem) {
    *play = (Play){.scene = scene, .look = scene->look};
    flue_stats_init(&play->stats);
    flue_error error;
    const flue_settings settings = starting_settings(play);
    const flue_status status = (cluster ? cluster->create : flue_create)(&scene->grid, &settings,
                                                                         host, &play->sim, &error);
    if (!succeeded(status, error.message, problem)) {
        return locate_creation_error(scene, status, problem);
    }
    start_keyframes(play);
    play->ids = allocate(scene->count, sizeof(flue_id), problem);
    play->is_cropped = allocate(scene->count, sizeof(bool), problem);
    CHECK(play->ids && play->is_cropped);
    CHECK(open_sequences(play, problem));
    CHECK(!scene->has_waves || start_waves(play, problem));
    CHECK(load_if_named(play, FLUE_FIELD_BED, scene->initial_bed, problem));
    CHECK(load_if_named(play, FLUE_FIELD_HEIGHT, scene->initial_height, problem));
    for (int field = 0; field < COUNT_OF(scene->initial); field++) {
        CHECK(load_if_named(play, field, scene->initial[field], problem));
    }
    CHECK(play_until(play, 0, problem));
    aim_camera(play);
    return true;
}

void play_drop_copy(Play *play) {
    flue_destroy(play->ahead);
    play->ahead = NULL;
}

void play_stop(Play *play) {
    play_drop_copy(play);
    flue_destroy(play->sim);
    close_sequences(play);
    free(play->ids);
    free(play->is_cropped);
    free(play->tally.sums);
    *play = (Play){0};
}

/* Hands the library everything that the take's next step depends on. */
static bool prepare_step(Play *play, Problem *problem) {
    const double dt = play->scene->frame_seconds;
    /* The half step makes each item happen at the start of a step that is nearest to its time. */
    const double middle = ((double)(play->steps - play->scene->run_up_steps) + 0.5) * dt;
    CHECK(play_until(play, middle, problem));
    CHECK(play_keyframes(play, problem));
    CHECK(deform_sequences(play, problem));
    const double start = seconds_now();
    CHECK(play_check_room(play, flue_refit(play->sim, dt), problem));
    play->refit_seconds = play->scene->grid.follow ? seconds_now() - start : 0;
    return true;
}

bool play_prepare_step(Play *play, Problem *problem) {
    play->is_prepared = play->is_prepared || prepare_step(play, problem);
    return play->is_prepared;
}

bool play_step(Play *play, Problem *problem) {
    const double dt = play->scene->frame_seconds;
    play_drop_copy(play);
    CHECK(play_prepare_step(play, problem));
    average_probed_forces(play);
    CHECK(play_check(play, flue_step(play->sim, dt, &play->stats), problem));
    play->stats.warnings |= play->has_held_pour ? FLUE_WARN_LIQUID_CAP : 0;
    play->has_held_pour = false;
    tally_step(play);
    play->steps++;
    play->is_prepared = false;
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
    total->compression = MAX(total->compression, stats->compression);
    total->liquid_steps += stats->liquid_steps;
    total->fuel_burnt += stats->fuel_burnt;
    total->heat_released += stats->heat_released;
    total->seconds += stats->seconds;
    total->serial_seconds += stats->serial_seconds;
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        total->stage_seconds[stage] += stats->stage_seconds[stage];
    }
}
