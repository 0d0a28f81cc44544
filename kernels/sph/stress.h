/* A symmetric tensor with no trace, as pairs: xx and xy, and in 3D also yy and yz, and xz. */
#ifndef KERNELS_SPH_STRESS_H
#define KERNELS_SPH_STRESS_H

#include "kernels/sph/links.h"

typedef struct Tensor {
    vfloat at[3][3]; /* only the upper triangle is used */
} Tensor;

INLINE void add_outer_product(Tensor *sum, Vector a, vfloat scale) {
    FOR_AXES (row) {
        const vfloat part = a.along[row] * scale;
        FOR_AXES (column) {
            sum->at[row][column] += column >= row ? part * a.along[column] : splat(-0.0f);
        }
    }
}

INLINE vfloat mean_of_diagonal(const Tensor *tensor) {
    const vfloat in_plane = tensor->at[0][0] + tensor->at[1][1];
    return (DIM == 3 ? in_plane + tensor->at[2][2] : in_plane) * (1.0f / DIM);
}

/* Stores a multiple of what is left of a tensor without its trace. */
INLINE void store_shear(Pairs pairs, ptrdiff_t i, const Tensor *tensor, vfloat scale) {
    const vfloat mean = mean_of_diagonal(tensor);
    const Vector parts = {.along = {(tensor->at[0][0] - mean) * scale, tensor->at[0][1] * scale,
#if DIM == 3
                                    (tensor->at[1][1] - mean) * scale, tensor->at[1][2] * scale,
                                    tensor->at[0][2] * scale
#endif
                          }};
    store_planes(pairs, MOST_PLANES, i, parts);
}

/* The product of a stored tensor, from its pairs, and a vector. */
INLINE Vector shear_times(Vector shear, Vector vector) {
    const vfloat *v = vector.along, *parts = shear.along;
    const vfloat xx = parts[0], xy = parts[1];
#if DIM == 2
    return (Vector){.along = {xx * v[0] + xy * v[1], xy * v[0] - xx * v[1]}};
#else
    const vfloat yy = parts[2], yz = parts[3], xz = parts[4];
    return (Vector){.along = {xx * v[0] + xy * v[1] + xz * v[2], xy * v[0] + yy * v[1] + yz * v[2],
                              xz * v[0] + yz * v[1] - (xx + yy) * v[2]}};
#endif
}

#endif
