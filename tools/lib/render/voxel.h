/* A cell of gas, lit and packed into one vector, so that a ray needs one load for it. */
#ifndef TOOLS_LIB_RENDER_VOXEL_H
#define TOOLS_LIB_RENDER_VOXEL_H

#include "tools/lib/render/image.h"

/* Every channel is 0 in empty air. */
typedef float Voxel __attribute__((vector_size(32)));

/* Channels 0 to 2 are the radiance of the smoke, times the weight. A sample divides the one by the
 * other. The weight follows the extinction in thin smoke, and levels off in thick: otherwise the
 * dark cells inside a billow would outweigh its lit skin, and draw contours on it. */
enum {
    VOXEL_WEIGHT = 3,
    VOXEL_EXTINCTION,  /* per reference length */
    VOXEL_TEMPERATURE, /* K above ambient */
    VOXEL_BURN_RATE,   /* fuel per second */
    VOXEL_CHANNELS = 8 /* the last is unused */
};

#define MIN_VOXEL_WEIGHT 1e-12f /* added to a weight that is divided by */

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

#endif
