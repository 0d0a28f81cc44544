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

/* Relaxes a row's odd or even cells. A cell with no open face is relaxed towards 0. */
INLINE void relax_row(const RelaxArgs *a, const Laplacian *op, const Span *s, const Row *row,
                      RowKind kind, bool odd) {
    const int count = half_count(op, odd);
    for (int k = 0; k < count; k += LANES) {
        const int at = half_start(op, odd) + k;
        const ptrdiff_t i = row->first + at;
        __builtin_prefetch(a->b + i + PREFETCH_ROWS * s->stride[1]);
        const Stencil stencil = stencil_at(op, s, row, kind, odd, k, a->x);
        const vfloat numerator = stencil.neighbours - load(a->b + i);
        const vfloat solved = kind == ROW_PLAIN ? numerator * load(op->split_inverse_diagonal + at)
                                                : choose(positive(stencil.diagonal),
                                                         numerator / stencil.diagonal, splat(0));
        const vfloat target = unless_held(op, kind == ROW_CUT, row->first, odd, k, solved);
        store_all(a->out + i, keep_first(lerp(load(a->x + i), target, splat(a->omega)), count - k));
    }
}

KERNEL(relax, RelaxArgs) {
    /* A cell's colour is the parity of the sum of its indices in the lattice. */
    const int color = a->color + s->offset[0] + s->offset[1] + s->offset[2];
    const Laplacian op = *a->laplacian;
    FOR_ROWS (r) {
        const Row row = row_at(&op, s, s->y + r, s->z);
        if ((row.y + row.z + color) & 1) {
            WITH_KIND(row, relax_row(a, &op, s, &row, kind, true));
        } else {
            WITH_KIND(row, relax_row(a, &op, s, &row, kind, false));
        }
    }
}

INLINE void residual_row(const ResidualArgs *a, const Laplacian *op, const Span *s, const Row *row,
                         RowKind kind, Sum *squares) {
    for (int k = 0; k < op->half; k += LANES) {
        const vfloat odd = residual_at(op, s, row, kind, true, k, a->x, a->b);
        const vfloat even = residual_at(op, s, row, kind, false, k, a->x, a->b);
        if (a->out) {
            store_all(a->out + row->first + k, odd);
            store_all(a->out + row->first + op->half + k, even);
        }
        sum_add(squares, odd * odd + even * even);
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
