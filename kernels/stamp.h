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

/* shape_distance for a vector of points. */
INLINE vfloat distance_to(const Shape *shape, const vfloat point[3]) {
    vfloat distance = splat(0);
    vfloat max_beyond = splat(-HUGE_FLOAT); /* inside the box, the signed distance to its side */
    if (shape->samples) {
        for (int lane = 0; lane < LANES; lane++) {
            const float lane_point[3] = {point[0][lane], point[1][lane], point[2][lane]};
            distance[lane] = shape_distance(shape, DIM, lane_point);
        }
        return distance;
    }
    vfloat local[3] = {splat(0), splat(0), splat(0)};
    FOR_AXES (own_axis) {
        FOR_AXES (axis) {
            local[own_axis] += shape->axes[own_axis][axis] * (point[axis] - shape->center[axis]);
        }
    }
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

/* The same, but it may give `outer` for points beyond a stamp. Most of a field's box is that. */
INLINE vfloat distance_to_stamp(const Stamp *stamp, const vfloat point[3]) {
    if (!stamp->shape.morph) {
        return distance_to(&stamp->shape, point);
    }
    vfloat distance = splat(0);
    for (int lane = 0; lane < LANES; lane++) {
        const float lane_point[3] = {point[0][lane], point[1][lane], point[2][lane]};
        distance[lane] = shape_distance_up_to(&stamp->shape, DIM, lane_point, stamp->outer);
    }
    return distance;
}

INLINE vfloat stamp_weight(const Stamp *stamp, const vfloat point[3]) {
    const vfloat distance = distance_to_stamp(stamp, point);
    const vfloat t = vclamp((stamp->outer - distance) / stamp->width, 0, 1);
    if (stamp->inner_width > 0) {
        const vfloat outside = vclamp(distance / stamp->inner_width, 0, 1);
        return SMOOTHSTEP(t) * SMOOTHSTEP(outside);
    }
    return SMOOTHSTEP(t);
}

#endif
