#include "tools/lib/scene_file/placed_shape.h"

#include "tools/lib/support/shapes.h"

static int sample_count(const PlacedShape *placed, int axis) {
    return axis < placed->dim ? placed->shape.sample_counts[axis] : 1;
}

/* The surface is within a spacing of the outermost samples that are inside. */
static void bound_samples(PlacedShape *placed) {
    Bounds inside = bounds_empty();
    const float *sample = placed->shape.samples;
    for (int z = 0; z < sample_count(placed, 2); z++) {
        for (int y = 0; y < sample_count(placed, 1); y++) {
            for (int x = 0; x < sample_count(placed, 0); x++) {
                if (*sample++ < 0) {
                    bounds_include(&inside, (Vector){{x, y, z}});
                }
            }
        }
    }
    placed->is_empty = inside.low.v[0] > inside.high.v[0];
    for (int axis = 0; axis < placed->dim && !placed->is_empty; axis++) {
        const double half = placed->half_size.v[axis];
        const double spacing = 2 * half / sample_count(placed, axis);
        placed->own_bounds.low.v[axis] = MAX((inside.low.v[axis] - 0.5) * spacing - half, -half);
        placed->own_bounds.high.v[axis] = MIN((inside.high.v[axis] + 1.5) * spacing - half, half);
    }
}

PlacedShape placed_shape_of(const flue_shape *shape, int dim) {
    const float *degrees = shape->rotation;
    PlacedShape placed = {
        .shape = *shape,
        .dim = dim,
        .rotation = rotation_of(dim == 3 ? degrees : (float[3]){0, 0, degrees[2]}),
        .radius = (double)shape_rounding(shape),
    };
    for (int axis = 0; axis < dim; axis++) {
        placed.center.v[axis] = (double)shape->center[axis];
        placed.half_size.v[axis] = (double)shape_half_size(shape, axis);
    }
    placed.own_bounds = bounds_around((Vector){0}, placed.half_size);
    if (shape->kind == FLUE_SHAPE_FIELD) {
        bound_samples(&placed);
    }
    placed.bounds = transform_bounds(&placed.own_bounds, &placed.rotation, placed.center);
    for (int axis = 0; axis < dim; axis++) {
        placed.own_bounds.low.v[axis] -= placed.radius;
        placed.own_bounds.high.v[axis] += placed.radius;
        placed.bounds.low.v[axis] -= placed.radius;
        placed.bounds.high.v[axis] += placed.radius;
    }
    return placed;
}

/* Linear interpolation, with the outermost samples continued outwards. */
static double interpolate_samples(const PlacedShape *placed, Vector own) {
    Vector position = {0};
    for (int axis = 0; axis < placed->dim; axis++) {
        const int count = sample_count(placed, axis);
        const double half = placed->half_size.v[axis];
        const double across = half > 0 ? (own.v[axis] + half) / (2 * half) : 0;
        position.v[axis] = CLAMP(across * count - 0.5, 0, count - 1);
    }
    double sum = 0;
    for (int corner = 0; corner < 1 << placed->dim; corner++) {
        double weight = 1;
        ptrdiff_t index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const int count = sample_count(placed, axis);
            const int below = (int)position.v[axis];
            const int is_above = corner >> axis & 1;
            weight *= is_above ? position.v[axis] - below : 1 - (position.v[axis] - below);
            index = index * count + MIN(below + is_above, count - 1);
        }
        sum += weight * (double)placed->shape.samples[index];
    }
    return sum;
}

double placed_shape_distance(const PlacedShape *placed, Vector point) {
    const Vector offset = vector_subtract(point, placed->center);
    Vector own = {0};
    Vector outside = {0};
    double furthest_beyond = -HUGE_VAL;
    for (int axis = 0; axis < placed->dim; axis++) {
        own.v[axis] = vector_dot(offset, placed->rotation.axes[axis]);
        const double beyond = fabs(own.v[axis]) - placed->half_size.v[axis];
        outside.v[axis] = MAX(beyond, 0);
        furthest_beyond = MAX(furthest_beyond, beyond);
    }
    const double to_box = furthest_beyond > 0 ? vector_length(outside) : furthest_beyond;
    const double out = hypot(own.v[0], own.v[2]);
    if (placed->shape.kind == FLUE_SHAPE_CONE) {
        return (double)distance_to_cone((float)out, (float)own.v[1], placed->shape.radius,
                                        placed->shape.length);
    }
    if (placed->shape.kind == FLUE_SHAPE_CYLINDER) {
        const double past_side = out - placed->half_size.v[0];
        const double past_end = fabs(own.v[1]) - placed->half_size.v[1];
        return past_side > 0 && past_end > 0 ? hypot(past_side, past_end)
                                             : MAX(past_side, past_end);
    }
    if (placed->shape.kind != FLUE_SHAPE_FIELD) {
        return to_box - placed->radius;
    }
    const double sampled = interpolate_samples(placed, own);
    return to_box > 0 ? hypot(to_box, MAX(sampled, 0)) : sampled;
}

flue_shape stroke_shape(const flue_stroke *stroke, int dim) {
    flue_shape shape;
    flue_shape_init(&shape);
    Vector along = {0};
    for (int axis = 0; axis < dim; axis++) {
        shape.center[axis] = (stroke->from[axis] + stroke->to[axis]) / 2;
        along.v[axis] = (double)(stroke->to[axis] - stroke->from[axis]);
    }
    shape.kind = FLUE_SHAPE_CAPSULE;
    shape.radius = stroke->radius;
    shape.length = (float)vector_length(along);
    /* A capsule lies along y. Turning about x tips it towards z, and turning about z towards -x. */
    shape.rotation[0] = (float)(atan2(along.v[2], hypot(along.v[0], along.v[1])) * 180 / M_PI);
    shape.rotation[2] = (float)(atan2(-along.v[0], along.v[1]) * 180 / M_PI);
    return shape;
}
