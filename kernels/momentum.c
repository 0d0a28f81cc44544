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

/* Returns the speed. */
INLINE vfloat kick_vector(const KickArgs *a, const Span *s, bool cut, ptrdiff_t i, ptrdiff_t n,
                          ptrdiff_t to_solids) {
    vfloat u = load(a->velocity + i) -
               a->pressure_weight * gradient_at_face(a->pressure, i, s->stride[a->axis]);
    if (cut) {
        u = unless_closed(&a->solids, a->axis, i + to_solids, u);
    }
    store(a->out + i, u, n);
    return keep_first(vabs(u), n);
}

INLINE void kick_rows(const KickArgs *a, const Span *s, bool cut, bool finds_speed) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = cut ? shift_to_solids(&a->solids, s, row) : 0;
        vfloat max_speed = splat(0);
        EACH_VECTOR_OF(row, i, n,
                       max_speed = vmax(kick_vector(a, s, cut, i, n, to_solids), max_speed));
        if (finds_speed) {
            a->row_max_speeds[s->row + row] = largest_lane(max_speed);
        }
    }
}

KERNEL(kick, KickArgs) {
    if (s->cut) {
        kick_rows(a, s, true, a->row_max_speeds);
    } else if (a->row_max_speeds) {
        kick_rows(a, s, false, true);
    } else {
        kick_rows(a, s, false, false);
    }
}

/* What a component's acceleration has in it. */
typedef struct Terms {
    bool force, buoyancy, solids;
} Terms;

INLINE void accelerate_vector(const AccelerateArgs *a, const Span *s, Terms has, ptrdiff_t i,
                              ptrdiff_t n, ptrdiff_t to_solids) {
    const ptrdiff_t stride = s->stride[a->axis];
    vfloat u = load(a->velocity + i) * a->decay_factor + a->wind_gain;
    if (has.force) {
        u += mean_at_face(a->force, i, stride, 1);
    }
    for (int k = 0; k < 2 && has.buoyancy; k++) {
        if (a->buoyant[k]) {
            u += mean_at_face(a->buoyant[k], i, stride, a->buoyancy[k]);
        }
    }
    if (has.solids && a->enforces_no_slip) {
        u = choose(has_bits(load_int(a->solids.links + i + to_solids), NO_SLIP_BIT(a->axis)),
                   load(a->solids.velocity[a->axis] + i + to_solids), u);
    }
    u = vclamp(u - a->pressure_weight * gradient_at_face(a->pressure, i, stride), -a->speed_limit,
               a->speed_limit);
    store(a->velocity + i, has.solids ? unless_closed(&a->solids, a->axis, i + to_solids, u) : u,
          n);
}

INLINE void accelerate_rows(const AccelerateArgs *a, const Span *s, Terms has) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = has.solids ? shift_to_solids(&a->solids, s, row) : 0;
        EACH_VECTOR_OF(row, i, n, accelerate_vector(a, s, has, i, n, to_solids));
    }
}

KERNEL(accelerate, AccelerateArgs) {
    const bool is_buoyant = a->buoyant[0] || a->buoyant[1];
    if (s->cut || !a->force) {
        accelerate_rows(a, s, (Terms){.force = a->force, .buoyancy = true, .solids = s->cut});
    } else if (is_buoyant) {
        accelerate_rows(a, s, (Terms){.force = true, .buoyancy = true});
    } else {
        accelerate_rows(a, s, (Terms){.force = true});
    }
}
