/* What the SPH kernels share: the smoothing kernel, and reading a particle's neighbours.
 *
 * Each lane adds up its own particle's links, in the order of the neighbours' numbers, and the
 * links that pad it add zero. So no sum depends on the number of lanes. */
#ifndef KERNELS_SPH_LINKS_H
#define KERNELS_SPH_LINKS_H

#include "kernels/build.h"
#include "kernels/sph/kernels.h"

EACH_SPH_KERNEL(DECLARE_KERNEL)

enum { PLANES = DIM - 1 }; /* of pairs, in a vector */

/* ---- The smoothing kernel ------------------------------------------------------------------- */

/* It is the cubic spline, except that it keeps its steepest slope from here inwards, so that close
 * particles do not stick together in pairs (Thomas and Couchman, 1992). */
#define STEEPEST_AT (2.0f / 3)

/* 10 / (7 pi) or 1 / pi, which gives the spline a volume of 1. */
#define SPLINE_SCALE (DIM == 2 ? 0.45472841f : 0.31830989f)

typedef struct Weight {
    vfloat value;
    vfloat steepness; /* minus the slope */
} Weight;

INLINE Weight smoothing_kernel(vfloat distance) {
    const vfloat curved = vmax(distance, splat(STEEPEST_AT));
    const vfloat outer = vmax(2.0f - curved, splat(0)), inner = vmax(1.0f - curved, splat(0));
    const vfloat outer_squared = outer * outer * (SPLINE_SCALE / 4);
    const vfloat inner_squared = inner * inner * SPLINE_SCALE;
    const vfloat steepness = 3.0f * (outer_squared - inner_squared);
    const vfloat spline = outer_squared * outer - inner_squared * inner;
    return (Weight){.value = spline + steepness * (curved - distance), .steepness = steepness};
}

/* A particle of viscosity 1 is slowed by this, times the steepness over the distance, times its
 * speed towards each neighbour (Monaghan, 2005). It leaves a rigid rotation alone. */
#define FRICTION_SCALE (2.0f * (DIM + 2))

INLINE vfloat pair_friction(vfloat steepness, vfloat distance) {
    return FRICTION_SCALE * steepness / vmax(distance, splat(STEEPEST_AT));
}

/* ---- Vectors and pairs ---------------------------------------------------------------------- */

/* A vector for each lane. In a pair's second plane, the last component is free for other use. */
typedef struct Vector {
    vfloat along[2 * PLANES];
} Vector;

INLINE vfloat dot(Vector a, Vector b) {
    vfloat sum = a.along[0] * b.along[0] + a.along[1] * b.along[1];
    return DIM == 3 ? sum + a.along[DIM - 1] * b.along[DIM - 1] : sum;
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

/* These three take one plane of pairs, or PLANES of them. */
INLINE Vector load_planes(Pairs pairs, int planes, ptrdiff_t i) {
    Vector vector = {0};
    for (int k = 0; k < planes; k++) {
        const float *from = pairs.values + k * pairs.plane + 2 * i;
        vector.along[2 * k] = even_lanes(load(from), load(from + LANES));
        vector.along[2 * k + 1] = odd_lanes(load(from), load(from + LANES));
    }
    return vector;
}

INLINE void store_planes(Pairs pairs, int planes, ptrdiff_t i, Vector vector) {
    for (int k = 0; k < planes; k++) {
        float *to = pairs.values + k * pairs.plane + 2 * i;
        store_all(to, zip_low(vector.along[2 * k], vector.along[2 * k + 1]));
        store_all(to + LANES, zip_high(vector.along[2 * k], vector.along[2 * k + 1]));
    }
}

INLINE Vector gather_planes(Pairs pairs, int planes, const Links *links, ptrdiff_t link) {
    Vector vector = {0};
    gather_pairs(pairs.values, links->offset + link, (ptrdiff_t[]){0, pairs.plane}, planes,
                 vector.along);
    return vector;
}

/* ---- Links ---------------------------------------------------------------------------------- */

INLINE ptrdiff_t block_of(const Span *s) {
    return s->start / SPH_BLOCK;
}

INLINE ptrdiff_t first_link_of_block(const Span *s) {
    return s->start * MAX_NEIGHBORS(DIM);
}

/* Loops over the links of the vector of particles at i. */
#define FOR_LINKS(link, i) \
    for (ptrdiff_t link = first_link_of_block(s) + a->links.range[(i) / FEWEST_LANES].first, \
                   link##_end = first_link_of_block(s) + a->links.range[(i) / FEWEST_LANES].end; \
         link < link##_end; link += LANES)

/* The pressure solve waits on memory, so a gradient's components, which are within 1/2, are stored
 * as 16-bit multiples of this. Rounding towards zero keeps the forces of a pair equal and opposite.
 */
#define GRADIENT_UNIT (1.0f / 65536)

/* Links. A processor's own prefetching does not run far enough ahead. */
enum { PREFETCH_DISTANCE = 512 };

INLINE Vector link_gradient(const Links *links, ptrdiff_t link) {
    Vector gradient = {0};
    __builtin_prefetch(links->offset + link + PREFETCH_DISTANCE);
    for (int k = 0; k < PLANES; k++) {
        const int32_t *words = links->gradient + PLANES * link + k * LANES;
        __builtin_prefetch(words + PLANES * PREFETCH_DISTANCE);
        const vuint both = (vuint)load_int(words);
        gradient.along[2 * k] = to_float((vint)(both << 16)) * (GRADIENT_UNIT / 65536);
        gradient.along[2 * k + 1] = to_float((vint)both >> 16) * GRADIENT_UNIT;
    }
    return gradient;
}

/* Returns the gradient as it will be read. */
INLINE Vector store_link_gradient(const Links *links, ptrdiff_t link, Vector gradient) {
    vint units[2 * PLANES] = {0};
    FOR_AXES (axis) {
        units[axis] = to_int(gradient.along[axis] * (1 / GRADIENT_UNIT));
        gradient.along[axis] = to_float(units[axis]) * GRADIENT_UNIT;
    }
    for (int k = 0; k < PLANES; k++) {
        const vuint both = ((vuint)units[2 * k] & 0xffff) | (vuint)units[2 * k + 1] << 16;
        store_all(links->gradient + PLANES * link + k * LANES, (vfloat)both);
    }
    return gradient;
}

/* Spacings. Two particles that are nearer are taken to be this far apart along x. */
#define LEAST_DISTANCE 1e-4f

typedef struct Separation {
    Vector direction; /* from the neighbour to the particle; zero in a link that pads */
    vfloat distance;  /* SPH_SUPPORT in such a link */
} Separation;

INLINE Separation separation(Vector position, Pairs positions, float per_spacing,
                             const Links *links, ptrdiff_t link, ptrdiff_t i) {
    const Vector neighbor = gather_planes(positions, PLANES, links, link);
    Vector apart = scaled(minus(position, neighbor), splat(per_spacing));
    const vint own_offset = LANE_INDEX + (int32_t)(2 * i);
    const vfloat order = vclamp(to_float(own_offset - load_int(links->offset + link)), -1, 1);
    const vfloat length = vsqrt(dot(apart, apart));
    apart.along[0] =
        choose(less(length, splat(LEAST_DISTANCE)), order * LEAST_DISTANCE, apart.along[0]);
    const vfloat distance = vmax(length, splat(LEAST_DISTANCE));
    return (Separation){.direction = scaled(apart, 1.0f / distance),
                        .distance = choose(positive(order * order), distance, splat(SPH_SUPPORT))};
}

#endif
