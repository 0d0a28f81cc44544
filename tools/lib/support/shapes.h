/* The geometry of the library's shapes, for the notes about them and for drawing them. */
#ifndef TOOLS_LIB_SUPPORT_SHAPES_H
#define TOOLS_LIB_SUPPORT_SHAPES_H

#include "tools/lib/support/macros.h"

#include <flue/flue.h>

#include <math.h>

/* Every shape lies within this radius of a box, which is a point for a sphere and a line for a
 * capsule. */
static inline float shape_rounding(const flue_shape *shape) {
    return shape->kind == FLUE_SHAPE_SPHERE || shape->kind == FLUE_SHAPE_CAPSULE ? shape->radius
                                                                                 : 0;
}

/* Half of that box's size along one of the shape's own axes. */
static inline float shape_half_size(const flue_shape *shape, int axis) {
    switch (shape->kind) {
    case FLUE_SHAPE_SPHERE:
        return 0;
    case FLUE_SHAPE_CAPSULE:
        return axis == 1 ? shape->length / 2 : 0;
    case FLUE_SHAPE_CYLINDER:
    case FLUE_SHAPE_CONE:
        return axis == 1 ? shape->length / 2 : shape->radius;
    default:
        return shape->extent[axis] / 2;
    }
}

/* The point is `out` from the cone's axis, and `up` from its middle towards its tip. */
static inline float distance_to_cone(float out, float up, float base_radius, float length) {
    const float depth = length / 2 - up; /* below the tip */
    const float along_side =
        (out * base_radius + depth * length) / (base_radius * base_radius + length * length);
    const float share = CLAMP(along_side, 0.0f, 1.0f);
    const float from_side[2] = {out - share * base_radius, depth - share * length};
    const float from_base[2] = {MAX(out - base_radius, 0.0f), depth - length};
    const float nearest = sqrtf(MIN(from_side[0] * from_side[0] + from_side[1] * from_side[1],
                                    from_base[0] * from_base[0] + from_base[1] * from_base[1]));
    return depth < length && out * length < depth * base_radius ? -nearest : nearest;
}

#endif
