/* What changes the velocity on a face, one component at a time.
 *
 *   kick        u - share grad p
 *   accelerate  keep u + wind + buoyancy + force - share grad p
 *
 * Pressure, buoyant fields and force lie at centres; their ghosts along the axis are read. Pressure
 * is stored as an impulse, so its difference across a face is a velocity. A closed face takes the
 * velocity of its solid. */
#include "kernels/build.h"

INLINE vfloat rise_across(const float *centers, ptrdiff_t i, ptrdiff_t step) {
    return load(centers + i) - load(centers + i - step);
}

INLINE vfloat mean_across(const float *centers, ptrdiff_t i, ptrdiff_t step, float weight) {
    return (load(centers + i) + load(centers + i - step)) * (0.5f * weight);
}

INLINE vfloat unless_closed(const Solids *solids, int axis, ptrdiff_t i, vfloat u) {
    return choose(positive(load(solids->open[axis] + i)), u, load(solids->velocity[axis] + i));
}

KERNEL(kick, KickArgs) {
    const ptrdiff_t step = s->stride[a->axis];
    FOR_ROWS (row) {
        vfloat fastest = splat(0);
        FOR_VECTORS (row, i, n) {
            vfloat u =
                load(a->velocity + i) - a->pressure_weight * rise_across(a->pressure, i, step);
            if (s->cut) {
                u = unless_closed(&a->solids, a->axis, i, u);
            }
            store(a->out + i, u, n);
            fastest = vmax(keep_first(vabs(u), n), fastest);
        }
        if (a->row_max_speeds) {
            a->row_max_speeds[s->row + row] = largest_lane(fastest);
        }
    }
}

KERNEL(accelerate, AccelerateArgs) {
    const ptrdiff_t step = s->stride[a->axis];
    const int sticky = a->enforces_no_slip ? NO_SLIP_BIT(a->axis) : 0;
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat u = load(a->velocity + i) * a->decay_factor + a->wind_gain;
            if (a->force) {
                u += mean_across(a->force, i, step, 1);
            }
            for (int k = 0; k < 2; k++) {
                if (a->buoyant[k]) {
                    u += mean_across(a->buoyant[k], i, step, a->buoyancy[k]);
                }
            }
            if (s->cut) {
                u = choose(has_bits(load_int(a->solids.links + i), sticky),
                           load(a->solids.velocity[a->axis] + i), u);
            }
            u = vclamp(u - a->pressure_weight * rise_across(a->pressure, i, step), -a->speed_limit,
                       a->speed_limit);
            store(a->velocity + i, s->cut ? unless_closed(&a->solids, a->axis, i, u) : u, n);
        }
    }
}
