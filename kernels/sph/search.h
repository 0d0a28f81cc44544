/* Finds a particle's neighbours among the sorted particles of the cells round its own. */
#ifndef KERNELS_SPH_SEARCH_H
#define KERNELS_SPH_SEARCH_H

#include "kernels/sph/links.h"

/* A search may write a vector past the most neighbours that it keeps. */
enum { LIST_LENGTH = MAX_NEIGHBORS(DIM) + MAX_LANES };

/* Spacings. Further neighbours weigh next to nothing, and the lattice has many at exactly 2. */
#define SEARCH_RADIUS 1.95f

/* A particle with too many neighbours keeps the nearest: it searches again, with the square of the
 * radius less by this factor. After so many tries it keeps those that come first. */
#define CROWDED_SHRINK 0.8f
enum { MOST_SEARCHES = 12 };

/* Appends `first` plus the number of each lane whose bit is set. Returns how many there were. */
INLINE int append_lanes(int32_t *list, int first, unsigned bits) {
#if defined(ISA_AVX512)
    const __m512i numbers = (__m512i)(LANE_INDEX + first);
    store_all(list, (vfloat)_mm512_mask_compress_epi32(numbers, (vmask)bits, numbers));
    return __builtin_popcount(bits);
#else
    typedef int32_t quad __attribute__((vector_size(16)));
    static const quad set_lanes[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                       {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                       {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t set_count[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    int count = 0;
    for (int lane = 0; lane < LANES; lane += 4) {
        const quad numbers = set_lanes[bits >> lane & 15] + (first + lane);
        memcpy(list + count, &numbers, sizeof numbers);
        count += set_count[bits >> lane & 15];
    }
    return count;
#endif
}

/* Along one axis, the cell that holds each particle of a vector. */
INLINE vint cells_along(const SortedParticles *particles, int axis, ptrdiff_t i) {
    const vfloat cell =
        load(particles->position[axis] + i) * (particles->per_spacing / SPH_SUPPORT);
    return to_int(vclamp(cell, 0, (float)(particles->cells[axis] - 1)));
}

/* One particle's search. */
typedef struct Search {
    int particle;
    Vector center;
    float radius_squared; /* m^2 */
    int32_t *list;
    int count; /* it stops growing once there are too many */
} Search;

/* Adds those of the particles from `first` up to `end` that are near enough. */
INLINE void search_run(const SortedParticles *particles, Search *search, int first, int end,
                       bool is_own_row) {
    for (; first < end && search->count <= MAX_NEIGHBORS(DIM); first += LANES) {
        Vector apart = search->center;
        FOR_AXES (axis) {
            apart.along[axis] -= load(particles->position[axis] + first);
        }
        unsigned bits = lane_bits(less(dot(apart, apart), splat(search->radius_squared)));
        bits &= (1u << (end - first < LANES ? end - first : LANES)) - 1;
        if (is_own_row) {
            const unsigned own_lane = (unsigned)(search->particle - first);
            bits &= ~((unsigned)(own_lane < LANES) << own_lane % LANES);
        }
        search->count += append_lanes(search->list + search->count, first, bits);
    }
}

INLINE void search_cells(const SortedParticles *particles, Search *search, const int cell[3]) {
    const int *cells = particles->cells;
    const ptrdiff_t row = cells[0], plane = row * cells[1];
    const int32_t *own = particles->cell_start + cell[0] + cell[1] * row + cell[2] * plane;
    const int32_t *low = own - (cell[0] > 0), *high = own + 1 + (cell[0] + 1 < cells[0]);
#pragma GCC unroll 1
    for (int z = 2 - DIM; z <= DIM - 2; z++) {
#pragma GCC unroll 3
        for (int y = -1; y <= 1; y++) {
            if ((y == 0 || (unsigned)(cell[1] + y) < (unsigned)cells[1]) &&
                (DIM == 2 || (unsigned)(cell[2] + z) < (unsigned)cells[2])) {
                const ptrdiff_t shift = y * row + z * plane;
                search_run(particles, search, low[shift], high[shift], y == 0);
            }
        }
    }
}

/* The neighbours of a vector of particles. */
typedef struct NeighborLists {
    int32_t cell[3][LANES];
    int count[LANES];
    int32_t list[LANES][LIST_LENGTH];
} NeighborLists;

INLINE void find_neighbors(const SortedParticles *particles, ptrdiff_t i, ptrdiff_t n,
                           NeighborLists *found) {
    FOR_AXES (axis) {
        store_all(found->cell[axis], (vfloat)cells_along(particles, axis, i));
    }
    const float radius = SEARCH_RADIUS / particles->per_spacing;
    store_all(found->count, splat(0));
    for (int lane = 0; lane < LANES && lane < n; lane++) {
        const int cell[3] = {found->cell[0][lane], found->cell[1][lane],
                             DIM == 3 ? found->cell[2][lane] : 0};
        Search search = {.particle = (int)i + lane,
                         .radius_squared = radius * radius,
                         .list = found->list[lane]};
        FOR_AXES (axis) {
            search.center.along[axis] = splat(particles->position[axis][search.particle]);
        }
        for (int tries = 0; tries < MOST_SEARCHES; tries++) {
            search.count = 0;
            search_cells(particles, &search, cell);
            if (LIKELY(search.count <= MAX_NEIGHBORS(DIM))) {
                break;
            }
            search.count = MAX_NEIGHBORS(DIM);
            search.radius_squared *= CROWDED_SHRINK;
        }
        found->count[lane] = search.count;
    }
}

/* Pads the lists to one length, each with its own particle, and returns that length. */
INLINE int pad_lists(NeighborLists *found, ptrdiff_t i) {
    int longest = 0;
    for (int lane = 0; lane < LANES; lane++) {
        longest = found->count[lane] > longest ? found->count[lane] : longest;
    }
    for (int lane = 0; lane < LANES; lane++) {
        const vint own = (vint){0} + (int32_t)(i + lane);
        int k = found->count[lane];
        do {
            store_all(found->list[lane] + k, (vfloat)own);
            k += LANES;
        } while (k < longest);
    }
    return longest;
}

/* The k-th neighbour of each particle, and the one after it. */
INLINE void two_neighbors(const NeighborLists *found, int k, vint neighbors[2]) {
#define LIST_OFFSET(lane) ((lane) * (LIST_LENGTH - 1))
    static const int32_t offset[LANES] = {EACH_LANE(LIST_OFFSET)};
    vfloat both[2];
    gather_pairs((const float *)found->list + k, offset, (ptrdiff_t[]){0}, 1, both);
    neighbors[0] = (vint)both[0];
    neighbors[1] = (vint)both[1];
}

#endif
