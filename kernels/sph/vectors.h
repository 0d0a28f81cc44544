/* Vectors in space, with a particle in each lane, and how they lie in arrays and in pairs. */
#ifndef KERNELS_SPH_VECTORS_H
#define KERNELS_SPH_VECTORS_H

#include "kernels/build.h"
#include "kernels/sph/kernels.h"

enum {
    PLANES = DIM - 1,
    MOST_PLANES = SHEAR_PLANES(DIM)
}; /* of pairs, in a vector and in anything */

/* A vector for each lane. It can also hold any other pairs. */
typedef struct Vector {
    vfloat along[2 * MOST_PLANES];
} Vector;

INLINE vfloat dot(Vector a, Vector b) {
    vfloat sum = a.along[0] * b.along[0] + a.along[1] * b.along[1];
    return DIM == 3 ? sum + a.along[DIM - 1] * b.along[DIM - 1] : sum;
}

INLINE Vector plus(Vector a, Vector b) {
    FOR_AXES (axis) {
        a.along[axis] += b.along[axis];
    }
    return a;
}

INLINE Vector minus(Vector a, Vector b) {
    FOR_AXES (axis) {
        a.along[axis] -= b.along[axis];
    }
    return a;
}

INLINE Vector scaled(Vector a, vfloat scale) {
    FOR_AXES (axis) {
        a.along[axis] *= scale;
    }
    return a;
}

INLINE Vector plus_scaled(Vector a, Vector b, vfloat scale) {
    FOR_AXES (axis) {
        a.along[axis] += b.along[axis] * scale;
    }
    return a;
}

INLINE Vector load_vector(float *const arrays[3], ptrdiff_t i) {
    Vector vector = {0};
    FOR_AXES (axis) {
        vector.along[axis] = load(arrays[axis] + i);
    }
    return vector;
}

INLINE void store_vector(float *const arrays[3], ptrdiff_t i, Vector vector) {
    FOR_AXES (axis) {
        store_all(arrays[axis] + i, vector.along[axis]);
    }
}

/* These two take one plane of pairs, or PLANES of them. */
INLINE Vector load_planes(Pairs pairs, int planes, ptrdiff_t i) {
    Vector vector = {0};
#pragma GCC unroll 3
    for (int k = 0; k < planes; k++) {
        const float *from = pairs.values + k * pairs.plane + 2 * i;
        vector.along[2 * k] = even_lanes(load(from), load(from + LANES));
        vector.along[2 * k + 1] = odd_lanes(load(from), load(from + LANES));
    }
    return vector;
}

INLINE void store_planes(Pairs pairs, int planes, ptrdiff_t i, Vector vector) {
#pragma GCC unroll 3
    for (int k = 0; k < planes; k++) {
        float *to = pairs.values + k * pairs.plane + 2 * i;
        store_all(to, zip_low(vector.along[2 * k], vector.along[2 * k + 1]));
        store_all(to + LANES, zip_high(vector.along[2 * k], vector.along[2 * k + 1]));
    }
}

#endif
