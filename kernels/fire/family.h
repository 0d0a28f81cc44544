/* What the kernels of the physical model share: their declarations, and the equation of state. */
#ifndef KERNELS_FIRE_FAMILY_H
#define KERNELS_FIRE_FAMILY_H

#include "kernels/build.h"
#include "kernels/fire/kernels.h"

EACH_FIRE_KERNEL(DECLARE_KERNEL)

/* Over the ambient pressure. */
INLINE vfloat background_pressure(const Mixture *mixture, ptrdiff_t i) {
    return mixture->compression ? 1.0f + load(mixture->compression + i) : splat(1);
}

/* The mass in a cell that holds this much gas. */
INLINE vfloat mass_of(const Mixture *mixture, vfloat gas, vfloat smoke, vfloat fuel) {
    return gas + (mixture->smoke_excess * smoke + mixture->fuel_excess * fuel);
}

/* The open fraction of the low or the high face across an axis, for the cells at i of a cut row. */
INLINE vfloat face_opening(const Solids *solids, const Span *s, int row, ptrdiff_t i, int axis,
                           bool up) {
    const ptrdiff_t x = s->x + (i - row_start(s, row)) + (up && axis == 0);
    const int y = s->y + row + (up && axis == 1);
    return load(solids->open[axis] + solid_row(solids, y, s->z + (up && axis == 2)) + x);
}

INLINE vfloat load_fuel(const float *fuel, ptrdiff_t i) {
    return fuel ? load(fuel + i) : splat(0);
}

/* How far ahead the multigrid's kernels prefetch, which affects only their speed. It is even, since
 * the rows of one colour alternate between their halves. */
enum { ROWS_AHEAD = DIM == 2 ? 2 : 4 };

/* Where node x is in a split row. */
INLINE ptrdiff_t split_place(int half, int x) {
    return (x & 1 ? 0 : half) + x / 2;
}

/* Stores the two vectors that start at node 2 k in a split row. */
INLINE void store_split(float *row, int half, ptrdiff_t k, vfloat low, vfloat high) {
    store_all(row + k, odd_lanes(low, high));
    store_all(row + half + k, even_lanes(low, high));
}

#endif
