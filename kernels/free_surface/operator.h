/* A LiquidOperator's stencil, and loops over its extents. */
#ifndef KERNELS_FREE_SURFACE_OPERATOR_H
#define KERNELS_FREE_SURFACE_OPERATOR_H

#include "kernels/build.h"
#include "kernels/free_surface/kernels.h"

EACH_FREE_SURFACE_KERNEL(DECLARE_KERNEL)

/* Loops over the extent of one of the span's rows, a vector at a time. */
#define FOR_EXTENT(op, row, i) \
    for (ptrdiff_t i = row_start(s, row) + (op)->extent[s->row + (row)].from, \
                   extent_end = row_start(s, row) + (op)->extent[s->row + (row)].to; \
         i < extent_end; i += LANES)

/* A row's place among the extents of a level that has `height` rows in a plane. */
INLINE int extent_index(int height, int y, int z) {
    return y + z * (height + 1);
}

INLINE bool is_in_extent(Extent extent, ptrdiff_t x) {
    return x >= extent.from && x < extent.to;
}

/* Zero in the other cells, whose coefficients, and so whose `value`, may be anything. */
INLINE vfloat at_unknowns(const LiquidOperator *op, ptrdiff_t i, vfloat value) {
    return choose(positive(load(op->inverse_diagonal + i)), value, splat(0));
}

/* L x. As a sum of differences, it loses no digits where x is large and nearly level. */
INLINE vfloat apply_operator(const LiquidOperator *op, const ptrdiff_t stride[3], const float *x,
                             ptrdiff_t i) {
    const vfloat here = load(x + i);
    vfloat sum = splat(0);
    FOR_AXES (axis) {
        const float *coefficient = op->coefficient[axis] + i;
        const vfloat both = load(coefficient) * (load(x + i - stride[axis]) - here) +
                            load(coefficient + stride[axis]) * (load(x + i + stride[axis]) - here);
        sum = axis == 0 ? both : sum + both;
    }
    return op->surface ? sum - load(op->surface + i) * here : sum;
}

/* Sums each pair of neighbours along x, in two consecutive vectors. */
INLINE vfloat sum_pairs(const vfloat both[2]) {
    return even_lanes(both[0], both[1]) + odd_lanes(both[0], both[1]);
}

#endif
