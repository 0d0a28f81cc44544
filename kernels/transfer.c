/* Between two multigrid levels. Spans are whole rows of the fine level.
 *
 *   restrict_residual  a coarse cell's b is the sum of its children's residuals, in its own units.
 *                      The last row among the children does the work for all of them.
 *   prolong            adds the parent's value to each child, continued linearly towards the
 *                      neighbours on the child's side as far as the faces between are open. */
#include "kernels/laplacian.h"

enum { BATCH = 256 }; /* coarse cells gathered at a time */

INLINE void gather_row(const TransferArgs *a, const Laplacian *l, const Span *s, const Row *row,
                       RowKind kind, int from, int to, float *sums) {
    for (int k = from; k < to; k += LANES) {
        const vfloat both = residual_at(l, s, row, kind, true, k, a->x, a->b) +
                            residual_at(l, s, row, kind, false, k, a->x, a->b);
        store_all(sums + k - from, load(sums + k - from) + both);
    }
}

INLINE void restrict_rows(const TransferArgs *a, const Laplacian *l, const Span *s, int y, int z) {
    float *out = a->coarse_b + y / 2 * a->coarse_stride[1] + z / 2 * a->coarse_stride[2];
    const int half = a->coarse->half;
    const float units = DIM == 2 ? 1.0f : 0.5f;
    for (int from = 0; from < 2 * half; from += BATCH) {
        _Alignas(64) float sums[BATCH];
        const int count = 2 * half - from < BATCH ? 2 * half - from : BATCH;
        const int to = from + count < l->half ? from + count : l->half;
        for (int k = 0; k < count; k += 2 * LANES) {
            store_all(sums + k, splat(0));
            store_all(sums + k + LANES, splat(0));
        }
        for (int child_z = z & ~1; child_z <= z; child_z++) {
            for (int child_y = y & ~1; child_y <= y; child_y++) {
                const Row row = row_at(l, s, child_y, child_z);
                WITH_KIND(row, gather_row(a, l, s, &row, kind, from, to, sums));
            }
        }
        for (int k = 0; k < count; k += 2 * LANES) {
            const vfloat low = load(sums + k) * units, high = load(sums + k + LANES) * units;
            store_all(out + (from + k) / 2, odd_lanes(low, high));
            store_all(out + half + (from + k) / 2, even_lanes(low, high));
        }
    }
}

INLINE bool is_last_child(const Laplacian *l, int axis, int at) {
    return at % 2 == 1 || at == l->cells[axis] - 1;
}

KERNEL(restrict_residual, TransferArgs) {
    const Laplacian l = *a->fine;
    FOR_ROWS (row) {
        if (is_last_child(&l, 1, s->y + row) && is_last_child(&l, 2, s->z)) {
            restrict_rows(a, &l, s, s->y + row, s->z);
        }
    }
}

/* What the neighbour on one side adds to the parent at i. */
INLINE vfloat towards(const TransferArgs *a, const Laplacian *coarse, bool cut, ptrdiff_t i,
                      int axis, bool up, vfloat weight) {
    const ptrdiff_t step = axis == 0 ? 1 : a->coarse_stride[axis];
    if (cut && coarse->open[0]) {
        weight *= load(coarse->open[axis] + (up ? i + step : i));
    }
    return weight * (load(a->coarse_x + (up ? i + step : i - step)) - load(a->coarse_x + i));
}

INLINE void prolong_row(const TransferArgs *a, const Laplacian *fine, const Laplacian *coarse,
                        const Span *s, bool cut, int row) {
    const int at[3] = {0, s->y + row, s->z};
    const ptrdiff_t parents = at[1] / 2 * a->coarse_stride[1] + at[2] / 2 * a->coarse_stride[2];
    float *x = a->x + row_start(s, row), weight[3] = {0};
    for (int axis = 1; axis < DIM; axis++) {
        weight[axis] =
            a->parent_offset[axis][at[axis]] * coarse->inverse_spacing[axis][(at[axis] + 1) / 2];
    }
    for (int k = 0; k < coarse->cells[0]; k += LANES) {
        vfloat shared = load(a->coarse_x + parents + k);
        for (int axis = 1; axis < DIM; axis++) {
            shared += towards(a, coarse, cut, parents + k, axis, at[axis] & 1, splat(weight[axis]));
        }
#pragma GCC unroll 2
        for (int odd = 0; odd < 2; odd++) {
            const int i = half_start(fine, odd) + k;
            const vfloat parent_offset =
                load(a->parent_offset[0] + i) * load(coarse->inverse_spacing[0] + k + odd);
            vfloat gain = shared + towards(a, coarse, cut, parents + k, 0, odd, parent_offset);
            gain = unless_held(fine, cut, row_start(s, row), odd, k, gain);
            store_all(x + i, keep_first(load(x + i) + gain, half_count(fine, odd) - k));
        }
    }
}

KERNEL(prolong, TransferArgs) {
    const Laplacian fine = *a->fine, coarse = *a->coarse;
    FOR_ROWS (row) {
        if (s->cut) {
            prolong_row(a, &fine, &coarse, s, true, row);
        } else {
            prolong_row(a, &fine, &coarse, s, false, row);
        }
    }
}
