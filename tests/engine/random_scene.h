/* Seeded simulations with a random choice of every feature, and random calls on them. The order of
 * the draws decides which scene a seed gives. The ranges are arbitrary, but large enough for each
 * effect to change the state within a few frames. */
#ifndef TESTS_ENGINE_RANDOM_SCENE_H
#define TESTS_ENGINE_RANDOM_SCENE_H

#include "tests/support.h"

typedef enum CallKind {
    CALL_ADD_EMITTER,
    CALL_ADD_OBSTACLE,
    CALL_ADD_BODY,
    CALL_SET_SETTINGS,
    CALL_PAINT,
    CALL_MOVE, /* this and those below take a random id */
    CALL_SET_SHAPE,
    CALL_SET_PATH,
    CALL_REMOVE,
    CALL_GRAB,
    NUM_CALL_KINDS
} CallKind;

/* What the random calls and frames have done so far, so that a test can tell that they did. */
static struct {
    int accepted[NUM_CALL_KINDS];
    int most_threads; /* that took part in one frame */
} coverage;

/* An integer from 0 to count - 1. */
static inline int pick(uint64_t *seed, int count) {
    return (int)uniform(seed, 0, (float)count);
}

/* Zero half of the time, which turns an effect off, and otherwise up to `most`. */
static inline float sometimes(uint64_t *seed, float most) {
    return pick(seed, 2) ? uniform(seed, 0, most) : 0;
}

/* A point in the unit cube, or a little outside it. */
static inline void random_point(uint64_t *seed, float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = uniform(seed, -0.1f, 1.1f);
    }
}

static inline flue_settings random_settings(uint64_t *seed) {
    DEFAULT(settings, settings);
    settings.density_buoyancy = sometimes(seed, 4);
    settings.confinement = sometimes(seed, 4);
    settings.density_decay = sometimes(seed, 4);
    settings.velocity_decay = sometimes(seed, 4);
    settings.cooling = sometimes(seed, 4);
    settings.radiation = sometimes(seed, 4);
    settings.wind[0] = sometimes(seed, 4);
    settings.wind_drag = sometimes(seed, 4);
    settings.turbulence = sometimes(seed, 4);
    settings.burn_rate = sometimes(seed, 4);
    settings.soot = sometimes(seed, 4);
    settings.expansion = sometimes(seed, 4);
    settings.advection = pick(seed, FLUE_ADVECTION_SPLIT + 1);
    settings.backtrace = pick(seed, FLUE_BACKTRACE_RK4 + 1);
    settings.pressure = pick(seed, FLUE_PRESSURE_MULTIGRID + 1);
    settings.integrator = pick(seed, FLUE_INTEGRATOR_ABM4 + 1);
    settings.heat_buoyancy = sometimes(seed, 0.004f);
    settings.viscosity = sometimes(seed, 0.01f);
    settings.heat_diffusion = sometimes(seed, 0.002f);
    settings.density_diffusion = settings.heat_diffusion;
    settings.soot_color[1] = 1 - sometimes(seed, 1);
    /* Low caps keep the tests fast. */
    settings.max_iterations = 6;
    settings.max_substeps = 2;
    settings.body_substeps = 3;
    return settings;
}

static inline flue_shape random_shape(uint64_t *seed) {
    static const float distances[8] = {-0.1f, 0.1f, 0.2f, -0.05f, 0.1f, 0.1f, -0.2f, 0.3f};
    flue_shape shape = sphere_at(0, 0, 0, uniform(seed, 0.002f, 0.25f));
    random_point(seed, shape.center);
    shape.kind = pick(seed, FLUE_SHAPE_FIELD + 1);
    shape.rotation[2] = sometimes(seed, 360);
    shape.spin[2] = sometimes(seed, 400);
    shape.samples = distances;
    for (int axis = 0; axis < 3; axis++) {
        shape.sample_counts[axis] = 2;
    }
    return shape;
}

/* All that any call might need. It is drawn whole, before the call is chosen. */
typedef struct CallArguments {
    flue_shape shape;
    flue_emitter emitter;
    flue_obstacle obstacle;
    flue_stroke stroke;
    flue_settings settings;
    flue_id id; /* which may be missing, or of the wrong kind */
} CallArguments;

static inline CallArguments random_arguments(uint64_t *seed) {
    const flue_shape shape = random_shape(seed);

    DEFAULT(emitter, emitter);
    emitter.density = 1;
    emitter.fuel_rate = 1;
    emitter.temperature = sometimes(seed, 1500);
    emitter.velocity[0] = sometimes(seed, 3);
    emitter.noise = sometimes(seed, 1);
    emitter.color[0] = emitter.noise;

    DEFAULT(obstacle, obstacle);
    obstacle.no_slip = pick(seed, 2);

    DEFAULT(stroke, stroke);
    stroke.density = 1;
    stroke.fuel = 1;
    stroke.temperature = emitter.temperature;
    stroke.velocity[1] = emitter.velocity[0];
    const int wall_brush = pick(seed, 2) ? FLUE_BRUSH_ERASE : FLUE_BRUSH_WALL;
    stroke.brush = obstacle.no_slip ? wall_brush : FLUE_BRUSH_PAINT; /* one draw serves both */
    random_point(seed, stroke.from);
    random_point(seed, stroke.to);

    const flue_settings settings = random_settings(seed);
    const flue_id id = 1 + pick(seed, 5);
    return (CallArguments){.shape = shape,
                           .emitter = emitter,
                           .obstacle = obstacle,
                           .stroke = stroke,
                           .settings = settings,
                           .id = id};
}

static inline CallKind random_call_kind(uint64_t *seed) {
    switch (pick(seed, 10)) {
    case 0:
    case 1:
        return CALL_ADD_EMITTER;
    case 2:
        return CALL_ADD_OBSTACLE;
    case 3:
        return CALL_ADD_BODY;
    case 4:
        return CALL_SET_SETTINGS;
    case 5:
        if (pick(seed, 2)) {
            return CALL_MOVE;
        }
        return pick(seed, 2) ? CALL_SET_SHAPE : CALL_SET_PATH;
    case 6:
        return pick(seed, 2) ? CALL_REMOVE : CALL_GRAB;
    default:
        return CALL_PAINT;
    }
}

static inline flue_status add_random_body(flue_sim *sim, uint64_t *seed, const flue_shape *source) {
    enum { POINTS = 40 };
    const flue_spring springs[2] = {{.ends = {0, 1}, .length = 0.2f, .share = 1},
                                    {.ends = {1, 2}, .length = 0.1f, .share = 1}};
    flue_point points[POINTS] = {0};
    for (int k = 0; k < POINTS; k++) {
        random_point(seed, points[k].position);
    }
    DEFAULT(body, body);
    body.kind = pick(seed, FLUE_BODY_SPRINGS + 1);
    body.drag = sometimes(seed, 200);
    body.radius = 0.05f;
    body.rate = 500;
    body.capacity = 700;
    body.burst = 550;
    body.lifetime = 0.05f;
    body.points = points;
    body.point_count = POINTS;
    body.springs = springs;
    body.spring_count = body.kind == FLUE_BODY_SPRINGS ? 2 : 0;
    return flue_add_body(sim, pick(seed, 3) ? source : NULL, &body, NULL);
}

static inline flue_status make_call(flue_sim *sim, uint64_t *seed, CallKind kind,
                                    const CallArguments *args) {
    const flue_keyframe path[2] = {
        {.time = 0, .center = {0.2f, 0.3f, 0.4f}},
        {.time = 0.3f, .center = {0.9f, 0.6f, 0.5f}, .rotation = {0, 0, 90}}};
    const float *target = args->stroke.to;
    switch (kind) {
    case CALL_ADD_EMITTER:
        return flue_add_emitter(sim, &args->shape, &args->emitter, NULL);
    case CALL_ADD_OBSTACLE:
        return flue_add_obstacle(sim, &args->shape, &args->obstacle, NULL);
    case CALL_ADD_BODY:
        return add_random_body(sim, seed, &args->shape);
    case CALL_SET_SETTINGS:
        return flue_set_settings(sim, &args->settings);
    case CALL_MOVE:
        return flue_move(sim, args->id, target, pick(seed, 2) ? args->shape.rotation : NULL);
    case CALL_SET_SHAPE:
        return flue_set_shape(sim, args->id, &args->shape);
    case CALL_SET_PATH:
        return flue_set_path(sim, args->id, path, 2, 0);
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

/* Creates an empty simulation. One in three is 3D. */
static inline flue_status random_create(uint64_t *seed, const flue_host *host, flue_sim **sim) {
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
