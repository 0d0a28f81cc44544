/* One point's distance to a shape. All builds share this file; stamp.h does whole vectors. */
#include "kernels/shape.h"

#include "kernels/morph.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

void shape_to_local(const Shape *shape, const float point[3], float local[3]) {
    const float r[3] = {point[0] - shape->center[0], point[1] - shape->center[1],
                        point[2] - shape->center[2]};
#pragma GCC unroll 3
    for (int own_axis = 0; own_axis < 3; own_axis++) {
        const float *axis = shape->axes[own_axis];
        local[own_axis] = 0 + axis[0] * r[0] + axis[1] * r[1] + axis[2] * r[2]; /* never -0 */
    }
}

void shape_from_local(const Shape *shape, const float local[3], float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = shape->center[axis];
        for (int own_axis = 0; own_axis < 3; own_axis++) {
            point[axis] += shape->axes[own_axis][axis] * local[own_axis];
        }
    }
}

static float larger(float a, float b) {
    return a > b ? a : b;
}

/* Linear interpolation, with the outermost samples continued outwards. It is inlined for each
 * dimension, so that its loops unroll. */
static inline __attribute__((always_inline)) float interpolate_samples(const Shape *shape, int dim,
                                                                       const float local[3]) {
    ptrdiff_t lowest_corner = 0;
    ptrdiff_t stride = 1;
    ptrdiff_t step[3]; /* from a lower corner to the upper one */
    float weight[3], corner[8];
#pragma GCC unroll 8
    for (int axis = 0; axis < dim; axis++) {
        const int last = shape->sample_counts[axis] - 1;
        const float position =
            (local[axis] / shape->half[axis] + 1) * 0.5f * (float)(last + 1) - 0.5f;
        const float clamped = -larger(-larger(position, 0), (float)-last);
        const int below = (int)clamped;
        weight[axis] = clamped - (float)below;
        step[axis] = below < last ? stride : 0;
        lowest_corner += below * stride;
        stride *= last + 1;
    }
#pragma GCC unroll 8
    for (int c = 0; c < 1 << dim; c++) {
        ptrdiff_t index = lowest_corner;
#pragma GCC unroll 8
        for (int axis = 0; axis < dim; axis++) {
            index += c >> axis & 1 ? step[axis] : 0;
        }
        corner[c] = shape->samples[index];
    }
#pragma GCC unroll 8
    for (int axis = dim - 1; axis >= 0; axis--) {
#pragma GCC unroll 8
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        for (int c = 0; c < 1 << axis; c++) {
            corner[c] += weight[axis] * (corner[c + (1 << axis)] - corner[c]);
        }
    }
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    return corner[0] * shape->sample_scale;
}

float profile_distance(const Shape *shape, float out, float up, float normal[2]) {
    /* The side runs from the rim of the base to that of the top, which is a cone's tip. */
    const float base = shape->half[0];
    const float top = shape->profile == PROFILE_CONE ? 0 : base;
    const float side[2] = {top - base, 2 * shape->half[1]};
    const float side_squared = side[0] * side[0] + side[1] * side[1] + FLT_MIN;
    const float from_rim[2] = {out - base, up + shape->half[1]};
    const float along = (from_rim[0] * side[0] + from_rim[1] * side[1]) / side_squared;
    const float share = -larger(-larger(along, 0), -1);
    const float from_side[2] = {from_rim[0] - share * side[0], from_rim[1] - share * side[1]};
    const float from_end[2] = {larger(out - (up < 0 ? base : top), 0), fabsf(up) - shape->half[1]};
    const float to_side = from_side[0] * from_side[0] + from_side[1] * from_side[1];
    const float to_end = from_end[0] * from_end[0] + from_end[1] * from_end[1];
    const bool is_inside = from_end[1] < 0 && from_rim[0] * side[1] < from_rim[1] * side[0];
    const float distance = sqrtf(to_side < to_end ? to_side : to_end);

    const bool is_off_rim = to_side < to_end ? share != along : from_end[0] > 0;
    if (is_off_rim && distance > 0) {
        normal[0] = (to_side < to_end ? from_side[0] : from_end[0]) / distance;
        normal[1] = (to_side < to_end ? from_side[1]
                     : up < 0         ? -from_end[1]
                                      : from_end[1]) /
                    distance;
    } else if (to_side < to_end) {
        normal[0] = side[1] / sqrtf(side_squared);
        normal[1] = -side[0] / sqrtf(side_squared);
    } else {
        normal[0] = 0;
        normal[1] = up < 0 ? -1 : 1;
    }
    return is_inside ? -distance : distance;
}

static float morphed_distance(const Shape *shape, const float local[3]) {
    const float scale = shape->sample_scale;
    const float cell_size = 1 / scale;
    const float meters[3] = {local[0] * cell_size, local[1] * cell_size, local[2] * cell_size};
    return morph_distance(shape->morph, shape->morph_fraction, meters) * scale - shape->radius;
}

float shape_distance(const Shape *shape, int dim, const float point[3]) {
    float local[3];
    float outside_squared = 0;    /* the squared distance to the box, or 0 inside it */
    float max_beyond = -INFINITY; /* inside the box, the signed distance to its nearest side */
    shape_to_local(shape, point, local);
    if (shape->profile != PROFILE_NONE) {
        const float out = sqrtf(local[0] * local[0] + (dim == 3 ? local[2] * local[2] : 0));
        return profile_distance(shape, out, local[1], (float[2]){0}) - shape->radius;
    }
    if (shape->morph) {
        return morphed_distance(shape, local);
    }
    for (int axis = 0; axis < dim && axis < 3; axis++) {
        const float beyond = fabsf(local[axis]) - shape->half[axis];
        outside_squared += beyond > 0 ? beyond * beyond : 0;
        max_beyond = larger(max_beyond, beyond);
    }
    if (shape->samples) {
        const float sampled =
            dim == 2 ? interpolate_samples(shape, 2, local) : interpolate_samples(shape, 3, local);
        /* Outside, the way to the box and the way on from there count as perpendicular. */
        const float gap = larger(sampled, 0);
        return (outside_squared > 0 ? sqrtf(outside_squared + gap * gap) : sampled) - shape->radius;
    }
    return (max_beyond > 0 ? sqrtf(outside_squared) : max_beyond) - shape->radius;
}
