/* What forces add to the gain and the drag. Below, w is the region's weight, g the weight of what
 * is gathered, d the direction, and r the way from the centre, or from the axis, to a cell.
 *
 *   push_gain    w along d
 *   radial_gain  -w g inward r / max(|r|, core)
 *   vortex_gain  w (along d x r - (1 + g) inward r) / max(|r|, core) + w lift d (1 - |r|^2 /
 * R^2)^2, where the lift ends at R, and g counts as 0 if nothing is gathered eddy_gain    w
 * strength curl P, reading the ghosts of P */
#include "kernels/forces/family.h"

/* The radius of a vortex's updraught, in cores. Lift that was as wide as the swirl would draw no
 * air towards the axis, and it is that air's angular momentum which makes a tornado. */
#define UPDRAUGHT_CORES 2.0f

INLINE void add_drag(const GainArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat weight) {
    if (a->drag_amount > 0) {
        accumulate(a->drag, i, n, weight * a->drag_amount);
    }
}

/* Returns the weight of a vector of cells, and gives their places from the shape's centre. */
INLINE vfloat weigh_cells(const GainArgs *a, const Span *s, int row, ptrdiff_t i, ptrdiff_t n,
                          vfloat from_center[3]) {
    node_positions(s, row, n, CENTERS, from_center);
    const vfloat weight = region_weight(&a->region, from_center, i);
    for (int axis = 0; axis < 3; axis++) {
        from_center[axis] -= a->region.stamp.shape.center[axis];
    }
    return weight;
}

KERNEL(push_gain, GainArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat r[3];
            const vfloat weight = weigh_cells(a, s, row, i, n, r);
            FOR_AXES (axis) {
                accumulate(a->gain[axis], i, n, weight * (a->along * a->direction[axis]));
            }
            add_drag(a, i, n, weight);
        }
    }
}

KERNEL(radial_gain, GainArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat r[3];
            const vfloat weight = weigh_cells(a, s, row, i, n, r) * mask_weight(&a->gathered, i);
            const vfloat pull = weight * a->inward / length_outside_core(r, a->core);
            FOR_AXES (axis) {
                accumulate(a->gain[axis], i, n, -pull * r[axis]);
            }
            add_drag(a, i, n, weight);
        }
    }
}

KERNEL(vortex_gain, GainArgs) {
    const vfloat d[3] = {splat(a->direction[0]), splat(a->direction[1]), splat(a->direction[2])};
    const float updraught = UPDRAUGHT_CORES * a->core;
    const float per_updraught_squared = 1 / (updraught * updraught);
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat r[3];
            const vfloat weight = weigh_cells(a, s, row, i, n, r);
            const vfloat height = dot_vectors(r, d);
            FOR_AXES (axis) {
                r[axis] -= height * d[axis];
            }
            const vfloat scale = weight / length_outside_core(r, a->core);
            const vfloat pull =
                a->inward * (a->gathered.field[0] ? 1.0f + mask_weight(&a->gathered, i) : splat(1));
            const vfloat bump = vmax(1.0f - dot_vectors(r, r) * per_updraught_squared, splat(0));
            const vfloat lift = weight * a->lift * bump * bump;
            FOR_AXES (axis) {
                const int b = (axis + 1) % 3;
                const int c = (axis + 2) % 3;
                const vfloat round = d[b] * r[c] - d[c] * r[b];
                accumulate(a->gain[axis], i, n,
                           scale * (a->along * round - pull * r[axis]) + lift * d[axis]);
            }
            add_drag(a, i, n, weight);
        }
    }
}

/* The curl of a potential P that points along one axis is dP/dc along b, and -dP/db along c. */
KERNEL(eddy_gain, EddyArgs) {
    const int b = (a->axis + 1) % 3;
    const int c = (a->axis + 2) % 3;
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, CENTERS, point);
            const vfloat scale = a->strength * region_weight(&a->region, point, i);
            accumulate(a->gain[b], i, n,
                       scale * central_difference(a->potential + i, s->stride[c]));
            accumulate(a->gain[c], i, n,
                       -scale * central_difference(a->potential + i, s->stride[b]));
        }
    }
}
