/* Shapes pressed into fields. No ghosts are read.
 *
 *   emit   with w the stamp's weight: fades a field by `keep`, holds it at w hold, adds w add
 *   weigh  sums w, so that a rate can be spread to give an exact total
 *   carve  joins a shape to a distance field, or cuts it out */
#include "kernels/noise.h"

#define MOST_EMITTED 1e12f

INLINE vfloat distance_to(const Shape *shape, const vfloat point[3]) {
    vfloat outside = splat(0), deepest = splat(-1e30f);
    if (shape->samples) {
        for (int lane = 0; lane < LANES; lane++) {
            const float one[3] = {point[0][lane], point[1][lane], point[2][lane]};
            outside[lane] = shape_distance(shape, DIM, one);
        }
        return outside;
    }
    FOR_AXES (a) {
        vfloat local = splat(0);
        FOR_AXES (b) {
            local += shape->axes[a][b] * (point[b] - shape->center[b]);
        }
        const vfloat beyond = vabs(local) - shape->half[a], gap = vmax(beyond, splat(0));
        outside += gap * gap;
        deepest = vmax(deepest, beyond);
    }
    return choose(positive(deepest), vsqrt(outside), deepest) - shape->radius;
}

INLINE vfloat weight_of(const Stamp *stamp, const vfloat point[3]) {
    const vfloat t =
        vclamp((stamp->outer - distance_to(&stamp->shape, point)) / stamp->width, 0, 1);
    return EASE(t);
}

/* Raises q to at least w hold; lowers it, if `hold` is negative. What opposes it fades with w. */
INLINE vfloat held(vfloat q, vfloat w, vfloat hold, bool rising) {
    const vfloat opposing = rising ? vmin(q, splat(0)) : vmax(q, splat(0));
    const vfloat floor = w * hold + (1.0f - w) * opposing;
    return rising ? vmax(q, floor) : vmin(q, floor);
}

/* Colours are stored times the density. Smoke that is held takes the tint, and so does new smoke.
 */
INLINE void tint(const EmitArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat w, vfloat before, vfloat after,
                 vfloat target) {
    const vfloat kept = lerp(splat(1), splat(a->keep), w);
    const vfloat replaced = vclamp(target / vmax(before, splat(1e-20f)), 0, 1);
    for (int c = 0; c < 3; c++) {
        const vfloat color = lerp(load(a->color[c] + i) * kept, before * a->tint[c], replaced);
        store(a->color[c] + i, color + (after - before) * a->tint[c], n);
    }
}

KERNEL(emit, EmitArgs) {
    const int stagger = a->stamp.stagger;
    const float *fluid = stagger == CENTERS ? a->solids.distance : a->solids.open[stagger];
    FOR_ROWS (row) {
        const NoiseRow noise = a->noise_amount > 0 ? noise_row(&a->noise, s, row) : (NoiseRow){0};
        FOR_VECTORS (row, i, n) {
            vfloat point[3], flicker = splat(1);
            node_positions(s, row, n, stagger, point);
            vfloat w = weight_of(&a->stamp, point);
            if (s->cut) {
                w = choose(positive(load(fluid + i)), w, splat(0));
            }
            if (a->noise_amount > 0) {
                flicker += a->noise_amount * vclamp(2.0f * noise_at(&noise, point[0]), -1, 1);
            }
            for (int f = 0; f < a->count; f++) {
                const vfloat before = load(a->field[f] + i) * lerp(splat(1), splat(a->keep), w);
                const vfloat hold = flicker * a->hold[f];
                vfloat after = a->hold[f] != 0 ? held(before, w, hold, a->hold[f] > 0) : before;
                after = vclamp(after + w * flicker * a->add[f], -MOST_EMITTED, MOST_EMITTED);
                store(a->field[f] + i, after, n);
                if (f == 0 && a->color[0]) {
                    tint(a, i, n, w, before, after, w * hold);
                }
            }
        }
    }
}

KERNEL(weigh, WeighArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        for (ptrdiff_t n = s->width; n > 0; n -= LANES) {
            vfloat point[3];
            node_positions(s, row, n, a->stamp.stagger, point);
            sum_add(&sum, s->width - n, keep_first(weight_of(&a->stamp, point), n));
        }
        *a->total += (double)sum_total(&sum);
    }
}

KERNEL(carve, CarveArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const vfloat old = load(a->distance + i), shape = distance_to(&a->shape, point);
            store(a->distance + i, a->erase ? vmax(old, -shape) : vmin(old, shape), n);
        }
    }
}
