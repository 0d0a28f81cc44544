/* u(x + dt u(x) / 2) on each open face across one axis: the velocity with which the midpoint rule
 * moves a point. Reads the ghosts of the velocity and of the level set. */
#include "kernels/flip/sampling.h"

/* Cells above the surface, beyond which no face is next to a particle that the grid carries. */
#define FURTHEST_CARRIED 2.5f

/* Cells, summed over the axes. The grid's velocity is known only this far beyond the nodes round a
 * particle, so a midpoint goes no further. */
#define FURTHEST_MIDPOINT 2.5f

/* The mean of the four values of another component round each face. */
INLINE vfloat mean_round_face(const float *other, ptrdiff_t along, ptrdiff_t across) {
    return 0.25f * ((load(other) + load(other + along)) +
                    (load(other - across) + load(other + along - across)));
}

INLINE vfloat midpoint_velocity(const MidpointArgs *a, const Span *s, int axis, int row,
                                ptrdiff_t i, ptrdiff_t n) {
    vfloat point[3], velocity[DIM], corner[CORNERS];
    vfloat speeds = splat(TINY_VALUE);
    FOR_AXES (along) {
        const float *values = a->velocity[along] + i;
        velocity[along] = along == axis
                              ? load(values)
                              : mean_round_face(values, s->stride[along], s->stride[axis]);
        speeds += vabs(velocity[along]);
    }
    const vfloat cells_per_speed = vmin(FURTHEST_MIDPOINT / speeds, splat(a->dt_over_h / 2));
    node_positions(s, row, n, axis, point);
    FOR_AXES (along) {
        point[along] += cells_per_speed * velocity[along];
    }
    const Located midpoint = locate(a->cells, s, point);
    gather_corners(a->velocity[axis], s, &midpoint, axis, corner);
    return merge_corners(&midpoint, axis, corner);
}

INLINE void look_ahead_rows(const MidpointArgs *a, const Span *s, int axis) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            vfloat velocity = load(a->velocity[axis] + i);
            vmask looks = less(load(a->level_set + i), splat(FURTHEST_CARRIED));
            if (s->cut) {
                looks &= positive(load(a->solids.open[axis] + i + to_solids));
            }
            if (any_of_first(looks, n)) {
                velocity = choose(looks, midpoint_velocity(a, s, axis, row, i, n), velocity);
            }
            store(a->out + i, velocity, n);
        }
    }
}

KERNEL(look_ahead, MidpointArgs) {
    FOR_AXES (axis) {
        if (axis == a->axis) {
            look_ahead_rows(a, s, axis);
        }
    }
}
