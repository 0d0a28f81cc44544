/* Seeded simulations with a random choice of every feature, and random calls on them. */
#ifndef TESTS_ENGINE_RANDOM_SCENE_H
#define TESTS_ENGINE_RANDOM_SCENE_H

#include "tests/support.h"

static inline int pick(uint64_t *seed, int count) {
    return (int)uniform(seed, 0, (float)count);
}

static inline float sometimes(uint64_t *seed, float most) {
    return pick(seed, 2) ? uniform(seed, 0, most) : 0;
}

static inline flue_settings random_settings(uint64_t *seed) {
    DEFAULT(settings, s);
    float *effects[] = {&s.density_buoyancy, &s.confinement, &s.density_decay, &s.velocity_decay,
                        &s.cooling,          &s.radiation,   &s.wind[0],       &s.wind_drag,
                        &s.turbulence,       &s.burn_rate,   &s.soot,          &s.expansion};
    for (size_t k = 0; k < sizeof effects / sizeof *effects; k++) {
        *effects[k] = sometimes(seed, 4);
    }
    int32_t *choices[] = {&s.advection, &s.backtrace, &s.pressure, &s.integrator};
    for (int k = 0; k < 4; k++) {
        *choices[k] = pick(seed, (int[]){2, 3, 3, 10}[k]);
    }
    s.heat_buoyancy = sometimes(seed, 0.004f);
    s.viscosity = sometimes(seed, 0.01f);
    s.heat_diffusion = s.density_diffusion = sometimes(seed, 0.002f);
    s.soot_color[1] = 1 - sometimes(seed, 1);
    s.max_iterations = 6, s.max_substeps = 2, s.body_substeps = 3;
    return s;
}

static inline void random_point(uint64_t *seed, float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = uniform(seed, -0.1f, 1.1f);
    }
}

static inline flue_status add_random_body(flue_sim *sim, uint64_t *seed, const flue_shape *shape) {
    flue_point points[40] = {0};
    DEFAULT(body, body);
    for (int k = 0; k < 40; k++) {
        random_point(seed, points[k].position);
    }
    body.kind = pick(seed, 5);
    body.drag = sometimes(seed, 200);
    body.radius = 0.05f, body.rate = 500, body.capacity = 700, body.burst = 550,
    body.lifetime = 0.05f;
    body.points = points, body.point_count = 40;
    body.springs = (flue_spring[]){{{0, 1}, 0.2f, 1}, {{1, 2}, 0.1f, 1}};
    body.spring_count = body.kind == FLUE_BODY_SPRINGS ? 2 : 0;
    return flue_add_body(sim, pick(seed, 3) ? shape : NULL, &body, NULL);
}

/* Calls on ids that are missing, or of the wrong kind, are refused, which is part of the exercise.
 */
static inline flue_status random_call(flue_sim *sim, uint64_t *seed) {
    const float samples[8] = {-0.1f, 0.1f, 0.2f, -0.05f, 0.1f, 0.1f, -0.2f, 0.3f};
    flue_shape shape = sphere_at(0, 0, 0, uniform(seed, 0.002f, 0.25f));
    random_point(seed, shape.center);
    shape.kind = pick(seed, 4);
    shape.rotation[2] = sometimes(seed, 360);
    shape.spin[2] = sometimes(seed, 400);
    shape.samples = samples,
    shape.sample_counts[0] = shape.sample_counts[1] = shape.sample_counts[2] = 2;
    DEFAULT(emitter, emitter);
    DEFAULT(obstacle, obstacle);
    DEFAULT(stroke, stroke);
    emitter.density = stroke.density = emitter.fuel_rate = stroke.fuel = 1;
    emitter.temperature = stroke.temperature = sometimes(seed, 1500);
    emitter.velocity[0] = stroke.velocity[1] = sometimes(seed, 3);
    emitter.noise = emitter.color[0] = sometimes(seed, 1);
    obstacle.no_slip = stroke.brush = pick(seed, 2);
    stroke.brush *= 1 + pick(seed, 2);
    random_point(seed, stroke.from);
    random_point(seed, stroke.to);
    const flue_settings settings = random_settings(seed);
    const flue_id id = 1 + pick(seed, 5);
    const flue_keyframe path[2] = {{0, {0.2f, 0.3f, 0.4f}, {0}},
                                   {0.3f, {0.9f, 0.6f, 0.5f}, {0, 0, 90}}};
    switch (pick(seed, 10)) {
    case 0:
    case 1:
        return flue_add_emitter(sim, &shape, &emitter, NULL);
    case 2:
        return flue_add_obstacle(sim, &shape, &obstacle, NULL);
    case 3:
        return add_random_body(sim, seed, &shape);
    case 4:
        return flue_set_settings(sim, &settings);
    case 5:
        return pick(seed, 2) ? flue_move(sim, id, stroke.to, pick(seed, 2) ? shape.rotation : NULL)
               : pick(seed, 2) ? flue_set_shape(sim, id, &shape)
                               : flue_set_path(sim, id, path, 2, 0);
    case 6:
        return pick(seed, 2) ? flue_remove(sim, id) : flue_grab(sim, id, 1, stroke.to);
    default:
        return flue_paint(sim, &stroke);
    }
}

static inline flue_status random_create(uint64_t *seed, const flue_host *host, flue_sim **sim) {
    const bool is_3d = pick(seed, 3) == 0;
    flue_grid grid = grid_of(1, 1, 0);
    for (int side = 0; side < (is_3d ? 6 : 4); side += 2) {
        grid.cells[side / 2] =
            pick(seed, 9) ? (is_3d ? 14 : 50) + pick(seed, is_3d ? 20 : 70) : 1 + pick(seed, 3);
        const int kind = grid.boundary[side] = pick(seed, 5);
        grid.boundary[side + 1] = kind == FLUE_BOUNDARY_PERIODIC ? kind
                                  : kind == FLUE_BOUNDARY_INFLOW ? FLUE_BOUNDARY_OPEN
                                                                 : pick(seed, 3);
        grid.side_velocity[side][(side / 2 + (kind != FLUE_BOUNDARY_INFLOW)) % 2] =
            side < 4 ? sometimes(seed, 1) : 0;
        grid.side_heated[side] = pick(seed, 2);
        grid.side_temperature[side] = 40;
    }
    const flue_settings settings = random_settings(seed);
    return flue_create(&grid, &settings, host, sim, NULL);
}

static inline void random_frames(flue_sim *sim, uint64_t *seed, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        for (int calls = pick(seed, 5); calls > 0; calls--) {
            assert_true(random_call(sim, seed) <= FLUE_ERROR_ARGUMENT);
        }
        run_frames(sim, 1, pick(seed, 3) ? 0.02 : 0.005);
    }
}

#endif
