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

INLINE NoiseRow noise_row(const Noise *noise, int y, int z) {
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

INLINE vfloat noise_at(const NoiseRow *row, vfloat x) {
    const vfloat along = x * row->frequency, whole = vfloor(along), part = along - whole;
    vfloat side[2] = {0};
    for (int up = 0; up < 2; up++) {
        vuint column = (vuint)(to_int(whole) + up) * 0x9e3779b1u;
        column ^= column >> 15;
        FOR_CORNERS (c) {
            vuint bits = (column ^ row->hash[c]) * 0x85ebca6bu;
            bits ^= bits << 13;
            side[up] += to_float((vint)bits) * row->weight[c];
        }
    }
    return lerp(side[0], side[1], EASE(part));
}

#endif
