/* Linear interpolation of the grid's fields at points. Reads the ghosts.
 *
 * Particles are sorted by cell, so those of a vector mostly lie in a few cells of one row. Each row
 * of nodes round those is then loaded once, and permuted. That gives the same values as loading
 * each particle's corners, at a third of the cost. */
#ifndef KERNELS_FLIP_SAMPLING_H
#define KERNELS_FLIP_SAMPLING_H

#include "kernels/flip/family.h"

typedef struct Located {
    vint cell[DIM];
    vmask is_low[DIM];       /* the point lies below its cell's centre */
    vfloat fraction[DIM][2]; /* of the way between two centres, and between two faces */
    bool shares_row;         /* all points lie in one row, within a vector's length of `window` */
    ptrdiff_t window;        /* the index of the cell before the first point's */
} Located;

/* The points are in cells. One outside the grid, or not a number, counts as on its side. */
INLINE Located locate(const int cells[3], const Span *s, const vfloat point[DIM]) {
    Located at = {.window = -1};
    vmask strays = less(splat(0), splat(0));
    FOR_AXES (axis) {
        const vfloat position = vclamp(point[axis], 0, (float)cells[axis]);
        const vfloat cell = vmin(vfloor(position), splat((float)cells[axis] - 1));
        const vfloat in_cell = position - cell;
        at.cell[axis] = to_int(cell);
        at.is_low[axis] = less(in_cell, splat(0.5f));
        at.fraction[axis][0] = in_cell + choose(at.is_low[axis], splat(0.5f), splat(-0.5f));
        at.fraction[axis][1] = in_cell;
        at.window += at.cell[axis][0] * s->stride[axis];
        const vfloat ahead = cell - cell[0];
        strays |= less(ahead, splat(0)) | less(splat(axis == 0 ? LANES - 3 : 0), ahead);
    }
    at.shares_row = LANES > 4 && lane_bits(strays) == 0; /* four lanes have no permutation */
    return at;
}

INLINE Located locate_particles(const Sampling *from, const Span *s, ptrdiff_t i) {
    vfloat point[DIM];
    FOR_AXES (axis) {
        fetch_ahead(from->position[axis] + i);
        point[axis] = load(from->position[axis] + i) * from->cells_per_metre;
    }
    return locate(from->cells, s, point);
}

/* For fetch_pairs: where each point's lowest corner is, less the number of its lane. */
INLINE void find_offsets(const Span *s, const Located *at, int stagger, int32_t offsets[LANES]) {
    vint offset = -LANE_INDEX;
    FOR_AXES (axis) {
        const vint back =
            axis == stagger ? (vint){0} : to_int(choose(at->is_low[axis], splat(1), splat(0)));
        offset += (at->cell[axis] - back) * (int32_t)s->stride[axis];
    }
    store_all(offsets, (vfloat)offset);
}

INLINE void gather_corners(const float *field, const Span *s, const Located *at, int stagger,
                           vfloat corner[CORNERS]) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    int32_t offsets[LANES];
    find_offsets(s, at, stagger, offsets);
    fetch_pairs(field, offsets, rows, CORNERS / 2, corner);
}

/* The four corners in one plane. `row` is the window in the points' own row of it. */
INLINE void pick_square(const float *row, const Span *s, const Located *at, int stagger, vint index,
                        vfloat corner[4]) {
    FOR_SIDES(x) {
        const vfloat own = pick_lanes(row, index + x);
        const vfloat above = pick_lanes(row + s->stride[1], index + x);
        const vfloat below = stagger == 1 ? own : pick_lanes(row - s->stride[1], index + x);
        corner[x] = stagger == 1 ? own : choose(at->is_low[1], below, own);
        corner[x + 2] = stagger == 1 ? above : choose(at->is_low[1], own, above);
    }
}

INLINE vfloat merge_square(const Located *at, int stagger, const vfloat corner[4]) {
    const vfloat along_x = at->fraction[0][stagger == 0];
    return lerp(lerp(corner[0], corner[1], along_x), lerp(corner[2], corner[3], along_x),
                at->fraction[1][stagger == 1]);
}

INLINE vfloat merge_corners(const Located *at, int stagger, const vfloat corner[CORNERS]) {
    const vfloat near = merge_square(at, stagger, corner);
    return DIM == 2 ? near
                    : lerp(near, merge_square(at, stagger, corner + CORNERS - 4),
                           at->fraction[DIM - 1][stagger == 2]);
}

INLINE void pick_corners(const float *field, const Span *s, const Located *at, int stagger,
                         vfloat corner[CORNERS]) {
    const vint own = at->cell[0] - (at->cell[0][0] - 1);
    const vint index =
        stagger == 0 ? own : (vint)choose(at->is_low[0], (vfloat)(own - 1), (vfloat)own);
    pick_square(field + at->window, s, at, stagger, index, corner);
#if DIM == 3
    pick_square(field + at->window + s->stride[2], s, at, stagger, index, corner + 4);
    if (stagger != 2) {
        vfloat behind[4];
        pick_square(field + at->window - s->stride[2], s, at, stagger, index, behind);
#pragma GCC unroll 4
        for (int c = 0; c < 4; c++) {
            corner[c + 4] = choose(at->is_low[2], corner[c], corner[c + 4]);
            corner[c] = choose(at->is_low[2], behind[c], corner[c]);
        }
    }
#endif
}

INLINE void load_corners(const float *field, const Span *s, const Located *at, int stagger,
                         vfloat corner[CORNERS]) {
    if (LIKELY(at->shares_row)) {
        pick_corners(field, s, at, stagger, corner);
    } else {
        gather_corners(field, s, at, stagger, corner);
    }
}

INLINE vfloat sample_centers(const float *field, const Span *s, const Located *at) {
    vfloat corner[CORNERS];
    load_corners(field, s, at, CENTERS, corner);
    return merge_corners(at, CENTERS, corner);
}

INLINE void sample_faces(const float *const on_faces[3], const Span *s, const Located *at,
                         vfloat value[DIM]) {
    FOR_AXES (axis) {
        vfloat corner[CORNERS];
        load_corners(on_faces[axis], s, at, axis, corner);
        value[axis] = merge_corners(at, axis, corner);
    }
}

INLINE vfloat of_own_liquid(const LiquidProperty *property, ptrdiff_t particle) {
    vfloat value = splat(property->value[0]);
    for (int k = 1; property->liquid && k < property->count; k++) {
        value = choose(less(load(property->liquid + particle), splat((float)k)), value,
                       splat(property->value[k]));
    }
    return value;
}

/* The value in each point's own cell. */
INLINE vfloat sample_cell(const float *field, const Span *s, const Located *at) {
    if (LIKELY(at->shares_row)) {
        return pick_lanes(field + at->window, at->cell[0] - (at->cell[0][0] - 1));
    }
    vint index = {0};
    FOR_AXES (axis) {
        index += at->cell[axis] * (int32_t)s->stride[axis];
    }
#define IN_OWN_CELL(lane) field[index[lane]]
    return (vfloat){EACH_LANE(IN_OWN_CELL)};
}

#endif
