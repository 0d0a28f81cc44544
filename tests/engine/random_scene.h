/* Seeded simulations with a random choice of every feature, and random calls on them. The order of
 * the draws decides which scene a seed gives. */
#ifndef TESTS_ENGINE_RANDOM_SCENE_H
#define TESTS_ENGINE_RANDOM_SCENE_H

#include "tests/engine/random_structs.h"

typedef enum CallKind {
    CALL_ADD_EMITTER,
    CALL_ADD_OBSTACLE,
    CALL_ADD_FORCE,
    CALL_ADD_BODY,
    CALL_SET_SETTINGS,
    CALL_PAINT,
    CALL_MOVE, /* this and those below take a random id */
    CALL_SET_SHAPE,
    CALL_DEFORM,
    CALL_SET_PATH,
    CALL_SET_SMOOTH_PATH,
    CALL_CHANGE,
    CALL_REMOVE,
    CALL_GRAB,
    NUM_CALL_KINDS
} CallKind;

/* What the random calls and frames have done so far, so that a test can tell that they did. */
static struct {
    int accepted[NUM_CALL_KINDS];
    int most_threads; /* that took part in one frame */
} coverage;

/* All that any call might need. It is drawn whole, before the call is chosen. */
typedef struct CallArguments {
    flue_shape shape;
    flue_emitter emitter;
    flue_obstacle obstacle;
    flue_force force;
    flue_body body;
    flue_stroke stroke;
    flue_settings settings;
    flue_id id; /* which may be missing, or of the wrong kind */
} CallArguments;

static inline CallArguments random_arguments(uint64_t *seed) {
    CallArguments args;
    args.shape = random_shape(seed);
    args.emitter = random_emitter(seed);
    args.obstacle = random_obstacle(seed);
    args.force = random_force(seed);
    args.body = random_body(seed);
    args.stroke = random_stroke(seed);
    args.settings = random_settings(seed);
    args.id = 1 + pick(seed, 4);
    return args;
}

static inline CallKind random_call_kind(uint64_t *seed) {
    static const int weights[NUM_CALL_KINDS] = {[CALL_ADD_EMITTER] = 6,
                                                [CALL_ADD_OBSTACLE] = 3,
                                                [CALL_ADD_FORCE] = 5,
                                                [CALL_ADD_BODY] = 3,
                                                [CALL_SET_SETTINGS] = 2,
                                                [CALL_PAINT] = 6,
                                                [CALL_MOVE] = 2,
                                                [CALL_SET_SHAPE] = 1,
                                                [CALL_DEFORM] = 5,
                                                [CALL_SET_PATH] = 1,
                                                [CALL_SET_SMOOTH_PATH] = 1,
                                                [CALL_CHANGE] = 2,
                                                [CALL_REMOVE] = 1,
                                                [CALL_GRAB] = 2};
    int total = 0;
    for (int kind = 0; kind < NUM_CALL_KINDS; kind++) {
        total += weights[kind];
    }
    int kind = 0;
    for (int left = pick(seed, total); left >= weights[kind]; kind++) {
        left -= weights[kind];
    }
    return (CallKind)kind;
}

/* Into a shape of its own kind, a little off its pose. */
static inline flue_status deform_like(flue_sim *sim, flue_id id, flue_shape shape) {
    DEFAULT(shape, present);
    const flue_status status = flue_get_shape(sim, id, &present);
    shape.kind = present.kind;
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] = (shape.center[axis] - 0.5f) / 8;
    }
    return status == FLUE_OK ? flue_deform(sim, id, &shape) : status;
}

/* Gives new parameters to an emitter, an obstacle or a force, whichever it is. */
static inline flue_status change_object(flue_sim *sim, const CallArguments *args) {
    flue_status status = flue_set_emitter(sim, args->id, &args->emitter);
    if (status == FLUE_ERROR_ARGUMENT) {
        status = flue_set_obstacle(sim, args->id, &args->obstacle);
    }
    return status == FLUE_ERROR_ARGUMENT ? flue_set_force(sim, args->id, &args->force) : status;
}

static inline flue_status make_call(flue_sim *sim, uint64_t *seed, CallKind kind,
                                    const CallArguments *args) {
    const flue_keyframe path[3] = {
        {.time = 0, .center = {0.2f, 0.3f, 0.4f}},
        {.time = 0.07f, .center = {0.4f, 0.25f, 0.45f}, .rotation = {0, 0, 30}},
        {.time = 0.3f, .center = {0.9f, 0.6f, 0.5f}, .rotation = {0, 0, 90}}};
    const float *target = args->stroke.to;
    switch (kind) {
    case CALL_ADD_EMITTER:
        return flue_add_emitter(sim, &args->shape, &args->emitter, NULL);
    case CALL_ADD_OBSTACLE:
        return flue_add_obstacle(sim, &args->shape, &args->obstacle, NULL);
    case CALL_ADD_FORCE:
        return flue_add_force(sim, pick(seed, 5) ? &args->shape : NULL, &args->force, NULL);
    case CALL_ADD_BODY:
        return flue_add_body(sim, pick(seed, 3) ? &args->shape : NULL, &args->body, NULL);
    case CALL_SET_SETTINGS:
        return flue_set_settings(sim, &args->settings);
    case CALL_MOVE:
        return flue_move(sim, args->id, target, pick(seed, 2) ? args->shape.rotation : NULL);
    case CALL_SET_SHAPE:
        return flue_set_shape(sim, args->id, &args->shape);
    case CALL_DEFORM:
        return deform_like(sim, args->id, args->shape);
    case CALL_SET_PATH:
        return flue_set_path(sim, args->id, path, 3, 0);
    case CALL_SET_SMOOTH_PATH:
        return flue_set_smooth_path(sim, args->id, path, 3, 0);
    case CALL_CHANGE:
        return change_object(sim, args);
    case CALL_REMOVE:
        return flue_remove(sim, args->id);
    case CALL_GRAB:
        return flue_grab(sim, args->id, 1, target);
    default:
        return flue_paint(sim, &args->stroke);
    }
}

/* Makes one random call. Only a call that takes an id may be refused, which is part of the
 * exercise. Any call may run out of memory, and the caller decides whether that is allowed. */
static inline flue_status random_call(flue_sim *sim, uint64_t *seed) {
    const CallArguments args = random_arguments(seed);
    const CallKind kind = random_call_kind(seed);
    const flue_status status = make_call(sim, seed, kind, &args);
    const bool takes_id = kind >= CALL_MOVE;
    if (status == FLUE_OK) {
        coverage.accepted[kind]++;
    } else if (status != FLUE_ERROR_MEMORY && !(takes_id && status == FLUE_ERROR_ARGUMENT)) {
        fail_msg("a call of kind %d was refused: %s", (int)kind, flue_message(sim));
    }
    return status;
}

/* One axis in nine is only a few cells long. */
static inline int random_cell_count(uint64_t *seed, bool is_3d) {
    if (pick(seed, 9) == 0) {
        return 1 + pick(seed, 3);
    }
    return is_3d ? 14 + pick(seed, 20) : 50 + pick(seed, 70);
}

/* A periodic side needs another opposite it, and an inflow needs a way out. */
static inline int random_opposite_boundary(uint64_t *seed, int boundary) {
    if (boundary == FLUE_BOUNDARY_PERIODIC) {
        return FLUE_BOUNDARY_PERIODIC;
    }
    if (boundary == FLUE_BOUNDARY_INFLOW) {
        return FLUE_BOUNDARY_OPEN;
    }
    return pick(seed, FLUE_BOUNDARY_OPEN + 1);
}

/* One in three is 3D. */
static inline flue_grid random_grid(uint64_t *seed) {
    const bool is_3d = pick(seed, 3) == 0;
    flue_grid grid = grid_of(1, 1, 0);
    for (int axis = 0; axis < (is_3d ? 3 : 2); axis++) {
        const int low_side = 2 * axis;
        grid.cells[axis] = random_cell_count(seed, is_3d);
        const int boundary = pick(seed, FLUE_BOUNDARY_INFLOW + 1);
        grid.boundary[low_side] = boundary;
        grid.boundary[low_side + 1] = random_opposite_boundary(seed, boundary);
        if (axis < 2) {
            /* An inflow blows through its side, and a wall slides along it. */
            const int direction = boundary == FLUE_BOUNDARY_INFLOW ? axis : 1 - axis;
            grid.side_velocity[low_side][direction] = sometimes(seed, 1);
        }
        grid.side_heated[low_side] = pick(seed, 2);
        grid.side_temperature[low_side] = 40;
    }
    return grid;
}

/* Creates an empty simulation. */
static inline flue_status random_create(uint64_t *seed, const flue_host *host, flue_sim **sim) {
    const flue_grid grid = random_grid(seed);
    const flue_settings settings = random_settings(seed);
    return flue_create(&grid, &settings, host, sim, NULL);
}

/* Steps frames of two lengths, with up to four random calls before each. */
static inline void random_frames(flue_sim *sim, uint64_t *seed, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        for (int calls = pick(seed, 5); calls > 0; calls--) {
            assert_int_not_equal(random_call(sim, seed), FLUE_ERROR_MEMORY);
        }
        const flue_stats stats = run_frames(sim, 1, pick(seed, 3) ? 0.02 : 0.005);
        if (stats.threads > coverage.most_threads) {
            coverage.most_threads = stats.threads;
        }
    }
}

#endif
