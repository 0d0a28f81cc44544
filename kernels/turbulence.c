/* Curl noise (Bridson, Hourihan and Nordenstam, 2007), as the velocity gained in a step at centres.
 *
 *   noise  one component of a random vector potential, which in 2D has only z
 *   swirl  adds the potential's curl to the force, reading its ghosts
 *
 * The values are those of noise_at. But all rows between two of the noise's lattice lines share its
 * random numbers, and all rows share their weights along x, so each is found only once. */
#include "kernels/mask.h"
#include "kernels/noise.h"

/* These only bound buffers, and do not affect results. The frequency is at most 1, so a chunk has
 * at most a plane for each cell, and the rest is room to end on whole vectors. */
enum { NOISE_CHUNK = 256, CHUNK_PLANES = NOISE_CHUNK + 3 * MAX_LANES, ROWS_AT_ONCE = 8 };

/* Where the cells of a chunk of a row lie among the lattice's planes. */
typedef struct PlanePlaces {
    int first_plane, plane_count;
    int vector_plane[NOISE_CHUNK / LANES];        /* the one below each vector, from first_plane */
    _Alignas(64) int32_t lane_plane[NOISE_CHUNK]; /* the one below each cell, from its vector's */
    float blend[NOISE_CHUNK];                     /* the weight of the one above */
} PlanePlaces;

/* The random numbers on the lines round a row, on each of those planes. */
typedef struct LineValues {
    _Alignas(64) float value[CORNERS][CHUNK_PLANES];
} LineValues;

INLINE void find_plane_places(float frequency, int x, int count, PlanePlaces *places) {
    places->first_plane = (int)(((float)x + 0.5f) * frequency);
    for (int k = 0; k < count; k += LANES) {
        const vfloat position = (lane_positions(x + k) + 0.5f) * frequency;
        const vfloat fraction = position - vfloor(position);
        const vint below = to_int(position);
        places->vector_plane[k / LANES] = below[0] - places->first_plane;
        places->plane_count = below[LANES - 1] + 2 - places->first_plane;
        store_all(places->lane_plane + k, (vfloat)(below - below[0]));
        store_all(places->blend + k, SMOOTHSTEP(fraction));
    }
}

INLINE void hash_lines(const Noise *noise, const NoisePlace *place, const PlanePlaces *places,
                       LineValues *lines) {
    FOR_CORNERS (c) {
        const uint32_t hash = line_hash(noise, place, c);
        for (int k = 0; k < places->plane_count; k += LANES) {
            store_all(lines->value[c] + k,
                      line_values(hash, LANE_INDEX + (places->first_plane + k)));
        }
    }
}

INLINE void blend_lines(const LineValues *lines, const NoisePlace *place, int plane_count,
                        float *on_planes) {
    float weight[CORNERS];
    FOR_CORNERS (c) {
        weight[c] = line_weight(place, c);
    }
    for (int k = 0; k < plane_count; k += LANES) {
        vfloat value = {0};
        FOR_CORNERS (c) {
            value += load(lines->value[c] + k) * weight[c];
        }
        store_all(on_planes + k, value);
    }
}

INLINE vfloat blend_planes(const float *on_planes, const PlanePlaces *places, ptrdiff_t k) {
    const float *below = on_planes + places->vector_plane[(size_t)k / LANES];
    const vint lanes = load_int(places->lane_plane + k);
    return lerp(pick_lanes(below, lanes), pick_lanes(below + 1, lanes), load(places->blend + k));
}

/* A few rows are blended onto the planes before any is read, since an unaligned load of what has
 * just been stored would stall. */
INLINE void noise_columns(const Noise *noise, const Span *s, const PlanePlaces *places, int count,
                          float *out) {
    LineValues lines;
    _Alignas(64) float on_planes[ROWS_AT_ONCE][CHUNK_PLANES];
    uint32_t hashed_line = UINT32_MAX;
    for (int first = 0; first < s->rows; first += ROWS_AT_ONCE) {
        const int rows = s->rows - first < ROWS_AT_ONCE ? s->rows - first : ROWS_AT_ONCE;
        for (int row = 0; row < rows; row++) {
            const NoisePlace place = noise_place(noise, s, first + row);
            if (place.below[1] != hashed_line) {
                hashed_line = place.below[1];
                hash_lines(noise, &place, places, &lines);
            }
            blend_lines(&lines, &place, places->plane_count, on_planes[row]);
        }
        for (int row = 0; row < rows; row++) {
            float *row_out = out + row_start(s, first + row);
            EACH_VECTOR(0, count, k, n,
                        store(row_out + k, blend_planes(on_planes[row], places, k), n));
        }
    }
}

KERNEL(noise, NoiseArgs) {
    PlanePlaces places;
    for (int x = 0; x < s->width; x += NOISE_CHUNK) {
        const int count = s->width - x < NOISE_CHUNK ? s->width - x : NOISE_CHUNK;
        find_plane_places(a->noise.frequency, s->offset[0] + s->x + x, count, &places);
        noise_columns(&a->noise, s, &places, count, a->out + x);
    }
}

/* The curl of a potential P that points along one axis is dP/dc along b, and -dP/db along c, where
 * b and c are the two axes after it in cyclic order. */
INLINE void swirl_vector(const SwirlArgs *a, const Span *s, bool is_masked, ptrdiff_t i,
                         ptrdiff_t n) {
    const vfloat strength = is_masked ? a->strength * mask_weight(&a->mask, i) : splat(a->strength);
    vfloat force[3];
    FOR_AXES (axis) {
        force[axis] = a->adds_to_force ? load(a->force[axis] + i) : splat(0);
    }
#pragma GCC unroll 3
    for (int axis = DIM == 2 ? 2 : 0; axis < 3; axis++) {
        const int b = (axis + 1) % 3;
        const int c = (axis + 2) % 3;
        force[b] += strength * central_difference(a->potential[axis] + i, s->stride[c]);
        force[c] -= strength * central_difference(a->potential[axis] + i, s->stride[b]);
    }
    FOR_AXES (axis) {
        store(a->force[axis] + i, force[axis], n);
    }
}

KERNEL(swirl, SwirlArgs) {
    FOR_ROWS (row) {
        if (a->mask.field[0]) {
            FOR_VECTORS (row, i, n) {
                swirl_vector(a, s, true, i, n);
            }
        } else {
            EACH_VECTOR_OF(row, i, n, swirl_vector(a, s, false, i, n));
        }
    }
}
