/* Reads the values of a vector of particles' neighbours.
 *
 * In 2D, the neighbours of 16 sorted particles mostly lie in three windows of 32, one for each row
 * of cells. AVX-512 keeps those in registers, and picks from them twice as fast as it loads each
 * pair. A link's offset is then a place in the windows, and otherwise one for gather_pairs. */
#ifndef KERNELS_SPH_GATHER_H
#define KERNELS_SPH_GATHER_H

#include "kernels/sph/vectors.h"

#if defined(ISA_AVX512) && DIM == 2
#define USES_WINDOWS 1
#else
#define USES_WINDOWS 0
#endif

enum { WINDOW_LENGTH = 2 * LANES };

INLINE bool has_windows(const LinkRange *range) {
    return USES_WINDOWS && range->window[0] != NO_WINDOWS;
}

/* What a link stores for each of these particles. It rises with their numbers. */
INLINE vint link_offset(const LinkRange *range, vint particle) {
    if (!has_windows(range)) {
        return 2 * particle - LANE_INDEX;
    }
    vint place = particle - range->window[0];
    for (int k = 1; k < 3; k++) {
        const vint is_past = particle >= range->window[k];
        place = (place & ~is_past) | ((particle - range->window[k] + k * WINDOW_LENGTH) & is_past);
    }
    return place;
}

/* Some planes of pairs, ready to be read through the links of one vector of particles. */
typedef struct Source {
    Pairs pairs;
    int planes;
    const int32_t *offset;
#if USES_WINDOWS
    bool has_windows;
    Vector window[3][2];
#endif
} Source;

INLINE Source source_of(Pairs pairs, int planes, const Links *links, ptrdiff_t i) {
    Source source = {.pairs = pairs, .planes = planes, .offset = links->offset};
#if USES_WINDOWS
    const LinkRange *range = &links->range[i / FEWEST_LANES];
    source.has_windows = has_windows(range);
    if (source.has_windows) {
#pragma GCC unroll 6
        for (int k = 0; k < 6; k++) {
            source.window[k / 2][k % 2] =
                load_planes(pairs, 1, range->window[k / 2] + k % 2 * LANES);
        }
    }
#else
    (void)i;
#endif
    return source;
}

#if USES_WINDOWS
INLINE vfloat pick_from_windows(const Source *source, int half, vint place) {
    vfloat picked[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        picked[k] = _mm512_permutex2var_ps(source->window[k][0].along[half], (__m512i)place,
                                           source->window[k][1].along[half]);
    }
    return choose(has_bits(place, 2 * WINDOW_LENGTH), picked[2],
                  choose(has_bits(place, WINDOW_LENGTH), picked[1], picked[0]));
}
#endif

/* It is inlined in every build, since a sanitizer is slow to check the copy of its result. */
static inline __attribute__((always_inline)) Vector gather(const Source *source, ptrdiff_t link) {
#if USES_WINDOWS
    if (LIKELY(source->has_windows)) {
        const vint place = load_int(source->offset + link);
        return (Vector){
            .along = {pick_from_windows(source, 0, place), pick_from_windows(source, 1, place)}};
    }
#endif
    const ptrdiff_t planes[3] = {0, source->pairs.plane, 2 * source->pairs.plane};
    Vector vector = {0};
    gather_pairs(source->pairs.values, source->offset + link, planes, source->planes, vector.along);
    return vector;
}

#endif
