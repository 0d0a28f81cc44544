/* Seeded contents for the API's structs. The ranges are arbitrary, but large enough for each effect
 * to change the state within a few frames. A struct's lists last until the next of its kind is
 * drawn. */
#ifndef TESTS_ENGINE_RANDOM_STRUCTS_H
#define TESTS_ENGINE_RANDOM_STRUCTS_H

#include "tests/support.h"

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
    settings.confinement_mask = pick(seed, FLUE_MASK_HEAT + 1);
    settings.turbulence_mask = pick(seed, FLUE_MASK_HEAT + 1);
    settings.combustion_model = pick(seed, 3) ? FLUE_COMBUSTION_SIMPLE : FLUE_COMBUSTION_PHYSICAL;
    settings.fuel = pick(seed, FLUE_FUEL_WOOD + 1);
    settings.gravity = uniform(seed, -5, 15);
    settings.density_ratio = pick(seed, 2) ? 1 : uniform(seed, 0.1f, 3);
    /* Low caps keep the tests fast. */
    settings.max_iterations = 6;
    settings.max_substeps = 2;
    settings.body_substeps = 3;
    return settings;
}

/* A start and a stop, either or both of which may fall within a scene's few frames. */
static inline void random_period(uint64_t *seed, float *start, float *stop) {
    *start = pick(seed, 3) ? 0 : uniform(seed, 0, 0.1f);
    *stop = pick(seed, 3) ? 1e9f : *start + uniform(seed, 0, 0.15f);
}

/* A ball that the field's box may cut, with a velocity that shears it half of the time. */
static inline void fill_random_field(uint64_t *seed, flue_shape *shape) {
    enum { MOST_ACROSS = 7, MOST_SAMPLES = MOST_ACROSS * MOST_ACROSS * MOST_ACROSS };
    static float distances[MOST_SAMPLES], velocities[MOST_SAMPLES][3];
    int count = 1;
    for (int axis = 0; axis < 3; axis++) {
        shape->sample_counts[axis] = 2 + pick(seed, MOST_ACROSS - 1);
        count *= shape->sample_counts[axis];
    }
    const float speed = sometimes(seed, 6);
    for (int k = 0; k < count; k++) {
        float point[3];
        for (int axis = 0, rest = k; axis < 3; axis++) {
            const int across = shape->sample_counts[axis];
            point[axis] = shape->extent[axis] * ((rest % across + 0.5f) / across - 0.5f);
            rest /= across;
        }
        distances[k] = hypotf(hypotf(point[0], point[1]), point[2] / 2) - shape->radius;
        velocities[k][0] = speed * (1 + 5 * point[1]);
        velocities[k][1] = velocities[k][2] = -speed / 2;
    }
    shape->samples = distances;
    shape->velocities = speed > 0 ? velocities[0] : NULL;
}

/* Two in seven are fields, since those have the most ways to go wrong. */
static inline flue_shape random_shape(uint64_t *seed) {
    flue_shape shape = sphere_at(0, 0, 0, uniform(seed, 0.002f, 0.25f));
    random_point(seed, shape.center);
    shape.kind = pick(seed, FLUE_SHAPE_CONE + 2);
    shape.kind = shape.kind > FLUE_SHAPE_CONE ? FLUE_SHAPE_FIELD : shape.kind;
    shape.length = uniform(seed, 0.01f, 0.4f);
    for (int axis = 0; axis < 3; axis++) {
        shape.extent[axis] = uniform(seed, 0.1f, 0.35f);
    }
    shape.rotation[0] = sometimes(seed, 360);
    shape.rotation[2] = sometimes(seed, 360);
    shape.spin[2] = sometimes(seed, 400);
    fill_random_field(seed, &shape);
    return shape;
}

static inline flue_emitter random_emitter(uint64_t *seed) {
    DEFAULT(emitter, emitter);
    emitter.density = 1;
    emitter.fuel_rate = 1;
    emitter.temperature = sometimes(seed, 1500);
    emitter.velocity[0] = sometimes(seed, 3);
    emitter.noise = sometimes(seed, 1);
    emitter.color[0] = emitter.noise;
    emitter.power = sometimes(seed, 200);
    if (pick(seed, 2)) {
        emitter.emit_from = pick(seed, FLUE_EMIT_FROM_SURFACE + 1);
        emitter.thickness = sometimes(seed, 0.08f);
        emitter.normal_speed = pick(seed, 2) ? uniform(seed, -1, 2) : 0;
        emitter.inherit = sometimes(seed, 1);
        emitter.collide = pick(seed, 2);
    }
    return emitter;
}

static inline flue_obstacle random_obstacle(uint64_t *seed) {
    DEFAULT(obstacle, obstacle);
    obstacle.no_slip = pick(seed, 2);
    random_period(seed, &obstacle.start, &obstacle.stop);
    return obstacle;
}

static inline flue_force random_force(uint64_t *seed) {
    enum { MOST_POINTS = 4 };
    static float points[MOST_POINTS][3];
    DEFAULT(force, force);
    force.kind = pick(seed, FLUE_FORCE_BURST + 1);
    force.strength = uniform(seed, 0.2f, 3);
    force.direction[0] = sometimes(seed, 1);
    force.direction[2] = sometimes(seed, 1);
    force.falloff = sometimes(seed, 0.2f);
    force.inward = sometimes(seed, 2);
    force.lift = sometimes(seed, 2);
    force.speed = pick(seed, 2) ? uniform(seed, 0.1f, 2) : 0;
    force.mask = pick(seed, 2) ? FLUE_MASK_NONE : pick(seed, FLUE_MASK_HEAT + 1);
    force.eddy_size = uniform(seed, 0.05f, 0.4f);
    random_period(seed, &force.start, &force.stop);
    force.point_count = 2 + pick(seed, MOST_POINTS - 1);
    for (int k = 0; k < 3 * force.point_count; k++) {
        points[k / 3][k % 3] = uniform(seed, -0.4f, 0.4f);
    }
    force.points = points[0];
    return force;
}

static inline flue_stroke random_stroke(uint64_t *seed) {
    DEFAULT(stroke, stroke);
    stroke.density = 1;
    stroke.fuel = 1;
    stroke.temperature = sometimes(seed, 1500);
    stroke.velocity[1] = sometimes(seed, 3);
    const int wall_brush = pick(seed, 2) ? FLUE_BRUSH_ERASE : FLUE_BRUSH_WALL;
    stroke.brush = pick(seed, 2) ? wall_brush : FLUE_BRUSH_PAINT;
    random_point(seed, stroke.from);
    random_point(seed, stroke.to);
    return stroke;
}

static inline flue_body random_body(uint64_t *seed) {
    enum { POINTS = 40 };
    static const flue_spring springs[2] = {{.ends = {0, 1}, .length = 0.2f, .share = 1},
                                           {.ends = {1, 2}, .length = 0.1f, .share = 1}};
    static flue_point points[POINTS];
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
    if (pick(seed, 2) && body.kind <= FLUE_BODY_EMBERS) {
        body.burst = 20; /* trails cost far more than particles */
        body.rate = 200;
        body.spread = sometimes(seed, 4);
        body.trail_density = 1;
        body.trail_temperature = sometimes(seed, 1500);
        body.trail_fuel = sometimes(seed, 1);
        body.trail_taper = sometimes(seed, 1);
        body.trail_noise = sometimes(seed, 1);
    }
    return body;
}

#endif
