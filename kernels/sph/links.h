/* What the SPH kernels share: the smoothing kernel, and reading a particle's neighbours.
 *
 * Each lane adds up its own particle's links, in the order of the neighbours' numbers, and the
 * links that pad it add zero. So no sum depends on the number of lanes. */
#ifndef KERNELS_SPH_LINKS_H
#define KERNELS_SPH_LINKS_H

#include "kernels/sph/gather.h"

EACH_SPH_KERNEL(DECLARE_KERNEL)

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

/* Friction along the line between two particles leaves a rigid rotation alone (Monaghan, 2005). It
 * is this times the viscosity, times a weight whose sum with the squared distances is DIM. */
#define FRICTION_SCALE (2.0f * (DIM + 2))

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
 * as 16-bit multiples of this. Rounding towards zero keeps a pair's forces opposite. */
#define GRADIENT_UNIT (1.0f / 65536)

/* Links. A processor's own prefetching does not run far enough ahead. */
enum { PREFETCH_DISTANCE = 512 };

/* In these, so that a long sum need be scaled only once. */
#define RAW_GRADIENT_UNIT (GRADIENT_UNIT / 65536)

INLINE Vector raw_gradient(const Links *links, ptrdiff_t link) {
    Vector gradient = {0};
    __builtin_prefetch(links->offset + link + PREFETCH_DISTANCE);
    for (int k = 0; k < PLANES; k++) {
        const int32_t *words = links->gradient + PLANES * link + k * LANES;
        __builtin_prefetch(words + PLANES * PREFETCH_DISTANCE);
        const vuint both = (vuint)load_int(words);
        gradient.along[2 * k] = to_float((vint)(both << 16));
        gradient.along[2 * k + 1] = to_float((vint)(both & 0xffff0000));
    }
    return gradient;
}

INLINE Vector link_gradient(const Links *links, ptrdiff_t link) {
    return scaled(raw_gradient(links, link), splat(RAW_GRADIENT_UNIT));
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

/* Spacings. Two particles that are nearer are taken to be this far apart, on a slant so that they
 * do not stay in line with a wall. */
#define LEAST_DISTANCE 1e-4f

typedef struct Separation {
    Vector direction; /* from the neighbour to the particle; zero in a link that pads */
    vfloat distance;  /* SPH_SUPPORT in such a link */
} Separation;

/* The positions of a vector of particles, and of their neighbours. */
typedef struct Positions {
    Vector own;
    vint own_offset;
    Source others;
    float per_spacing;
} Positions;

INLINE Positions positions_at(Pairs pairs, float per_spacing, const Links *links, ptrdiff_t i) {
    return (Positions){.own = load_planes(pairs, PLANES, i),
                       .own_offset =
                           link_offset(&links->range[i / FEWEST_LANES], LANE_INDEX + (int32_t)i),
                       .others = source_of(pairs, PLANES, links, i),
                       .per_spacing = per_spacing};
}

/* From the neighbour to the particle, in spacings. */
INLINE Vector displacement(const Positions *positions, ptrdiff_t link) {
    return scaled(minus(positions->own, gather(&positions->others, link)),
                  splat(positions->per_spacing));
}

INLINE Separation separation(const Positions *positions, ptrdiff_t link) {
    Vector apart = displacement(positions, link);
    const vint offset = load_int(positions->others.offset + link);
    const vfloat order = vclamp(to_float(positions->own_offset - offset), -1, 1);
    const vfloat length = vsqrt(dot(apart, apart));
    const float slant[3] = {0.8f, 0.48f, 0.36f};
    FOR_AXES (axis) {
        apart.along[axis] = choose(less(length, splat(LEAST_DISTANCE)),
                                   order * (slant[axis] * LEAST_DISTANCE), apart.along[axis]);
    }
    const vfloat distance = vmax(length, splat(LEAST_DISTANCE));
    return (Separation){.direction = scaled(apart, 1.0f / distance),
                        .distance = choose(positive(order * order), distance, splat(SPH_SUPPORT))};
}

#endif
