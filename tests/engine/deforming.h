/* Shapes and measures for the tests of shapes that deform, start and stop. */
#ifndef TESTS_ENGINE_DEFORMING_H
#define TESTS_ENGINE_DEFORMING_H

#include "tests/engine/liquids.h"

#define FRAME (1.0 / 24)

/* How a shape is handed over. */
typedef enum Way { ANALYTIC, FIELD_WITH_VELOCITIES, FIELD_ALONE } Way;

/* A ball that is a part of a sampled shape. Its centre is from the object's pose. */
typedef struct Ball {
    float center[3], radius;
    float velocity[3], growth; /* m/s */
} Ball;

/* The union of some balls, on a lattice that just holds them. It lasts until the next call. */
static inline flue_shape field_of_balls(const Ball *balls, int count, int dim, float spacing) {
    enum { MOST_SAMPLES = 40000, MARGIN = 3 };
    static float samples[MOST_SAMPLES], velocities[MOST_SAMPLES][3];
    DEFAULT(shape, shape);
    shape.kind = FLUE_SHAPE_FIELD;
    shape.samples = samples;
    shape.velocities = velocities[0];
    int total = 1;
    for (int axis = 0; axis < dim; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (const Ball *ball = balls; ball < balls + count; ball++) {
            low = fminf(low, floorf((ball->center[axis] - ball->radius) / spacing) - MARGIN);
            high = fmaxf(high, ceilf((ball->center[axis] + ball->radius) / spacing) + MARGIN);
        }
        shape.sample_counts[axis] = (int)(high - low);
        shape.extent[axis] = (high - low) * spacing;
        shape.center[axis] = (high + low) * spacing / 2;
        total *= shape.sample_counts[axis];
    }
    assert_true(total <= MOST_SAMPLES);
    for (int k = 0; k < total; k++) {
        samples[k] = INFINITY;
        for (const Ball *ball = balls; ball < balls + count; ball++) {
            float out[3] = {0};
            for (int axis = 0, rest = k; axis < dim; rest /= shape.sample_counts[axis++]) {
                out[axis] = ((float)(rest % shape.sample_counts[axis]) + 0.5f) * spacing +
                            shape.center[axis] - shape.extent[axis] / 2 - ball->center[axis];
            }
            const float length = sqrtf(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]) + 1e-9f;
            for (int axis = 0; axis < 3 && length - ball->radius < samples[k]; axis++) {
                velocities[k][axis] = ball->velocity[axis] + ball->growth * out[axis] / length;
            }
            samples[k] = fminf(samples[k], length - ball->radius);
        }
    }
    return shape;
}

static inline flue_shape shape_of_ball(flue_sim *sim, Ball ball, Way way) {
    if (way == ANALYTIC) {
        return sphere_at(ball.center[0], ball.center[1], ball.center[2], ball.radius);
    }
    const flue_info info = info_of(sim);
    flue_shape shape = field_of_balls(&ball, 1, info.dimensions, info.cell_size);
    shape.velocities = way == FIELD_ALONE ? NULL : shape.velocities;
    return shape;
}

/* The shape of an object whose pose is at this place. */
static inline flue_shape put_at(flue_shape shape, float x, float y, float z) {
    shape.center[0] += x;
    shape.center[1] += y;
    shape.center[2] += z;
    return shape;
}

/* Moves a ball on by dt, and deforms an object into it. */
static inline void advance_ball(flue_sim *sim, flue_id id, Ball *ball, Way way, double dt) {
    for (int axis = 0; axis < 3; axis++) {
        ball->center[axis] += ball->velocity[axis] * (float)dt;
    }
    ball->radius += ball->growth * (float)dt;
    const flue_shape shape = shape_of_ball(sim, *ball, way);
    OK(flue_deform(sim, id, &shape));
}

/* Returns the warnings of all frames. */
static inline uint32_t run_ball(flue_sim *sim, flue_id id, Ball *ball, Way way, int frames,
                                double dt) {
    uint32_t warnings = 0;
    for (int frame = 0; frame < frames; frame++) {
        advance_ball(sim, id, ball, way, dt);
        warnings |= run_frames(sim, 1, dt).warnings;
    }
    return warnings;
}

static inline flue_grid with_sides(flue_grid grid, int32_t kind) {
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = kind;
    }
    return grid;
}

static inline double value_at(flue_sim *sim, int32_t field, double x, double y, double z) {
    float value = NAN;
    OK(flue_sample(sim, field, (float[3]){(float)x, (float)y, (float)z}, 1, &value));
    return value;
}

static inline double total_of(flue_sim *sim, int32_t field) {
    double total = NAN;
    OK(flue_total(sim, field, &total));
    return total;
}

/* Sets a field of cells to `value` left of `right`, and to 0 elsewhere. */
static inline void fill_left_of(flue_sim *sim, int32_t field, float right, float value) {
    const flue_info info = info_of(sim);
    const int count = info.cells[0] * info.cells[1] * info.cells[2];
    float *values = malloc(sizeof(float) * (size_t)count);
    assert_non_null(values);
    for (int k = 0; k < count; k++) {
        values[k] = ((float)(k % info.cells[0]) + 0.5f) * info.cell_size < right ? value : 0;
    }
    OK(flue_set_field(sim, field, values, (size_t)count));
    free(values);
}

/* The norm of the difference of two simulations' fields in 2D, over that of the second's. */
static inline double relative_difference(flue_sim *sim, flue_sim *truth, int32_t field) {
    const flue_view a = view_of(sim, field), b = view_of(truth, field);
    double errors = 0, squares = 0;
    for (int y = 0; y < a.count[1]; y++) {
        for (int x = 0; x < a.count[0]; x++) {
            const double wanted = b.data[x + y * b.stride[1]];
            errors += pow((double)a.data[x + y * a.stride[1]] - wanted, 2);
            squares += wanted * wanted;
        }
    }
    return sqrt(errors / squares);
}

#define PI 3.14159265358979323846
#define FOR_WAYS(way) for (Way way = ANALYTIC; (way) <= FIELD_ALONE; (way)++)

static inline flue_sim *create_alone(flue_grid grid, const flue_settings *settings) {
    DEFAULT(host, host);
    host.threads = 1;
    return create(grid, settings, &host);
}

static inline flue_sim *create_with(flue_grid grid, int32_t liquid_method) {
    DEFAULT(settings, settings);
    settings.liquid_method = liquid_method;
    return create_alone(grid, &settings);
}

static inline flue_sim *create_air(flue_grid grid) {
    return create_with(grid, FLUE_LIQUIDS_FLIP);
}

static inline flue_id add_ball(flue_sim *sim, Ball ball, Way way, float x, float y) {
    return add_solid(sim, put_at(shape_of_ball(sim, ball, way), x, y, 0.5f));
}

#endif
