/* What the kernels of shallow water share. */
#ifndef KERNELS_WAVES_POND_H
#define KERNELS_WAVES_POND_H

#include "kernels/build.h"
#include "kernels/waves/kernels.h"

EACH_WAVE_KERNEL(DECLARE_KERNEL)

#define FOR_SIDES(up) _Pragma("GCC unroll 2") for (int up = 0; up < 2; up++)

/* The level of the ground, in metres above rest. A dry cell's height is exactly this. */
INLINE vfloat ground_at(const Pond *pond, ptrdiff_t i) {
    return load(pond->bed + i) - pond->rest_depth;
}

INLINE vfloat depth_at(const Pond *pond, ptrdiff_t i) {
    return load(pond->height + i) - ground_at(pond, i);
}

/* The velocity through each face of some cells, by axis and then low and high. A face passes the
 * water's velocity through its open part, and the solid's through the rest. */
typedef struct CellFaces {
    vfloat velocity[2][2];
    vfloat open[2][2];
} CellFaces;

INLINE CellFaces cell_faces(const Pond *pond, const Span *s, int row, ptrdiff_t i) {
    CellFaces faces;
    FOR_AXES (axis) {
        FOR_SIDES(up) {
            vfloat velocity = load(pond->velocity[axis] + i + up * s->stride[axis]);
            vfloat open = splat(1);
            if (s->cut) {
                const ptrdiff_t x = s->x + i - row_start(s, row) + (axis == 0 && up);
                const ptrdiff_t face = solid_row(&pond->solids, s->y + row + (axis && up), 0) + x;
                open = load(pond->solids.open[axis] + face);
                velocity =
                    open * velocity + (1.0f - open) * load(pond->solids.velocity[axis] + face);
            }
            faces.velocity[axis][up] = velocity;
            faces.open[axis][up] = open;
        }
    }
    return faces;
}

/* The cell size times the divergence, in m/s. */
INLINE vfloat spreading_speed(const CellFaces *faces) {
    return (faces->velocity[0][1] - faces->velocity[0][0]) +
           (faces->velocity[1][1] - faces->velocity[1][0]);
}

/* The fastest flow through a face along x, plus that along y. */
INLINE vfloat flow_speed(const CellFaces *faces) {
    return vmax(vabs(faces->velocity[0][0]), vabs(faces->velocity[0][1])) +
           vmax(vabs(faces->velocity[1][0]), vabs(faces->velocity[1][1]));
}

#endif
