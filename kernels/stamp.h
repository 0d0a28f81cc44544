/* The distance to a shape, and the weight of a stamp, at a vector of points. */
#ifndef KERNELS_STAMP_H
#define KERNELS_STAMP_H

#include "kernels/build.h"
#include "kernels/morph.h"

#include <float.h>

/* profile_distance for a vector of points. */
INLINE vfloat distance_to_profile(const Shape *shape, vfloat out, vfloat up) {
    const float base = shape->half[0];
    const float top = shape->profile == PROFILE_CONE ? 0 : base;
    const float side[2] = {top - base, 2 * shape->half[1]};
    const float side_squared = side[0] * side[0] + side[1] * side[1] + FLT_MIN;
    const vfloat from_rim[2] = {out - base, up + shape->half[1]};
    const vfloat share =
        vclamp((from_rim[0] * side[0] + from_rim[1] * side[1]) / side_squared, 0, 1);
    const vfloat from_side[2] = {from_rim[0] - share * side[0], from_rim[1] - share * side[1]};
    const vfloat end_radius = choose(less(up, splat(0)), splat(base), splat(top));
    const vfloat from_end[2] = {vmax(out - end_radius, splat(0)), vabs(up) - shape->half[1]};
    const vfloat distance = vsqrt(vmin(from_side[0] * from_side[0] + from_side[1] * from_side[1],
                                       from_end[0] * from_end[0] + from_end[1] * from_end[1]));
    const vfloat outside = vmax(from_end[1], from_rim[0] * side[1] - from_rim[1] * side[0]);
    return choose(less(outside, splat(0)), -distance, distance);
}

/* shape_to_local for a vector of points. */
INLINE void to_local(const Shape *shape, const vfloat point[3], vfloat local[3]) {
    local[0] = local[1] = local[2] = splat(0);
    FOR_AXES (own_axis) {
        FOR_AXES (axis) {
            local[own_axis] += shape->axes[own_axis][axis] * (point[axis] - shape->center[axis]);
        }
    }
}

/* distance_up_to for a shape that has samples. It is too long to inline. */
vfloat BUILT(sampled_distance)(const Shape *shape, const vfloat point[3], float limit);

/* shape_distance for a vector of points. It may give `limit` for any distance above that. */
INLINE vfloat distance_up_to(const Shape *shape, const vfloat point[3], float limit) {
    if (shape->samples) {
        /* With a copy, the caller's points can stay in registers for other shapes. */
        return BUILT(sampled_distance)(shape, (vfloat[3]){point[0], point[1], point[2]}, limit);
    }
    vfloat distance = splat(0);
    vfloat max_beyond = splat(-HUGE_FLOAT); /* inside the box, the signed distance to its side */
    vfloat local[3];
    to_local(shape, point, local);
    if (shape->profile != PROFILE_NONE) {
        const vfloat out = vsqrt(local[0] * local[0] + local[2] * local[2]);
        return distance_to_profile(shape, out, local[1]) - shape->radius;
    }
    /* Sum the squared distance to the box, which is zero inside it. */
    FOR_AXES (own_axis) {
        const vfloat beyond = vabs(local[own_axis]) - shape->half[own_axis];
        const vfloat gap = vmax(beyond, splat(0));
        distance += gap * gap;
        max_beyond = vmax(max_beyond, beyond);
    }
    return choose(positive(max_beyond), vsqrt(distance), max_beyond) - shape->radius;
}

INLINE vfloat stamp_weight(const Stamp *stamp, const vfloat point[3]) {
    const vfloat distance = distance_up_to(&stamp->shape, point, stamp->outer);
    const vfloat t = vclamp((stamp->outer - distance) / stamp->width, 0, 1);
    if (stamp->inner_width > 0) {
        const vfloat outside = vclamp(distance / stamp->inner_width, 0, 1);
        return SMOOTHSTEP(t) * SMOOTHSTEP(outside);
    }
    return SMOOTHSTEP(t);
}

#endif
