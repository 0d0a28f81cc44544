/* The right-hand sides of FLIP's two Poisson equations, in m/s.
 *
 *   net_flow  h div u, where a face passes the liquid's velocity through its open part and the
 *             solid's through the rest. Reads the last faces.
 *   crowding  minus the outflow that brings the particles back to their density at rest */
#include "kernels/flip/family.h"

/* A greater error in the density is mended no faster, so that a crowd of particles does not burst.
 */
#define LARGEST_CROWDING 1.5f

/* Cells, but for rounding. The level of a cell beside a thin wall goes no deeper than this, because
 * of the air behind the wall. */
#define DEEPEST_SEED 0.99f

INLINE vfloat flow_through(const NetFlowArgs *a, const Span *s, int row, ptrdiff_t i, int axis,
                           int up) {
    const vfloat velocity = load(a->velocity[axis] + i + up * s->stride[axis]);
    if (!s->cut) {
        return velocity;
    }
    const ptrdiff_t x = i - row_start(s, row) + s->x + (up && axis == 0);
    const ptrdiff_t face =
        x + solid_row(&a->solids, s->y + row + (up && axis == 1), s->z + (up && axis == 2));
    const vfloat open = load(a->solids.open[axis] + face);
    return open * velocity + (1.0f - open) * load(a->solids.velocity[axis] + face);
}

KERNEL(net_flow, NetFlowArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat outflow = splat(0);
            FOR_AXES (axis) {
                outflow +=
                    flow_through(a, s, row, i, axis, 1) - flow_through(a, s, row, i, axis, 0);
            }
            store(a->out + i, outflow, n);
        }
    }
}

KERNEL(crowding, CrowdingArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat density = load(a->density + i);
            const vfloat level = load(a->level_set + i);
            vmask is_deep = less(level, splat(-BLURRED_DEPTH));
            if (s->cut) {
                is_deep |=
                    less(level, splat(-DEEPEST_SEED)) & less(load(a->solid_distance + i), splat(1));
            }
            const vfloat least = choose(is_deep, splat(-LARGEST_CROWDING), splat(0));
            const vfloat excess = vmin(vmax(density - 1.0f, least), splat(LARGEST_CROWDING));
            store(a->density + i, choose(is_known(density), -a->speed * excess, splat(0)), n);
        }
    }
}
