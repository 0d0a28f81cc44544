/* Solving L x = b on split rows (see laplacian.h). Spans cover whole rows, and ghosts are read.
 *
 *   relax     moves one colour's cells `omega` of the way to the value that satisfies their
 *             equation. In place that is red-black Gauss-Seidel; into another array, Jacobi.
 *   residual  b - L x
 *
 * Both write whole vectors, with zeros past the last cell. */
#include "kernels/laplacian.h"

/* Half rows are too short for the processor's own prefetcher to pick up, so relax asks for b this
 * many rows ahead. Rows are shorter in 3D, so there it takes more of them to cover the memory's
 * latency. These numbers affect only the speed. */
enum { PREFETCH_ROWS = DIM == 2 ? 2 : 8 };

/* Relaxes cells k and up among a row's odd or even cells. A cell with no open face is relaxed
 * towards 0. */
INLINE void relax_vector(const RelaxArgs *a, const Laplacian *op, const Span *s, const Row *row,
                         RowKind kind, bool odd, ptrdiff_t k, ptrdiff_t n) {
    const ptrdiff_t at = half_start(op, odd) + k;
    const ptrdiff_t i = row->first + at;
    __builtin_prefetch(a->b + i + PREFETCH_ROWS * s->stride[1]);
    const Stencil stencil = stencil_at(op, s, row, kind, odd, k, a->x);
    const vfloat numerator = stencil.neighbours - load(a->b + i);
    const vfloat solved = kind == ROW_PLAIN ? numerator * load(op->split_inverse_diagonal + at)
                                            : choose(positive(stencil.diagonal),
                                                     numerator / stencil.diagonal, splat(0));
    store_all(a->out + i, keep_first(lerp(load(a->x + i), solved, splat(a->omega)), n));
}

INLINE void relax_row(const RelaxArgs *a, const Laplacian *op, const Span *s, const Row *row,
                      RowKind kind, bool odd) {
    EACH_VECTOR(0, half_count(op, odd), k, n, relax_vector(a, op, s, row, kind, odd, k, n));
}

/* Most of a solve is spent on plain rows, and on a small grid their set-up takes as long as their
 * cells. So they have a function of their own, in which every load is a base and one index. */
typedef struct PlainHalf {
    float *out;
    const float *x, *west, *b, *inverse_diagonal;
} PlainHalf;

INLINE void relax_plain_vector(const PlainHalf *half, const ptrdiff_t stride[3], float omega,
                               ptrdiff_t k, ptrdiff_t n) {
    const float *x = half->x + k;
    __builtin_prefetch(half->b + k + PREFETCH_ROWS * stride[1]);
    vfloat neighbours = load(half->west + k) + load(half->west + k + 1);
#pragma GCC unroll 2
    for (int axis = 1; axis < DIM; axis++) {
        neighbours += load(x - stride[axis]) + load(x + stride[axis]);
    }
    const vfloat solved = (neighbours - load(half->b + k)) * load(half->inverse_diagonal + k);
    store_all(half->out + k, keep_first(lerp(load(x), solved, splat(omega)), n));
}

/* Every other row from `first` on, which all relax the same half. */
INLINE void relax_plain_halves(const RelaxArgs *a, const Laplacian *op, const ptrdiff_t stride[3],
                               ptrdiff_t first, bool odd) {
    const ptrdiff_t i = first + half_start(op, odd);
    const PlainHalf half = {.out = a->out + i,
                            .x = a->x + i,
                            .west = a->x + first + half_start(op, !odd) - !odd,
                            .b = a->b + i,
                            .inverse_diagonal = op->split_inverse_diagonal + half_start(op, odd)};
    EACH_VECTOR(0, half_count(op, odd), k, n, relax_plain_vector(&half, stride, a->omega, k, n));
}

static __attribute__((noinline)) void relax_plain_rows(const RelaxArgs *args, const Span *s,
                                                       ptrdiff_t first, int count, bool odd) {
    const RelaxArgs a = *args;
    const Laplacian op = *a.laplacian;
    const ptrdiff_t stride[3] = {1, s->stride[1], s->stride[2]};
    const ptrdiff_t end = first + count * stride[1];
    if (!odd) {
        relax_plain_halves(&a, &op, stride, first, false);
        first += stride[1];
    }
    for (; first < end; first += 2 * stride[1]) {
        relax_plain_halves(&a, &op, stride, first, true);
        if (first + stride[1] < end) {
            relax_plain_halves(&a, &op, stride, first + stride[1], false);
        }
    }
}

KERNEL(relax, RelaxArgs) {
    /* A cell's colour is the parity of the sum of its indices in the lattice. */
    const int color = a->color + s->offset[0] + s->offset[1] + s->offset[2];
    const Laplacian op = *a->laplacian;
    for (int r = 0; r < s->rows;) {
        const Row row = row_at(&op, s, s->y + r, s->z);
        const bool odd = (row.y + row.z + color) & 1;
        const int plain_rows = plain_rows_from(&op, s, r);
        if (plain_rows > 0) {
            relax_plain_rows(a, s, row.first, plain_rows, odd);
        } else if (!s->cut) {
            relax_row(a, &op, s, &row, ROW_WEIGHTED, odd);
        } else if (odd) {
            relax_row(a, &op, s, &row, ROW_CUT, true);
        } else {
            relax_row(a, &op, s, &row, ROW_CUT, false);
        }
        r += plain_rows > 0 ? plain_rows : 1;
    }
}

INLINE void residual_vectors(const ResidualArgs *a, const Laplacian *op, const Span *s,
                             const Row *row, RowKind kind, ptrdiff_t k, bool is_whole,
                             Sum *squares) {
    const vfloat odd = residual_at(op, s, row, kind, true, k, a->x, a->b, is_whole);
    const vfloat even = residual_at(op, s, row, kind, false, k, a->x, a->b, is_whole);
    if (a->out) {
        store_all(a->out + row->first + k, odd);
        store_all(a->out + row->first + op->half + k, even);
    }
    sum_add(squares, odd * odd + even * even);
}

/* The check that ends each cycle stores nothing, and gets a loop with no tests in it. */
INLINE void residual_row(const ResidualArgs *a, const Laplacian *op, const Span *s, const Row *row,
                         RowKind kind, Sum *squares) {
    ptrdiff_t k = 0;
    if (kind == ROW_PLAIN && a->b && !a->out) {
        for (; k + LANES <= half_count(op, true); k += LANES) {
            residual_vectors(a, op, s, row, kind, k, true, squares);
        }
    }
    for (const int end = a->out ? op->half : half_count(op, false); k < end; k += LANES) {
        residual_vectors(a, op, s, row, kind, k, false, squares);
    }
}

KERNEL(residual, ResidualArgs) {
    const Laplacian op = *a->laplacian;
    FOR_ROWS (r) {
        const Row row = row_at(&op, s, s->y + r, s->z);
        Sum squares = {0};
        WITH_KIND(row, residual_row(a, &op, s, &row, kind, &squares));
        if (a->row_squares) {
            a->row_squares[s->row + r] = sum_total(&squares);
        }
    }
}
