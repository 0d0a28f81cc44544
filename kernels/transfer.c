/* Between two multigrid levels. Spans are whole rows of the fine level.
 *
 *   restrict_residual  a coarse cell's b is the sum of its children's residuals, in its own units.
 *                      The last row among the children does the work for all of them.
 *   prolong            adds the parent's value to each child, interpolated linearly towards the
 *                      neighbours on the child's side as far as the faces between are open. */
#include "kernels/laplacian.h"

/* Coarse cells summed at a time. It only bounds a buffer, and must be a multiple of 2 LANES. */
enum { RESTRICTION_CHUNK = 256 };

INLINE void add_residuals(const TransferArgs *a, const Laplacian *fine, const Span *s,
                          const Row *row, RowKind kind, ptrdiff_t k, bool is_whole, float *sum) {
    const vfloat both = residual_at(fine, s, row, kind, true, k, a->x, a->b, is_whole) +
                        residual_at(fine, s, row, kind, false, k, a->x, a->b, is_whole);
    store_all(sum, load(sum) + both);
}

/* Adds a fine row's residuals to their parents' sums, for the parents from `from` up to `to`. */
INLINE void add_row_residuals(const TransferArgs *a, const Laplacian *fine, const Span *s,
                              const Row *row, RowKind kind, int from, int to, float *sums) {
    ptrdiff_t k = from;
    if (kind == ROW_PLAIN && a->b) {
        const ptrdiff_t whole_to = to < half_count(fine, true) ? to : half_count(fine, true);
        for (; k + LANES <= whole_to; k += LANES) {
            add_residuals(a, fine, s, row, kind, k, true, sums + k - from);
        }
    }
    for (; k < to; k += LANES) {
        add_residuals(a, fine, s, row, kind, k, false, sums + k - from);
    }
}

/* Writes one coarse row, whose last row of children is (y, z). */
INLINE void restrict_rows(const TransferArgs *a, const Laplacian *fine, const Span *s, int y,
                          int z) {
    float *out = a->coarse_b + y / 2 * a->coarse_stride[1] + z / 2 * a->coarse_stride[2];
    const int half = a->coarse->half;
    const int parents = half_count(fine, false);
    /* The mean of the 2^DIM children, times 4 because b includes the cell size squared. */
    const float scale = DIM == 2 ? 1.0f : 0.5f;
    for (int from = 0; from < 2 * half; from += RESTRICTION_CHUNK) {
        _Alignas(64) float sums[RESTRICTION_CHUNK];
        const int count = 2 * half - from < RESTRICTION_CHUNK ? 2 * half - from : RESTRICTION_CHUNK;
        const int to = from + count < parents ? from + count : parents;
        for (int k = 0; k < count; k += 2 * LANES) {
            store_all(sums + k, splat(0));
            store_all(sums + k + LANES, splat(0));
        }
        for (int child_z = z & ~1; child_z <= z; child_z++) {
            for (int child_y = y & ~1; child_y <= y; child_y++) {
                const Row row = row_at(fine, s, child_y, child_z);
                WITH_KIND(row, add_row_residuals(a, fine, s, &row, kind, from, to, sums));
            }
        }
        for (int k = 0; k < count; k += 2 * LANES) {
            const vfloat low = load(sums + k) * scale;
            const vfloat high = load(sums + k + LANES) * scale;
            store_all(out + (from + k) / 2, odd_lanes(low, high));
            store_all(out + half + (from + k) / 2, even_lanes(low, high));
        }
    }
}

INLINE bool is_last_child(const Laplacian *fine, int axis, int at) {
    return at % 2 == 1 || at == fine->cells[axis] - 1;
}

KERNEL(restrict_residual, TransferArgs) {
    const Laplacian fine = *a->fine;
    FOR_ROWS (row) {
        if (is_last_child(&fine, 1, s->y + row) && is_last_child(&fine, 2, s->z)) {
            restrict_rows(a, &fine, s, s->y + row, s->z);
        }
    }
}

/* The linear term along one axis: `weight` times the difference from the parent at i to its
 * neighbour on one side, scaled by the open fraction of the face between them. */
INLINE vfloat linear_term(const TransferArgs *a, const Laplacian *coarse, bool cut, ptrdiff_t i,
                          int axis, bool up, vfloat weight) {
    const ptrdiff_t stride = axis == 0 ? 1 : a->coarse_stride[axis];
    if (cut && coarse->open[0]) {
        weight *= load(coarse->open[axis] + (up ? i + stride : i));
    }
    return weight * (load(a->coarse_x + (up ? i + stride : i - stride)) - load(a->coarse_x + i));
}

/* Corrects the children of parents k and up. The odd and the even child have the same parent, and
 * the same terms along y and z, whose weights and sides are given. */
INLINE void prolong_vectors(const TransferArgs *a, const Laplacian *fine, const Laplacian *coarse,
                            bool cut, ptrdiff_t first, ptrdiff_t parents, const int at[3],
                            const float weight[3], ptrdiff_t k, bool is_whole) {
    vfloat shared = load(a->coarse_x + parents + k);
#pragma GCC unroll 2
    for (int axis = 1; axis < DIM; axis++) {
        shared += linear_term(a, coarse, cut, parents + k, axis, at[axis] & 1, splat(weight[axis]));
    }
#pragma GCC unroll 2
    for (int odd = 0; odd < 2; odd++) {
        const ptrdiff_t i = half_start(fine, odd) + k;
        const vfloat x_weight =
            load(a->parent_offset[0] + i) * load(coarse->inverse_spacing[0] + k + odd);
        const vfloat correction =
            shared + linear_term(a, coarse, cut, parents + k, 0, odd, x_weight);
        store_all(a->x + first + i, keep_first(load(a->x + first + i) + correction,
                                               is_whole ? LANES : half_count(fine, odd) - k));
    }
}

INLINE void prolong_row(const TransferArgs *a, const Laplacian *fine, const Laplacian *coarse,
                        const Span *s, bool cut, int row) {
    const int at[3] = {0, s->y + row, s->z};
    const ptrdiff_t parents = at[1] / 2 * a->coarse_stride[1] + at[2] / 2 * a->coarse_stride[2];
    float weight[3] = {0}; /* of the parent's neighbour along y and z */
    for (int axis = 1; axis < DIM; axis++) {
        weight[axis] =
            a->parent_offset[axis][at[axis]] * coarse->inverse_spacing[axis][(at[axis] + 1) / 2];
    }
    ptrdiff_t k = 0;
    for (; !cut && k + LANES <= half_count(fine, true); k += LANES) {
        prolong_vectors(a, fine, coarse, cut, row_start(s, row), parents, at, weight, k, true);
    }
    for (; k < coarse->cells[0]; k += LANES) {
        prolong_vectors(a, fine, coarse, cut, row_start(s, row), parents, at, weight, k, false);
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
