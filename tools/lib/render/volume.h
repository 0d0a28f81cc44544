/* A 3D scene, lit and packed for ray marching. Positions are in cells, with the cells' centres at
 * whole numbers. */
#ifndef TOOLS_LIB_RENDER_VOLUME_H
#define TOOLS_LIB_RENDER_VOLUME_H

#include "tools/lib/render/material.h"

#include <math.h>

enum {
    BRICK_SIZE = 4, /* cells along a brick, the block in which empty space is skipped */
    VOXEL_BORDER =
        2, /* empty voxels round the grid, which is as far as a sample's filter reaches */
    LIGHT_REGIONS_PER_AXIS = 3, /* the fire in each region of the grid becomes one point light */
    MAX_FIRE_LIGHTS = LIGHT_REGIONS_PER_AXIS * LIGHT_REGIONS_PER_AXIS * LIGHT_REGIONS_PER_AXIS
};

/* All that a ray needs from a cell, in one vector. Every channel is 0 in empty air. */
typedef float Voxel __attribute__((vector_size(32)));
enum {
    /* Channels 0 to 2 are the light scattered towards the eye, per reference length. */
    VOXEL_EXTINCTION = 3, /* per reference length */
    VOXEL_TEMPERATURE,    /* K above ambient */
    VOXEL_BURN_RATE,      /* fuel per second */
    VOXEL_SOLID_LEVEL,    /* see SURFACE_LEVEL */
    VOXEL_CHANNELS = 8    /* the last is unused */
};

/* Picks eight of the sixteen values of two voxels. */
#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t VoxelIndices __attribute__((vector_size(sizeof(Voxel))));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (VoxelIndices){__VA_ARGS__})
#endif

/* Turns eight voxels into a row of eight values for each channel, or such rows back into voxels.
 * The results are `pitch` floats apart, and aligned like voxels. The three rounds interleave single
 * values, pairs and halves, which takes one instruction for each vector. */
INLINE void transpose_voxels(const Voxel voxels[VOXEL_CHANNELS], float *rows, ptrdiff_t pitch) {
    Voxel pairs[VOXEL_CHANNELS], quads[VOXEL_CHANNELS];
#pragma GCC unroll 4
    for (int k = 0; k < VOXEL_CHANNELS; k += 2) {
        const Voxel a = voxels[k], b = voxels[k + 1];
        pairs[k] = SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[k + 1] = SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (int k = 0; k < VOXEL_CHANNELS; k += 2) {
        const int first = k / 4 * 4 + k % 4 / 2;
        const Voxel a = pairs[first], b = pairs[first + 2];
        quads[k] = SHUFFLE(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
        quads[k + 1] = SHUFFLE(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (int k = 0; k < VOXEL_CHANNELS / 2; k++) {
        const Voxel low = SHUFFLE(quads[k], quads[k + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        const Voxel high = SHUFFLE(quads[k], quads[k + 4], 4, 5, 6, 7, 12, 13, 14, 15);
        *(Voxel *)(rows + k * pitch) = low;
        *(Voxel *)(rows + (k + 4) * pitch) = high;
    }
}

/* Solids are a level set that is shifted to be 0 in open air. It is this value on a solid's drawn
 * surface, and rises by 1 per cell inwards. */
#define SURFACE_LEVEL 1.5f
#define NEAR_SURFACE_LEVEL (SURFACE_LEVEL - 0.5f) /* half a cell outside */

/* Gas that is less than this far above ambient, in K, emits no light. It is a little below the
 * first glow of blackbody.c. */
#define MIN_EMISSION_KELVIN 350.0f

/* Thinner smoke is dropped, so that rays can skip it. It would hide about 2% of the light over the
 * whole height of the grid. */
#define MIN_EXTINCTION 6e-3f

/* Thin, cool smoke has no detail to miss, so a preview takes double steps below both of these.
 * Warmer gas is never skipped either, since a flame may be near. */
#define HAZE_EXTINCTION 0.5f
#define HAZE_KELVIN 200

/* The indices from `first` to `end - 1`. There are none unless `first` is below `end`. */
typedef struct Span {
    int first, end;
} Span;

/* A soft point light that stands for part of the fire. */
typedef struct FireLight {
    float position[3];
    float intensity;      /* of its red light, times cells squared */
    float radius_squared; /* added to squared distances, so that its light is finite everywhere */
} FireLight;

typedef struct Volume {
    Voxel *voxels;           /* points to cell (0, 0, 0), inside the border; see sampled_cells */
    ptrdiff_t stride[3];     /* in voxels */
    int bricks[3];           /* how many along each axis; arrays of bricks are packed, x fastest */
    uint8_t *brick_distance; /* from each brick to the nearest that is not empty, in bricks */
    Span *brick_spans; /* for each row of bricks along x, from its first occupied one to its last */
    uint8_t *occupied; /* for each cell, packed: 1 if it has anything to draw, and otherwise 0 */
    float *sun_transmittance; /* for each cell, packed */
    float *firelight;         /* firelight_at each brick's lowest corner */
    FireLight lights[MAX_FIRE_LIGHTS];
    int light_count;
    rgba fire_color; /* the colour of all the lights, with a red of 1 */
} Volume;

/* Fills in a Volume. Its arrays belong to the renderer, and last until the next picture. */
bool volume_prepare(Frame *frame, Volume *volume);

/* The three stages of finding empty space: count the bricks and make room for their arrays, mark
 * the cells of each plane, and then fill in the bricks' distances and spans. */
bool allocate_bricks(Frame *frame, Volume *volume);
void mark_occupied_cells(const Frame *frame, const Volume *volume, int z);
bool find_empty_bricks(Frame *frame, const Volume *volume);

/* Finds each brick's Chebyshev distance to an occupied one. Those start at 0, and the others at the
 * limit. The array must be followed by room for a copy. */
void find_brick_distances(const int bricks[3], int limit, uint8_t *distance);

/* Returns the cells of a row, which may be in the border, that samples in occupied bricks can read.
 * Only these, and the border beside them, get voxels. The rest hold whatever was there before. */
Span sampled_cells(const Frame *frame, const Volume *volume, int y, int z);

/* Fills in the volume's lights, fire colour and firelight. Its bricks must be counted already. */
bool compute_firelight(Frame *frame, Volume *volume);

/* A surface takes SURFACE_FILL + SURFACE_GAIN * cosine of a fire light. The fill keeps the side
 * away from the fire from being black. */
#define SURFACE_FILL 0.1f
#define SURFACE_GAIN 2

/* Returns that factor, for a light that is `height` above the surface along its normal. */
INLINE float surface_facing(float height, float distance_squared) {
    return SURFACE_FILL + SURFACE_GAIN * MAX(height, 0.0f) / sqrtf(distance_squared);
}

/* Returns the fire's light on a surface, or on smoke if `normal` is NULL, as a multiple of
 * `fire_color`. The fire casts no shadows. */
float firelight_at(const Volume *volume, const float position[3], const float *normal);

#endif
