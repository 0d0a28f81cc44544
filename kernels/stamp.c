/* Kernels that write a shape into fields. Below, w is the stamp's weight. No ghosts are read
 * but those of the pressure and the gas's density.
 *
 *   emit   scales a field by lerp(1, keep, w), raises it to w * hold, and then adds w * add
 *   weigh  sums w, so that a rate can be spread over the shape to give an exact total
 *   carve  joins a shape to a signed distance field, or cuts it out */
#include "kernels/stamp.h"

#include "kernels/face_density.h"
#include "kernels/noise.h"

/* Keeps 0 / 0 out of a cell that has no smoke. Any tiny number would do. */
#define MIN_TINTED_DENSITY 1e-20f

/* Blended noise seldom comes near -1 or 1, so it is amplified by this and clamped. With less gain,
 * an emitter seldom flickers by its full amount, and with much more it jumps between extremes. */
#define FLICKER_GAIN 2.0f

/* In multiples of its target. This much reverses a flow that is as fast the other way. */
#define MOST_VARYING_CHANGE 2.0f

/* Raises a value to at least weight * hold, or lowers it to at most that. A value of the opposite
 * sign is moved only in proportion to the weight, so that it does not jump at the stamp's edge. */
INLINE vfloat apply_hold(vfloat value, vfloat weight, vfloat hold, bool raises) {
    const vfloat opposing = raises ? vmin(value, splat(0)) : vmax(value, splat(0));
    const vfloat bound = weight * hold + (1.0f - weight) * opposing;
    return raises ? vmax(value, bound) : vmin(value, bound);
}

/* The velocity by which a jet gives way. */
INLINE vfloat yield_to_pressure(const EmitArgs *a, ptrdiff_t i, ptrdiff_t stride) {
    const vfloat impulse =
        a->pressure_weight * (load(a->pressure + i) - load(a->pressure + i - stride));
    return over_density(impulse, a->gas_density, i, stride);
}

/* Holds a velocity whose target has either sign. The change is limited by the target's size, or one
 * that is all but zero would stop the air that goes the other way. */
INLINE void hold_varying(const EmitArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                         const vfloat point[3], vfloat weight, vfloat flicker) {
    vfloat target = splat(0);
    for (int lane = 0; lane < LANES && lane < n; lane++) {
        if (weight[lane] > 0) {
            const float lane_point[3] = {point[0][lane], point[1][lane], point[2][lane]};
            target[lane] = a->hold[0] + a->varying.at(&a->varying, &a->stamp, lane_point);
        }
    }
    vfloat hold = flicker * target;
    if (a->pressure) {
        hold -= yield_to_pressure(a, i, s->stride[a->stamp.stagger]);
    }
    const vfloat before = load(a->field[0] + i);
    const vfloat most = MOST_VARYING_CHANGE * vabs(target);
    const vfloat raised = vmin(apply_hold(before, weight, hold, true), before + most);
    const vfloat lowered = vmax(apply_hold(before, weight, hold, false), before - most);
    store(a->field[0] + i,
          vclamp(choose(positive(target), raised, lowered), -VALUE_LIMIT, VALUE_LIMIT), n);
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

INLINE vfloat flicker_at(const NoiseRow *noise, float amount, vfloat x) {
    return 1.0f + amount * vclamp(FLICKER_GAIN * noise_at(noise, x), -1, 1);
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
            /* Where the weight is 0 the flicker has no effect, and it is most of the work. */
            if (a->noise_amount > 0 && (a->pressure || lane_bits(positive(weight)))) {
                flicker = flicker_at(&noise, a->noise_amount, point[0]);
            }
            if (a->varying.at) {
                hold_varying(a, s, i, n, point, weight, flicker);
                continue;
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
                    hold -= yield_to_pressure(a, i, s->stride[stagger]);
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
        const NoiseRow noise = a->noise_amount > 0 ? noise_row(&a->noise, s, row) : (NoiseRow){0};
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, a->stamp.stagger, point);
            vfloat weight = stamp_weight(&a->stamp, point);
            if (a->solid_distance) {
                weight = choose(positive(load(a->solid_distance + i)), weight, splat(0));
            }
            if (a->noise_amount > 0 && lane_bits(positive(weight))) {
                weight *= flicker_at(&noise, a->noise_amount, point[0]);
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
            const vfloat shape = distance_up_to(&a->shape, point, HUGE_FLOAT);
            const vfloat skinned =
                choose(less(shape, splat(SOLID_SKIN)), vmin(shape, splat(0)), shape);
            store(a->distance + i, a->erase ? vmax(old, -shape) : vmin(old, skinned), n);
        }
    }
}
