/* The Poisson operator on split rows: (L x)_i = sum over faces of w (x_beyond - x_i), where w is
 * the face's area times its coefficient, over the distance across it.
 *
 * Most rows are plain, with every w equal to 1, and load no weights. Those at the grid's sides and
 * on odd coarse levels take theirs from one line of numbers per axis. Cut rows multiply these by
 * each face's coefficient, and may have held cells, where x and the residual are zero. */
#ifndef KERNELS_LAPLACIAN_H
#define KERNELS_LAPLACIAN_H

#include "kernels/build.h"

typedef enum RowKind { ROW_PLAIN, ROW_WEIGHTED, ROW_CUT } RowKind;

typedef struct Row {
    ptrdiff_t first;
    int y, z;
    RowKind kind;
} Row;

/* Sum of w x_beyond, and sum of w. */
typedef struct Stencil {
    vfloat around, diagonal;
} Stencil;

INLINE bool is_regular(const Laplacian *l, int axis, int at) {
    return l->inverse_spacing[axis][at] == 1 && l->inverse_spacing[axis][at + 1] == 1 &&
           l->width[axis][at] == 1;
}

INLINE Row row_at(const Laplacian *l, const Span *s, int y, int z) {
    const bool plain =
        l->split_inverse_diagonal && is_regular(l, 1, y) && (DIM == 2 || is_regular(l, 2, z));
    return (Row){y * s->stride[1] + z * s->stride[2], y, z,
                 s->cut  ? ROW_CUT
                 : plain ? ROW_PLAIN
                         : ROW_WEIGHTED};
}

/* Runs `statement` with `kind` as a constant, so that each kind of row gets its own loop. */
#define WITH_KIND(row, statement) \
    do { \
        if ((row).kind == ROW_PLAIN) { \
            const RowKind kind = ROW_PLAIN; \
            statement; \
        } else if ((row).kind == ROW_WEIGHTED) { \
            const RowKind kind = ROW_WEIGHTED; \
            statement; \
        } else { \
            const RowKind kind = ROW_CUT; \
            statement; \
        } \
    } while (0)

/* Where a row's odd or even cells start, and how many there are. */
INLINE int half_start(const Laplacian *l, bool odd) {
    return odd ? 0 : l->half;
}

INLINE int half_count(const Laplacian *l, bool odd) {
    return (l->cells[0] + !odd) / 2;
}

/* The odd or even cells k and up, from a row that is not split. */
INLINE vfloat load_split(const float *row, bool odd, ptrdiff_t k) {
    const vfloat low = load(row + 2 * k);
    const vfloat high = load(row + 2 * k + LANES);
    return odd ? odd_lanes(low, high) : even_lanes(low, high);
}

/* Zeroes the lanes of held cells. `first` is the index of their row's first cell. */
INLINE vfloat unless_held(const Laplacian *l, bool cut, ptrdiff_t first, bool odd, int k,
                          vfloat value) {
    if (!cut || !l->held) {
        return value;
    }
    return choose(positive(load_split(l->held + first, odd, k)), splat(0), value);
}

INLINE vfloat face_weight(const Laplacian *l, const Span *s, const Row *row, RowKind kind, bool odd,
                          int k, int axis, int up) {
    const int at = half_start(l, odd) + k;
    const float tall = axis == 1 ? l->inverse_spacing[1][row->y + up] : l->width[1][row->y];
    const float deep = axis == 2 ? l->inverse_spacing[2][row->z + up] : l->width[2][row->z];
    const float *along = axis != 0 ? l->split_width : up ? l->split_east : l->split_west;
    const vfloat weight = load(along + at) * (tall * deep);
    if (kind != ROW_CUT) {
        return weight;
    }
    const float *coefficient = l->coefficient[axis] + row->first + up * s->stride[axis];
    return weight * load_split(coefficient, odd, k);
}

/* The stencil of cells k and up, among a row's odd or even cells. */
INLINE Stencil stencil_at(const Laplacian *l, const Span *s, const Row *row, RowKind kind, bool odd,
                          int k, const float *x) {
    const int at = half_start(l, odd) + k;
    const float *here = x + row->first + at;
    const float *west = x + row->first + half_start(l, !odd) + k - !odd;
    Stencil stencil = {0};
    FOR_AXES (axis) {
        vfloat side[2] = {load(axis == 0 ? west : here - s->stride[axis]),
                          load(axis == 0 ? west + 1 : here + s->stride[axis])};
        if (kind != ROW_PLAIN) {
            const vfloat low = face_weight(l, s, row, kind, odd, k, axis, 0);
            const vfloat high = face_weight(l, s, row, kind, odd, k, axis, 1);
            side[0] *= low;
            side[1] *= high;
            stencil.diagonal += low + high;
        }
        stencil.around = axis == 0 ? side[0] + side[1] : stencil.around + (side[0] + side[1]);
    }
    if (kind == ROW_PLAIN) {
        stencil.diagonal = load(l->split_west + at) + load(l->split_east + at) + 2.0f * (DIM - 1);
    }
    return stencil;
}

/* b - L x, and zero past the last cell. */
INLINE vfloat residual_at(const Laplacian *l, const Span *s, const Row *row, RowKind kind, bool odd,
                          int k, const float *x, const float *b) {
    const Stencil stencil = stencil_at(l, s, row, kind, odd, k, x);
    const ptrdiff_t i = row->first + half_start(l, odd) + k;
    const vfloat minus_lx = stencil.diagonal * load(x + i) - stencil.around;
    const vfloat residual = b ? load(b + i) + minus_lx : minus_lx;
    return keep_first(unless_held(l, kind == ROW_CUT, row->first, odd, k, residual),
                      half_count(l, odd) - k);
}

#endif
