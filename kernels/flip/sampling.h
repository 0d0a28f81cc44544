/* Linear interpolation of the grid's fields at particles. Reads the ghosts. */
#ifndef KERNELS_FLIP_SAMPLING_H
#define KERNELS_FLIP_SAMPLING_H

#include "kernels/flip/family.h"

/* Where points lie along each axis, among the centres and among the faces across it. */
typedef struct Located {
    vint offset[DIM][2]; /* in an array, of the node below; the faces' is the second */
    vfloat fraction[DIM][2];
} Located;

/* A point outside the grid, or one that is not a number, counts as on its side. */
INLINE Located locate(const Sampling *from, const Span *s, const vfloat point[DIM]) {
    Located at;
    FOR_AXES (axis) {
        const float cells = (float)from->cells[axis];
        const vfloat position = vclamp(point[axis], 0, cells);
        const vfloat face = vmin(vfloor(position), splat(cells - 1));
        const vfloat center = vfloor(position - 0.5f);
        at.fraction[axis][0] = position - 0.5f - center;
        at.fraction[axis][1] = position - face;
        at.offset[axis][0] = to_int(center) * (int32_t)s->stride[axis];
        at.offset[axis][1] = to_int(face) * (int32_t)s->stride[axis];
    }
    return at;
}

INLINE Located locate_particles(const Sampling *from, const Span *s, ptrdiff_t i,
                                vfloat point[DIM]) {
    FOR_AXES (axis) {
        point[axis] = load(from->position[axis] + i) * from->cells_per_metre;
    }
    return locate(from, s, point);
}

INLINE void load_corners(const float *field, const Span *s, const Located *at, int stagger,
                         vfloat corner[CORNERS]) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    vint offset = -LANE_INDEX; /* gather_pairs adds each lane's own index */
    FOR_AXES (axis) {
        offset += at->offset[axis][axis == stagger];
    }
    int32_t offsets[LANES];
    store_all(offsets, (vfloat)offset);
    gather_pairs(field, offsets, rows, CORNERS / 2, corner);
}

/* Each axis merges the corners in pairs. */
INLINE vfloat merge_corners(const Located *at, int stagger, vfloat corner[CORNERS]) {
    FOR_AXES (axis) {
        FOR_CORNERS (c) {
            if (c % (2 << axis) == 0) {
                corner[c] =
                    lerp(corner[c], corner[c + (1 << axis)], at->fraction[axis][axis == stagger]);
            }
        }
    }
    return corner[0];
}

INLINE void sample_faces(const Sampling *from, const Span *s, const Located *at,
                         vfloat value[DIM]) {
    FOR_AXES (axis) {
        vfloat corner[CORNERS];
        load_corners(from->on_faces[axis], s, at, axis, corner);
        value[axis] = merge_corners(at, axis, corner);
    }
}

/* A point counts as no more than this many cells above the lowest level round it. Otherwise the air
 * behind a thin wall would put the liquid that touches it in the air. */
#define MOST_ABOVE_CORNER 0.75f

/* Cells above the surface. */
INLINE vfloat sample_level(const Sampling *from, const Span *s, const Located *at) {
    vfloat corner[CORNERS];
    load_corners(from->level_set, s, at, CENTERS, corner);
    vfloat lowest = corner[0];
    FOR_CORNERS (c) {
        lowest = vmin(corner[c], lowest);
    }
    return vmin(merge_corners(at, CENTERS, corner), lowest + MOST_ABOVE_CORNER);
}

#endif
