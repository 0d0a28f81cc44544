/* What changes the velocity on a face, one component at a time.
 *
 *   kick        u - pressure_weight grad p
 *   accelerate  decay_factor u + wind + buoyancy + force - pressure_weight grad p
 *
 * Pressure, buoyant fields and force lie at centres; their ghosts along the axis are read. Pressure
 * is stored as an impulse, so its difference across a face is a velocity. A closed face takes the
 * velocity of its solid. */
#include "kernels/build.h"

/* The gradient of a cell-centred field at faces, per cell. */
INLINE vfloat gradient_at_face(const float *centers, ptrdiff_t i, ptrdiff_t stride) {
    return load(centers + i) - load(centers + i - stride);
}

/* The mean of the two cells beside each face, times a weight. */
INLINE vfloat mean_at_face(const float *centers, ptrdiff_t i, ptrdiff_t stride, float weight) {
    return (load(centers + i) + load(centers + i - stride)) * (0.5f * weight);
}

/* u on open faces, and the solid's velocity on closed ones. */
INLINE vfloat unless_closed(const Solids *solids, int axis, ptrdiff_t face, vfloat u) {
    return choose(positive(load(solids->open[axis] + face)), u,
                  load(solids->velocity[axis] + face));
}

KERNEL(kick, KickArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        vfloat max_speed = splat(0);
        FOR_VECTORS (row, i, n) {
            vfloat u = load(a->velocity + i) -
                       a->pressure_weight * gradient_at_face(a->pressure, i, stride);
            if (s->cut) {
                u = unless_closed(&a->solids, a->axis, i + to_solids, u);
            }
            store(a->out + i, u, n);
            max_speed = vmax(keep_first(vabs(u), n), max_speed);
        }
        if (a->row_max_speeds) {
            a->row_max_speeds[s->row + row] = largest_lane(max_speed);
        }
    }
}

KERNEL(accelerate, AccelerateArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    const int no_slip_bit = a->enforces_no_slip ? NO_SLIP_BIT(a->axis) : 0;
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            vfloat u = load(a->velocity + i) * a->decay_factor + a->wind_gain;
            if (a->force) {
                u += mean_at_face(a->force, i, stride, 1);
            }
            for (int k = 0; k < 2; k++) {
                if (a->buoyant[k]) {
                    u += mean_at_face(a->buoyant[k], i, stride, a->buoyancy[k]);
                }
            }
            if (s->cut) {
                u = choose(has_bits(load_int(a->solids.links + i + to_solids), no_slip_bit),
                           load(a->solids.velocity[a->axis] + i + to_solids), u);
            }
            u = vclamp(u - a->pressure_weight * gradient_at_face(a->pressure, i, stride),
                       -a->speed_limit, a->speed_limit);
            store(a->velocity + i,
                  s->cut ? unless_closed(&a->solids, a->axis, i + to_solids, u) : u, n);
        }
    }
}
