/* Split advection of the velocity: dq/dt + u dq/dx = 0, along one axis at a time.
 *
 *   trace_speed  the speed along the axis at which a straight trace ends in the right place
 *   sweep        q'(x) = q(x - speed dt), from a cubic through the four nodes round that point
 *
 * The speed lies on the faces across the axis, and q on any faces. Both kernels read ghosts one
 * node out. */
#include "kernels/resample.h"

/* Four times a field on the faces across `axis`, at the faces across `stagger`. */
INLINE vfloat sum_of_four_faces(const float *field, ptrdiff_t axis_stride,
                                ptrdiff_t stagger_stride) {
    const float *before = field - stagger_stride;
    return (load(field) + load(field + axis_stride)) + (load(before) + load(before + axis_stride));
}

/* Splitting traces along an axis from where the later sweeps' traces end, and from where the
 * earlier ones start. Both should be the midpoint. This is the difference that it makes to the
 * speed, and it lifts the scheme from first order in time to second. */
INLINE vfloat splitting_correction(const TraceSpeedArgs *a, const Span *s, bool cut, int axis,
                                   ptrdiff_t i, ptrdiff_t to_solids) {
    vfloat sum = splat(0);
    FOR_AXES (other) {
        if (other == axis) {
            continue;
        }
        vfloat term = central_difference(a->velocity[axis] + i, s->stride[other]) *
                      sum_of_four_faces(a->velocity[other] + i, s->stride[other], s->stride[axis]);
        if (cut) {
            const int both = LINK_BIT(axis, other, 0) | LINK_BIT(axis, other, 1);
            term = choose(has_bits(~load_int(a->along.solids.links + i + to_solids), both),
                          splat(0), term);
        }
        sum = other > axis ? sum + term : sum - term;
    }
    const float largest = a->largest_cross_shift / a->along.dt_over_h;
    return vclamp(sum * (a->along.dt_over_h / 16), -largest, largest);
}

INLINE void correct_speed(const TraceSpeedArgs *a, const Span *s, bool cut, int axis) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = cut ? shift_to_solids(&a->along.solids, s, row) : 0;
        EACH_VECTOR_OF(
            row, i, n,
            store(a->speed + i,
                  load(a->speed + i) + splitting_correction(a, s, cut, axis, i, to_solids), n));
    }
}

KERNEL(trace_speed, TraceSpeedArgs) {
    const float *u = a->velocity[a->along.axis];
    const Resampling at_midpoint = {
        .along = &a->along,
        .limits = &a->limits,
        .speeds = {.values = u, .count = 1, .scale = -a->along.dt_over_h / 2},
        .field = u,
        .out = a->speed};
    resample(&at_midpoint, s, LINEAR);
    FOR_AXES (axis) {
        if (axis == a->along.axis && s->cut) {
            correct_speed(a, s, true, axis);
        } else if (axis == a->along.axis) {
            correct_speed(a, s, false, axis);
        }
    }
}

/* On faces across another axis, the speed is the mean of the four faces round each. */
KERNEL(sweep, SweepArgs) {
    const ptrdiff_t on = s->stride[a->along.axis];
    const ptrdiff_t back = -s->stride[a->limits.stagger];
    const int count = a->limits.stagger == a->along.axis ? 1 : 4;
    const Resampling upstream = {.along = &a->along,
                                 .limits = &a->limits,
                                 .speeds = {.values = a->speed,
                                            .offset = {0, on, back, back + on},
                                            .count = count,
                                            .scale = -a->along.dt_over_h / (float)count},
                                 .field = a->in,
                                 .out = a->out};
    resample(&upstream, s, CUBIC);
}
