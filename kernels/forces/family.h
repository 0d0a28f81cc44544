/* What the kernels of forces share: their declarations, their weights, and exponential decay. */
#ifndef KERNELS_FORCES_FAMILY_H
#define KERNELS_FORCES_FAMILY_H

#include "kernels/forces/kernels.h"
#include "kernels/mask.h"
#include "kernels/stamp.h"

EACH_FORCE_KERNEL(DECLARE_KERNEL)

/* Decay by a larger exponent than this leaves under 1e-9, as this one does. */
#define LARGEST_EXPONENT 100.0f

INLINE vfloat region_weight(const ForceRegion *region, const vfloat point[3], ptrdiff_t i) {
    return zero_if_tiny(stamp_weight(&region->stamp, point) * mask_weight(&region->mask, i));
}

INLINE void accumulate(float *array, ptrdiff_t i, ptrdiff_t n, vfloat value) {
    store(array + i, load(array + i) + value, n);
}

INLINE vfloat dot_vectors(const vfloat a[3], const vfloat b[3]) {
    vfloat sum = splat(0);
    FOR_AXES (axis) {
        sum += a[axis] * b[axis];
    }
    return sum;
}

/* One of the gain's pulls or swirls is a vector over this length. It is then a unit vector outside
 * the core, and falls to zero in proportion within it. */
INLINE vfloat length_outside_core(const vfloat vector[3], float core) {
    return vmax(vsqrt(dot_vectors(vector, vector)), splat(core));
}

typedef struct Decay {
    vfloat factor; /* exp(-x) */
    vfloat mean;   /* of that from 0 to x, which is (1 - exp(-x)) / x */
} Decay;

/* For x of zero or more, by the reciprocal of Taylor's series. The error is under 0.001. */
INLINE Decay exponential_decay(vfloat exponent) {
    const vfloat x = vmin(exponent, splat(LARGEST_EXPONENT));
    vfloat series = splat(1); /* (exp(x) - 1) / x */
#pragma GCC unroll 6
    for (int power = 7; power > 1; power--) {
        series = 1.0f + series * x * (1.0f / (float)power);
    }
    const vfloat factor = 1.0f / (1.0f + x * series);
    return (Decay){.factor = factor,
                   .mean =
                       choose(less(x, exponent), 1.0f / vmax(exponent, splat(1)), series * factor)};
}

#endif
