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

/* Cells that noise_chunk takes at a time. It only bounds a buffer, and does not affect results. */
enum { NOISE_CHUNK = 256 };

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

/* Prepares the noise for one of a span's rows. */
INLINE NoiseRow noise_row(const Noise *noise, const Span *s, int span_row) {
    const int y = s->offset[1] + s->y + span_row;
    const int z = s->offset[2] + s->z;
    /* Time takes the place of x as axis 0. */
    const float position[3] = {noise->phase, ((float)y + 0.5f) * noise->frequency,
                               ((float)z + 0.5f) * noise->frequency};
    NoiseRow row = {.frequency = noise->frequency};
    FOR_CORNERS (c) {
        row.hash[c] = noise->seed;
        row.weight[c] = HASH_TO_UNIT;
        FOR_AXES (axis) {
            const uint32_t below = (uint32_t)position[axis];
            const uint32_t up = (uint32_t)c >> axis & 1;
            const float fraction = position[axis] - (float)below;
            row.hash[c] = lowbias32(row.hash[c]) + below + up + (axis == 0 ? noise->epoch : 0);
            row.weight[c] *= up ? SMOOTHSTEP(fraction) : 1 - SMOOTHSTEP(fraction);
        }
        row.hash[c] = lowbias32(row.hash[c]);
    }
    return row;
}

/* The noise where the row crosses these lattice planes of constant x. */
INLINE vfloat noise_on_planes(const NoiseRow *row, vint planes) {
    vuint plane_hash = (vuint)planes * XXHASH_PRIME;
    vfloat value = {0};
    plane_hash ^= plane_hash >> 15;
    FOR_CORNERS (c) {
        vuint bits = (plane_hash ^ row->hash[c]) * MURMUR3_MULTIPLIER;
        bits ^= bits << 13;
        value += to_float((vint)bits) * row->weight[c];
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

/* The same at the centres of up to NOISE_CHUNK cells from x on. It hashes each plane once. */
INLINE void noise_chunk(const NoiseRow *row, int x, int count, float *out) {
    /* The frequency is at most 1, so there is at most a plane for each cell. The rest is room for
     * both loops below to end on whole vectors. */
    float on_planes[NOISE_CHUNK + 3 * LANES];
    const int first_plane = (int)(((float)x + 0.5f) * row->frequency);
    const int last_plane = (int)((float)(x + count + LANES) * row->frequency) + 1;
    for (int k = first_plane; k <= last_plane; k += LANES) {
        store_all(on_planes + (k - first_plane), noise_on_planes(row, LANE_INDEX + k));
    }
    for (int k = 0; k < count; k += LANES) {
        const vfloat position = (lane_positions(x + k) + 0.5f) * row->frequency;
        const vfloat below = vfloor(position);
        const vfloat fraction = position - below;
        int32_t offset[LANES];
        vfloat side[2];
        store_all(offset, (vfloat)(to_int(below) - first_plane - LANE_INDEX));
        gather_pairs(on_planes, offset, (ptrdiff_t[1]){0}, 1, side);
        store(out + k, lerp(side[0], side[1], SMOOTHSTEP(fraction)), count - k);
    }
}

#endif
