/* Kernels that write a shape into fields. Below, w is the stamp's weight. No ghosts are read
 * but those of the pressure.
 *
 *   emit   scales a field by lerp(1, keep, w), raises it to w * hold, and then adds w * add
 *   weigh  sums w, so that a rate can be spread over the shape to give an exact total
 *   carve  joins a shape to a signed distance field, or cuts it out */
#include "kernels/noise.h"

#include <float.h>

/* Keeps 0 / 0 out of a cell that has no smoke. Any tiny number would do. */
#define MIN_TINTED_DENSITY 1e-20f

/* Blended noise seldom comes near -1 or 1, so it is amplified by this and clamped. With less gain,
 * an emitter seldom flickers by its full amount, and with much more it jumps between extremes. */
#define FLICKER_GAIN 2.0f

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

INLINE vfloat stamp_weight(const Stamp *stamp, const vfloat point[3]) {
    const vfloat t =
        vclamp((stamp->outer - distance_to(&stamp->shape, point)) / stamp->width, 0, 1);
    return SMOOTHSTEP(t);
}

/* Raises a value to at least weight * hold, or lowers it to at most that. A value of the opposite
 * sign is moved only in proportion to the weight, so that it does not jump at the stamp's edge. */
INLINE vfloat apply_hold(vfloat value, vfloat weight, vfloat hold, bool raises) {
    const vfloat opposing = raises ? vmin(value, splat(0)) : vmax(value, splat(0));
    const vfloat bound = weight * hold + (1.0f - weight) * opposing;
    return raises ? vmax(value, bound) : vmin(value, bound);
}

/* Updates the colours, which are premultiplied by the density, as that goes from `before` to
 * `after`. New smoke takes the tint, and so does old smoke up to `held_density`. */
INLINE void tint_smoke(const EmitArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat weight, vfloat before,
                       vfloat after, vfloat held_density) {
    const vfloat kept = lerp(splat(1), splat(a->keep), weight);
    const vfloat replaced = vclamp(held_density / vmax(before, splat(MIN_TINTED_DENSITY)), 0, 1);
    for (int c = 0; c < 3; c++) {
        const vfloat color = lerp(load(a->color[c] + i) * kept, before * a->tint[c], replaced);
        store(a->color[c] + i, color + (after - before) * a->tint[c], n);
    }
}

KERNEL(emit, EmitArgs) {
    const int stagger = a->stamp.stagger;
    /* This is positive at the nodes that are in the fluid. */
    const float *fluid = stagger == CENTERS ? a->solids.distance : a->solids.open[stagger];
    FOR_ROWS (row) {
        const ptrdiff_t to_fluid = stagger == CENTERS ? 0 : shift_to_solids(&a->solids, s, row);
        const NoiseRow noise = a->noise_amount > 0 ? noise_row(&a->noise, s, row) : (NoiseRow){0};
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            vfloat flicker = splat(1);
            node_positions(s, row, n, stagger, point);
            vfloat weight = stamp_weight(&a->stamp, point);
            if (s->cut) {
                weight = choose(positive(load(fluid + i + to_fluid)), weight, splat(0));
            }
            if (a->noise_amount > 0) {
                flicker +=
                    a->noise_amount * vclamp(FLICKER_GAIN * noise_at(&noise, point[0]), -1, 1);
            }
            for (int f = 0; f < a->count; f++) {
                const vfloat before =
                    load(a->field[f] + i) * lerp(splat(1), splat(a->keep), weight);
                vfloat hold = flicker * a->hold[f];
                if (a->hold_if_lit[f] != 0) {
                    hold = choose(less(load(a->temperature + i), splat(a->ignition)), hold,
                                  flicker * a->hold_if_lit[f]);
                }
                if (a->pressure) {
                    const float *p = a->pressure + i;
                    hold -= a->pressure_weight * (load(p) - load(p - s->stride[stagger]));
                }
                vfloat after =
                    a->hold[f] != 0 ? apply_hold(before, weight, hold, a->hold[f] > 0) : before;
                after = vclamp(after + weight * flicker * a->add[f], -VALUE_LIMIT, VALUE_LIMIT);
                store(a->field[f] + i, after, n);
                if (f == 0 && a->color[0]) {
                    tint_smoke(a, i, n, weight, before, after, weight * hold);
                }
            }
        }
    }
}

KERNEL(weigh, WeighArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, a->stamp.stagger, point);
            vfloat weight = stamp_weight(&a->stamp, point);
            if (a->solid_distance) {
                weight = choose(positive(load(a->solid_distance + i)), weight, splat(0));
            }
            sum_add(&sum, keep_first(weight, n));
        }
        *a->total += (double)sum_total(&sum);
    }
}

KERNEL(carve, CarveArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const vfloat old = load(a->distance + i);
            const vfloat shape = distance_to(&a->shape, point);
            const vfloat skinned =
                choose(less(shape, splat(SOLID_SKIN)), vmin(shape, splat(0)), shape);
            store(a->distance + i, a->erase ? vmax(old, -shape) : vmin(old, skinned), n);
        }
    }
}
