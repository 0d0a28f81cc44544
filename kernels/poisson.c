/* Solving L x = b on split rows (see laplacian.h). Spans cover whole rows, and ghosts are read.
 *
 *   relax     moves one colour's cells `omega` of the way to the value that satisfies their
 *             equation. In place that is red-black Gauss-Seidel; into another array, Jacobi.
 *   residual  b - L x
 *
 * Both write whole vectors, with zeros past the last cell. */
#include "kernels/laplacian.h"

INLINE void relax_row(const RelaxArgs *a, const Laplacian *l, const Span *s, const Row *row,
                      RowKind kind, bool odd) {
    const int count = half_count(l, odd);
    for (int k = 0; k < count; k += LANES) {
        const int at = half_start(l, odd) + k;
        const ptrdiff_t i = row->first + at;
        /* Half rows are too short for the processor to see them coming. */
        __builtin_prefetch(a->b + i + (DIM == 2 ? 2 : 8) * s->stride[1]);
        const Stencil stencil = stencil_at(l, s, row, kind, odd, k, a->x);
        const vfloat pull = stencil.around - load(a->b + i);
        const vfloat solved = kind == ROW_PLAIN ? pull * load(l->split_inverse_diagonal + at)
                                                : choose(positive(stencil.diagonal),
                                                         pull / stencil.diagonal, splat(0));
        const vfloat target = unless_held(l, kind == ROW_CUT, row->first, odd, k, solved);
        store_all(a->out + i, keep_first(lerp(load(a->x + i), target, splat(a->omega)), count - k));
    }
}

KERNEL(relax, RelaxArgs) {
    const int color = a->color + s->offset[0] + s->offset[1] + s->offset[2]; /* by lattice index */
    const Laplacian l = *a->laplacian;
    FOR_ROWS (r) {
        const Row row = row_at(&l, s, s->y + r, s->z);
        if ((row.y + row.z + color) & 1) {
            WITH_KIND(row, relax_row(a, &l, s, &row, kind, true));
        } else {
            WITH_KIND(row, relax_row(a, &l, s, &row, kind, false));
        }
    }
}

INLINE void residual_row(const ResidualArgs *a, const Laplacian *l, const Span *s, const Row *row,
                         RowKind kind, Sum *squares) {
    for (int k = 0; k < l->half; k += LANES) {
        const vfloat odd = residual_at(l, s, row, kind, true, k, a->x, a->b);
        const vfloat even = residual_at(l, s, row, kind, false, k, a->x, a->b);
        if (a->out) {
            store_all(a->out + row->first + k, odd);
            store_all(a->out + row->first + l->half + k, even);
        }
        sum_add(squares, k, odd * odd + even * even);
    }
}

KERNEL(residual, ResidualArgs) {
    const Laplacian l = *a->laplacian;
    FOR_ROWS (r) {
        const Row row = row_at(&l, s, s->y + r, s->z);
        Sum squares = {0};
        WITH_KIND(row, residual_row(a, &l, s, &row, kind, &squares));
        if (a->row_squares) {
            a->row_squares[s->row + r] = sum_total(&squares);
        }
    }
}
