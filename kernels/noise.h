/* Value noise: hashed numbers on a lattice in space and time, blended by smoothstep. It uses
 * integer arithmetic and no tables, so it is the same on every machine.
 *
 * Here "lattice" means the noise's own, whose points are 1 / frequency cells apart. */
#ifndef KERNELS_NOISE_H
#define KERNELS_NOISE_H

#include "kernels/build.h"

/* The two multipliers of the hash along x, which runs for every vector and so is cheaper than
 * lowbias32. Other well-mixed odd numbers would give noise that is different, but as good. */
#define XXHASH_PRIME 0x9e3779b1u       /* PRIME32_1 of xxHash, close to 2^32 / the golden ratio */
#define MURMUR3_MULTIPLIER 0x85ebca6bu /* the first in MurmurHash3's 32-bit finaliser */

/* Scales a hash, read as a signed integer, to [-1, 1]. */
#define HASH_TO_UNIT (1.0f / 2147483648.0f)

/* What a row's cells share: the hashes and interpolation weights of the lattice lines that surround
 * the row in time, y and z. */
typedef struct NoiseRow {
    uint32_t hash[CORNERS];
    float weight[CORNERS]; /* times HASH_TO_UNIT */
    float frequency;       /* per cell */
} NoiseRow;

/* The integer hash of this name from Chris Wellons, "Prospecting for Hash Functions" (2018). */
INLINE uint32_t lowbias32(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

/* Where a row lies among the lattice's lines. Time takes the place of x as axis 0. */
typedef struct NoisePlace {
    uint32_t below[3];
    float blend[3]; /* the weight of the line above */
} NoisePlace;

INLINE NoisePlace noise_place(const Noise *noise, const Span *s, int span_row) {
    const int y = s->offset[1] + s->y + span_row;
    const int z = s->offset[2] + s->z;
    const float position[3] = {noise->phase, ((float)y + 0.5f) * noise->frequency,
                               ((float)z + 0.5f) * noise->frequency};
    NoisePlace place = {0};
    FOR_AXES (axis) {
        place.below[axis] = (uint32_t)position[axis];
        const float fraction = position[axis] - (float)place.below[axis];
        place.blend[axis] = SMOOTHSTEP(fraction);
    }
    return place;
}

/* The hash and the weight of one of the lattice lines round a row. */
INLINE uint32_t line_hash(const Noise *noise, const NoisePlace *place, int corner) {
    uint32_t hash = noise->seed;
    FOR_AXES (axis) {
        const uint32_t up = (uint32_t)corner >> axis & 1;
        hash = lowbias32(hash) + place->below[axis] + up + (axis == 0 ? noise->epoch : 0);
    }
    return lowbias32(hash);
}

INLINE float line_weight(const NoisePlace *place, int corner) {
    float weight = HASH_TO_UNIT;
    FOR_AXES (axis) {
        weight *= corner >> axis & 1 ? place->blend[axis] : 1 - place->blend[axis];
    }
    return weight;
}

/* The random numbers where a line crosses these lattice planes of constant x. */
INLINE vfloat line_values(uint32_t hash, vint planes) {
    vuint bits = (vuint)planes * XXHASH_PRIME;
    bits = (bits ^ bits >> 15 ^ hash) * MURMUR3_MULTIPLIER;
    return to_float((vint)(bits ^ bits << 13));
}

/* Prepares the noise for one of a span's rows. */
INLINE NoiseRow noise_row(const Noise *noise, const Span *s, int span_row) {
    const NoisePlace place = noise_place(noise, s, span_row);
    NoiseRow row = {.frequency = noise->frequency};
    FOR_CORNERS (c) {
        row.hash[c] = line_hash(noise, &place, c);
        row.weight[c] = line_weight(&place, c);
    }
    return row;
}

/* The noise where the row crosses these lattice planes of constant x. */
INLINE vfloat noise_on_planes(const NoiseRow *row, vint planes) {
    vfloat value = {0};
    FOR_CORNERS (c) {
        value += line_values(row->hash[c], planes) * row->weight[c];
    }
    return value;
}

/* The noise at any points of the row. x is in cells. */
INLINE vfloat noise_at(const NoiseRow *row, vfloat x) {
    const vfloat position = x * row->frequency;
    const vfloat below = vfloor(position);
    const vfloat fraction = position - below;
    return lerp(noise_on_planes(row, to_int(below)), noise_on_planes(row, to_int(below) + 1),
                SMOOTHSTEP(fraction));
}

#endif
