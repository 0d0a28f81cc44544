/* The Poisson operator on split rows: (L x)_i = sum over faces of w (x_beyond - x_i), where w is
 * the face's area times its coefficient, over the distance across it.
 *
 * Most rows are plain, with every w equal to 1, and load no weights. Those at the grid's sides and
 * on odd coarse levels take theirs from one line of numbers per axis. Cut rows multiply these by
 * each face's coefficient.
 *
 * A vector holds only odd cells or only even ones. Throughout, `odd` says which, and k counts them,
 * so that the vector's first cell is number 2 k + odd of its row. */
#ifndef KERNELS_LAPLACIAN_H
#define KERNELS_LAPLACIAN_H

#include "kernels/build.h"

typedef enum RowKind { ROW_PLAIN, ROW_WEIGHTED, ROW_CUT } RowKind;

typedef struct Row {
    ptrdiff_t first; /* the array index of the row's start */
    int y, z;
    RowKind kind;
    ptrdiff_t faces[3][2]; /* of a cut row: where its low and high faces' coefficients start */
} Row;

/* The two parts of L x = neighbours - diagonal x. */
typedef struct Stencil {
    vfloat neighbours; /* the sum of w x_beyond */
    vfloat diagonal;   /* the sum of w */
} Stencil;

INLINE bool is_regular(const Laplacian *op, int axis, int at) {
    return at >= op->regular_from[axis] && at < op->regular_to[axis];
}

INLINE Row row_at(const Laplacian *op, const Span *s, int y, int z) {
    const bool plain =
        op->split_inverse_diagonal && is_regular(op, 1, y) && (DIM == 2 || is_regular(op, 2, z));
    Row row = {.first = y * s->stride[1] + z * s->stride[2], .y = y, .z = z};
    if (s->cut) {
        row.kind = ROW_CUT;
        const ptrdiff_t low = face_row(op, s->stride, y, z);
        FOR_AXES (axis) {
            row.faces[axis][0] = low;
            row.faces[axis][1] =
                axis == 0 ? low + 1 : face_row(op, s->stride, y + (axis == 1), z + (axis == 2));
        }
    } else {
        row.kind = plain ? ROW_PLAIN : ROW_WEIGHTED;
    }
    return row;
}

/* How many of a span's rows are plain, from one of them on. */
INLINE int plain_rows_from(const Laplacian *op, const Span *s, int row) {
    const int end = op->regular_to[1] - s->y;
    const bool is_plain = row_at(op, s, s->y + row, s->z).kind == ROW_PLAIN;
    return is_plain ? (end < s->rows ? end : s->rows) - row : 0;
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
INLINE int half_start(const Laplacian *op, bool odd) {
    return odd ? 0 : op->half;
}

INLINE int half_count(const Laplacian *op, bool odd) {
    return (op->cells[0] + !odd) / 2;
}

/* The odd or even cells k and up, from a row that is not split. */
INLINE vfloat load_split(const float *row, bool odd, ptrdiff_t k) {
    const vfloat low = load(row + 2 * k);
    const vfloat high = load(row + 2 * k + LANES);
    return odd ? odd_lanes(low, high) : even_lanes(low, high);
}

/* w of the cells' low or high faces across an axis. It is the product of a factor for each axis:
 * the inverse spacing across the face, and the cell's width along the other two. */
INLINE vfloat face_weight(const Laplacian *op, const Row *row, RowKind kind, bool odd, ptrdiff_t k,
                          int axis, int up) {
    const ptrdiff_t at = half_start(op, odd) + k;
    const float y_factor = axis == 1 ? op->inverse_spacing[1][row->y + up] : op->width[1][row->y];
    const float z_factor = axis == 2 ? op->inverse_spacing[2][row->z + up] : op->width[2][row->z];
    const float *x_factor = op->split_width;
    if (axis == 0) {
        x_factor = up ? op->split_east : op->split_west;
    }
    const vfloat weight = load(x_factor + at) * (y_factor * z_factor);
    if (kind != ROW_CUT) {
        return weight;
    }
    return weight * load_split(op->coefficient[axis] + row->faces[axis][up], odd, k);
}

/* The stencil of cells k and up, among a row's odd or even cells. */
INLINE Stencil stencil_at(const Laplacian *op, const Span *s, const Row *row, RowKind kind,
                          bool odd, ptrdiff_t k, const float *x) {
    const ptrdiff_t at = half_start(op, odd) + k;
    const float *here = x + row->first + at;
    /* The neighbours along x are in the row's other half. */
    const float *west = x + row->first + half_start(op, !odd) + k - !odd;
    Stencil stencil = {0};
    FOR_AXES (axis) {
        vfloat side[2] = {load(axis == 0 ? west : here - s->stride[axis]),
                          load(axis == 0 ? west + 1 : here + s->stride[axis])};
        if (kind != ROW_PLAIN) {
            const vfloat low = face_weight(op, row, kind, odd, k, axis, 0);
            const vfloat high = face_weight(op, row, kind, odd, k, axis, 1);
            side[0] *= low;
            side[1] *= high;
            stencil.diagonal += low + high;
        }
        stencil.neighbours =
            axis == 0 ? side[0] + side[1] : stencil.neighbours + (side[0] + side[1]);
    }
    if (kind == ROW_PLAIN) { /* only the faces at the ends of the row can differ from 1 */
        stencil.diagonal = load(op->split_west + at) + load(op->split_east + at) + 2.0f * (DIM - 1);
    }
    return stencil;
}

/* b - L x, and zero past the last cell. `is_whole` promises that the vector ends before that. */
INLINE vfloat residual_at(const Laplacian *op, const Span *s, const Row *row, RowKind kind,
                          bool odd, ptrdiff_t k, const float *x, const float *b, bool is_whole) {
    const Stencil stencil = stencil_at(op, s, row, kind, odd, k, x);
    const ptrdiff_t i = row->first + half_start(op, odd) + k;
    const vfloat minus_lx = stencil.diagonal * load(x + i) - stencil.neighbours;
    const vfloat residual = b ? load(b + i) + minus_lx : minus_lx;
    return keep_first(residual, is_whole ? LANES : half_count(op, odd) - k);
}

#endif
