/* The mottling and the bumps of the ground under 3D smoke, like dry earth. They give the eye a
 * scale. Both are one sum of octaves of value noise, each half the size of the last and turned. */
#ifndef TOOLS_LIB_RENDER_GROUND_TEXTURE_H
#define TOOLS_LIB_RENDER_GROUND_TEXTURE_H

#include "tools/lib/render/rays.h"

enum { GROUND_OCTAVES = 9 };

/* At a texture of 1: the slope of every octave, the change in the albedo by the first, and the
 * ratio of each later one's to the last. */
#define GROUND_SLOPE 0.04f
#define GROUND_MOTTLING 0.2f
#define MOTTLING_RATIO 0.85f

/* Of the angle from one octave to the next, whose lattices then never line up. */
#define OCTAVE_COSINE 0.8f
#define OCTAVE_SINE 0.6f

typedef struct GroundTexture {
    float albedo[PACKET_RAYS];   /* a factor, whose mean is 1 */
    float slope[2][PACKET_RAYS]; /* along x and z */
} GroundTexture;

/* Returns a number from -1 to 1 for a point of a lattice. */
INLINE float lattice_noise(int32_t x, int32_t z) {
    uint32_t hash = (uint32_t)x * 0x9e3779b1u + (uint32_t)z * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    return (float)(int32_t)hash * (1.0f / 2147483648.0f);
}

/* Returns the lower end of a unit interval that holds a value, limited to what an integer holds. */
INLINE int32_t lattice_below(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t magnitude = (int32_t)clamp_from_zero(fabsf(value), 1e9f);
    return bits < 0 ? -1 - magnitude : magnitude;
}

/* `x`, `z` and the `footprint` of each pixel are in cells of the coarsest octave. An octave fades
 * out before it is as fine as a pixel. */
INLINE void find_ground_texture(const float x[PACKET_RAYS], const float z[PACKET_RAYS],
                                const float footprint[PACKET_RAYS], float strength,
                                GroundTexture *texture) {
    FOR_RAYS (k) {
        texture->albedo[k] = 1;
        texture->slope[0][k] = 0;
        texture->slope[1][k] = 0;
    }
    float cosine = OCTAVE_COSINE, sine = OCTAVE_SINE, mottling = GROUND_MOTTLING;
    for (int octave = 0; octave < GROUND_OCTAVES; octave++) {
        const float frequency = (float)(1 << octave);
        float weight[PACKET_RAYS];
        FOR_RAYS (k) {
            weight[k] = strength * clamp_from_zero(1.5f - 2 * footprint[k] * frequency, 1);
        }
        if (!mask_above(weight, 0)) {
            return;
        }
        FOR_RAYS (k) {
            const float u = (cosine * x[k] + sine * z[k]) * frequency;
            const float v = (cosine * z[k] - sine * x[k]) * frequency;
            const int32_t i = lattice_below(u), j = lattice_below(v);
            const float s = clamp_from_zero(u - (float)i, 1), t = clamp_from_zero(v - (float)j, 1);
            const float a = lattice_noise(i, j), b = lattice_noise(i + 1, j);
            const float c = lattice_noise(i, j + 1), d = lattice_noise(i + 1, j + 1);
            const float smooth_s = s * s * (3 - 2 * s), smooth_t = t * t * (3 - 2 * t);
            const float near = mix(a, b, smooth_s), far = mix(c, d, smooth_s);
            const float along_u = mix(b - a, d - c, smooth_t) * 6 * s * (1 - s);
            const float along_v = (far - near) * 6 * t * (1 - t);
            texture->albedo[k] *= 1 + mottling * weight[k] * mix(near, far, smooth_t);
            texture->slope[0][k] += GROUND_SLOPE * weight[k] * (cosine * along_u - sine * along_v);
            texture->slope[1][k] += GROUND_SLOPE * weight[k] * (sine * along_u + cosine * along_v);
        }
        const float turned = cosine * OCTAVE_COSINE - sine * OCTAVE_SINE;
        sine = sine * OCTAVE_COSINE + cosine * OCTAVE_SINE;
        cosine = turned;
        mottling *= MOTTLING_RATIO;
    }
}

#endif
