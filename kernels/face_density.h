/* The gas's density at a face, for all kernels that the pressure acts through. They must agree to
 * the bit, or a projection would leave a divergence. */
#ifndef KERNELS_FACE_DENSITY_H
#define KERNELS_FACE_DENSITY_H

#include "kernels/build.h"

/* At the low faces of the cells at i. */
INLINE vfloat density_at_face(const float *density, ptrdiff_t i, ptrdiff_t stride) {
    return (load(density + i) + load(density + i - stride)) * 0.5f;
}

/* `density` is NULL if it is 1 everywhere. */
INLINE vfloat over_density(vfloat value, const float *density, ptrdiff_t i, ptrdiff_t stride) {
    return density ? value / density_at_face(density, i, stride) : value;
}

#endif
