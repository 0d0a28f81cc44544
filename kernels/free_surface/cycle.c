/* The parts of a V-cycle.
 *
 *   smooth_rows       Gauss-Seidel on every other row: its even cells and then its odd ones, or the
 *                     reverse. One load of the stencil serves both, since the second cells need
 *                     only correct their residuals for what the first ones have changed.
 *   gather_residuals  A coarse cell's b is the sum of its children's residuals. The last row among
 *                     the children does the work for all of them.
 *   add_parents       Adds the parent's value to each child, which is the transpose of that. */
#include "kernels/free_surface/operator.h"

#define PICK_PREVIOUS(lane) ((lane) + LANES - 1)
#define PICK_NEXT(lane) ((lane) + 1)

/* A vector whose first cells have been relaxed. */
typedef struct HalfRelaxed {
    vfloat excess; /* L x - b, from before that */
    vfloat change; /* zero in the other cells */
} HalfRelaxed;

/* How much of x is known to be zero, in the first sweep. */
typedef enum Known { NOTHING_IS_ZERO, OWN_ROW_IS_ZERO, ALL_IS_ZERO } Known;

INLINE vfloat excess_at(const SmoothArgs *a, const Span *s, Known known, ptrdiff_t i) {
    vfloat excess = -load(a->b + i);
    if (known == NOTHING_IS_ZERO) {
        return excess + apply_operator(&a->op, s->stride, a->x, i);
    }
    for (int axis = 1; axis < DIM && known == OWN_ROW_IS_ZERO; axis++) {
        const float *coefficient = a->op.coefficient[axis] + i;
        excess += load(coefficient) * load(a->x + i - s->stride[axis]) +
                  load(coefficient + s->stride[axis]) * load(a->x + i + s->stride[axis]);
    }
    return excess;
}

INLINE vfloat change_for(const SmoothArgs *a, ptrdiff_t i, vfloat excess) {
    return at_unknowns(&a->op, i, excess * (load(a->op.inverse_diagonal + i) * a->omega));
}

INLINE HalfRelaxed relax_first(const SmoothArgs *a, const Span *s, Known known, vmask is_first,
                               ptrdiff_t i) {
    const vfloat excess = excess_at(a, s, known, i);
    return (HalfRelaxed){.excess = excess,
                         .change = choose(is_first, change_for(a, i, excess), splat(0))};
}

/* `before` and `after` are the first cells' changes in the vectors on either side. */
INLINE void relax_second(const SmoothArgs *a, Known known, vmask is_first, ptrdiff_t i,
                         vfloat before, HalfRelaxed here, vfloat after) {
    const float *coefficient = a->op.coefficient[0] + i;
    const vfloat beside = load(coefficient) * SHUFFLE(before, here.change, PICK_PREVIOUS) +
                          load(coefficient + 1) * SHUFFLE(here.change, after, PICK_NEXT);
    const vfloat change = choose(is_first, here.change, change_for(a, i, here.excess + beside));
    store_all(a->x + i, known == NOTHING_IS_ZERO ? load(a->x + i) + change : change);
}

/* Each vector is stored only after the next has read it. */
INLINE void smooth_span(const SmoothArgs *a, const Span *s, Known known) {
    const vmask is_first = has_bits(LANE_INDEX + !a->is_backward, 1);
    for (int row = (s->y + s->z + a->color) & 1; row < s->rows; row += 2) {
        const Extent extent = a->op.extent[s->row + row];
        if (extent.to == 0) {
            continue;
        }
        const ptrdiff_t last = row_start(s, row) + extent.to - LANES;
        ptrdiff_t i = row_start(s, row) + extent.from;
        vfloat before = splat(0);
        HalfRelaxed here = relax_first(a, s, known, is_first, i);
        for (; i < last; i += LANES) {
            const HalfRelaxed next = relax_first(a, s, known, is_first, i + LANES);
            relax_second(a, known, is_first, i, before, here, next.change);
            before = here.change;
            here = next;
        }
        relax_second(a, known, is_first, last, before, here, splat(0));
    }
}

KERNEL(smooth_rows, SmoothArgs) {
    if (!a->is_from_zero) {
        smooth_span(a, s, NOTHING_IS_ZERO);
    } else if (a->color == 0) {
        smooth_span(a, s, ALL_IS_ZERO);
    } else {
        smooth_span(a, s, OWN_ROW_IS_ZERO);
    }
}

INLINE vfloat sum_residuals(const LevelPairArgs *a, const Span *s, int coarse_x, int coarse_y) {
    const LiquidOperator *fine = &a->fine;
    vfloat sums[2] = {0};
    for (int z = s->z & ~1; z <= s->z; z++) {
        for (int y = 2 * coarse_y; y < 2 * coarse_y + 2; y++) {
            const Extent extent = fine->extent[extent_index(fine->cells[1], y, z)];
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++) {
                const int x = 2 * coarse_x + half * LANES;
                const ptrdiff_t i = x + y * s->stride[1] + z * s->stride[2];
                if (is_in_extent(extent, x)) {
                    const vfloat product = apply_operator(fine, s->stride, a->x, i);
                    sums[half] += at_unknowns(fine, i, load(a->b + i) - product);
                }
            }
        }
    }
    return sum_pairs(sums);
}

INLINE bool is_last_of_children(const LiquidOperator *fine, int axis, int at) {
    return at % 2 == 1 || at == fine->cells[axis] - 1;
}

KERNEL(gather_residuals, LevelPairArgs) {
    if (!is_last_of_children(&a->fine, 2, s->z)) {
        return;
    }
    const int coarse_height = (a->fine.cells[1] + 1) / 2;
    for (int y = s->y; y < s->y + s->rows; y++) {
        if (is_last_of_children(&a->fine, 1, y)) {
            const Extent extent = a->coarse_extent[extent_index(coarse_height, y / 2, s->z / 2)];
            float *out = a->coarse_b + y / 2 * a->coarse_stride[1] + s->z / 2 * a->coarse_stride[2];
            for (int x = extent.from; x < extent.to; x += LANES) {
                store_all(out + x, sum_residuals(a, s, x, y / 2));
            }
        }
    }
}

KERNEL(add_parents, LevelPairArgs) {
    FOR_ROWS (row) {
        const float *parents =
            a->coarse_x + (s->y + row) / 2 * a->coarse_stride[1] + s->z / 2 * a->coarse_stride[2];
        FOR_EXTENT (&a->fine, row, i) {
            const vfloat parent = load(parents + ((i - row_start(s, row)) >> 1));
            store_all(a->x + i, load(a->x + i) + at_unknowns(&a->fine, i, zip_low(parent, parent)));
        }
    }
}
