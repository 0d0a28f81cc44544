/* A velocity component at scattered points, by linear interpolation. Reads its ghosts. A point
 * outside the grid, or one that is not a number, takes the value at the grid's side. */
#include "kernels/build.h"

KERNEL(probe, ProbeArgs) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    FOR_VECTORS (0, i, n) {
        vfloat weight[DIM], corner[CORNERS];
        vint offset = -LANE_INDEX; /* gather_pairs adds each lane's own index */
        FOR_AXES (axis) {
            const float first_node = (float)a->offset[axis] + (axis == a->axis ? 0 : 0.5f);
            const float start = (float)a->offset[axis];
            const float length = (float)a->cells[axis];
            /* The lanes past the last point were never written, and must not choose an address. */
            const vfloat position = keep_first(load(a->position[axis] + i), n) * a->cells_per_metre;
            const vfloat node = vclamp(position, start, start + length) - first_node;
            const vfloat lower_corner = vfloor(vmin(node, splat(length - UPPER_LIMIT_INSET)));
            weight[axis] = node - lower_corner;
            offset += to_int(lower_corner) * (int32_t)s->stride[axis];
        }
        int32_t offsets[LANES];
        store_all(offsets, (vfloat)offset);
        gather_pairs(a->velocity, offsets, rows, CORNERS / 2, corner);
        FOR_AXES (axis) { /* each axis merges the corners in pairs */
            FOR_CORNERS (c) {
                if (c % (2 << axis) == 0) {
                    corner[c] = lerp(corner[c], corner[c + (1 << axis)], weight[axis]);
                }
            }
        }
        store(a->out + i, corner[0], n);
    }
}
