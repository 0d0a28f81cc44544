/* The steps of conjugate gradients, and what each leaves in the row's sum.
 *
 *   confine_to_unknowns  residual = x = 0 but at unknowns                        residual^2
 *   subtract_guess       residual -= L x                                         residual^2
 *   align                                                                        residual work
 *   turn                 direction = work + weight direction
 *   respond              work = L direction                                      direction work
 *   descend              x += weight direction, residual -= weight work          residual^2 */
#include "kernels/free_surface/operator.h"

/* Runs `term` on each vector of each row's extent, and leaves the rows' sums of what it returns. */
#define SUM_OVER_EXTENTS(term) \
    FOR_ROWS (row) { \
        Sum sum = {0}; \
        FOR_EXTENT (&a->op, row, i) { \
            sum_add(&sum, term(a, s, i)); \
        } \
        a->row_sums[s->row + row] = sum_total(&sum); \
    }

/* Stores a vector of the residual, and returns its squares. */
INLINE vfloat set_residual(const IterationArgs *a, ptrdiff_t i, vfloat value) {
    const vfloat residual = zero_if_tiny(value);
    store_all(a->residual + i, residual);
    return residual * residual;
}

INLINE vfloat confined(const IterationArgs *a, const Span *s, ptrdiff_t i) {
    (void)s;
    return set_residual(a, i, at_unknowns(&a->op, i, load(a->residual + i)));
}

KERNEL(confine_to_unknowns, IterationArgs) {
    SUM_OVER_EXTENTS(confined)
    FOR_ROWS (row) {
        const Extent extent = a->op.extent[s->row + row];
        for (int x = 0; x < s->width || x < extent.to; x += LANES) {
            const ptrdiff_t i = row_start(s, row) + x;
            const bool is_kept = a->keeps_x && is_in_extent(extent, x);
            store_all(a->x + i, is_kept ? at_unknowns(&a->op, i, load(a->x + i)) : splat(0));
        }
    }
}

INLINE vfloat less_guess(const IterationArgs *a, const Span *s, ptrdiff_t i) {
    const vfloat product = at_unknowns(&a->op, i, apply_operator(&a->op, s->stride, a->x, i));
    return set_residual(a, i, load(a->residual + i) - product);
}

KERNEL(subtract_guess, IterationArgs){SUM_OVER_EXTENTS(less_guess)}

INLINE vfloat alignment(const IterationArgs *a, const Span *s, ptrdiff_t i) {
    (void)s;
    return load(a->residual + i) * load(a->work + i);
}

KERNEL(align, IterationArgs){SUM_OVER_EXTENTS(alignment)}

KERNEL(turn, IterationArgs) {
    FOR_ROWS (row) {
        FOR_EXTENT (&a->op, row, i) {
            store_all(a->direction + i, load(a->work + i) + load(a->direction + i) * a->weight);
        }
    }
}

INLINE vfloat response(const IterationArgs *a, const Span *s, ptrdiff_t i) {
    const vfloat product =
        at_unknowns(&a->op, i, apply_operator(&a->op, s->stride, a->direction, i));
    store_all(a->work + i, product);
    return product * load(a->direction + i);
}

KERNEL(respond, IterationArgs){SUM_OVER_EXTENTS(response)}

INLINE vfloat descent(const IterationArgs *a, const Span *s, ptrdiff_t i) {
    (void)s;
    store_all(a->x + i, load(a->x + i) + load(a->direction + i) * a->weight);
    return set_residual(a, i, load(a->residual + i) - load(a->work + i) * a->weight);
}

KERNEL(descend, IterationArgs) {
    SUM_OVER_EXTENTS(descent)
}
