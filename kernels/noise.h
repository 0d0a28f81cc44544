/* Value noise: hashed numbers on a lattice in space and time, blended smoothly. It uses integer
 * arithmetic and no tables, so it is the same on every machine. */
#ifndef KERNELS_NOISE_H
#define KERNELS_NOISE_H

#include "kernels/build.h"

/* What a row's cells share: the hashes and weights of the lattice lines round it. */
typedef struct NoiseRow {
    uint32_t hash[CORNERS];
    float weight[CORNERS];
    float frequency;
} NoiseRow;

INLINE uint32_t scramble(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

#define EASE(t) ((t) * (t) * (3.0f - 2.0f * (t)))

INLINE NoiseRow noise_row(const Noise *noise, const Span *s, int span_row) {
    const int y = s->offset[1] + s->y + span_row;
    const int z = s->offset[2] + s->z;
    const float along[3] = {noise->phase, ((float)y + 0.5f) * noise->frequency,
                            ((float)z + 0.5f) * noise->frequency};
    NoiseRow row = {.frequency = noise->frequency};
    FOR_CORNERS (c) {
        row.hash[c] = noise->seed;
        row.weight[c] = 1.0f / 2147483648.0f;
        FOR_AXES (axis) { /* time takes the place of x */
            const uint32_t whole = (uint32_t)along[axis], up = (uint32_t)c >> axis & 1;
            const float part = along[axis] - (float)whole;
            row.hash[c] = scramble(row.hash[c]) + whole + up + (axis == 0 ? noise->epoch : 0);
            row.weight[c] *= up ? EASE(part) : 1 - EASE(part);
        }
        row.hash[c] = scramble(row.hash[c]);
    }
    return row;
}

/* The noise where the row crosses these lattice planes. */
INLINE vfloat noise_on(const NoiseRow *row, vint planes) {
    vuint column = (vuint)planes * 0x9e3779b1u;
    vfloat value = {0};
    column ^= column >> 15;
    FOR_CORNERS (c) {
        vuint bits = (column ^ row->hash[c]) * 0x85ebca6bu;
        bits ^= bits << 13;
        value += to_float((vint)bits) * row->weight[c];
    }
    return value;
}

INLINE vfloat noise_at(const NoiseRow *row, vfloat x) {
    const vfloat along = x * row->frequency, whole = vfloor(along), part = along - whole;
    return lerp(noise_on(row, to_int(whole)), noise_on(row, to_int(whole) + 1), EASE(part));
}

enum { NOISE_RUN = 256 };

/* The same at the centres of up to NOISE_RUN cells from x on, with each plane hashed only once.
 * The frequency is at most 1. */
INLINE void noise_along(const NoiseRow *row, int x, int count, float *out) {
    float planes[NOISE_RUN + 3 * LANES];
    const int first = (int)(((float)x + 0.5f) * row->frequency);
    const int last = (int)((float)(x + count + LANES) * row->frequency) + 1;
    for (int k = first; k <= last; k += LANES) {
        store_all(planes + (k - first), noise_on(row, LANE_INDEX + k));
    }
    for (int k = 0; k < count; k += LANES) {
        const vfloat along = (lane_positions(x + k) + 0.5f) * row->frequency;
        const vfloat whole = vfloor(along), part = along - whole;
        int32_t offset[LANES];
        vfloat side[2];
        store_all(offset, (vfloat)(to_int(whole) - first - LANE_INDEX));
        gather_pairs(planes, offset, (ptrdiff_t[1]){0}, 1, side);
        store(out + k, lerp(side[0], side[1], EASE(part)), count - k);
    }
}

#endif
