/* Ripples too small for the grid. They only tilt the normals of a moving surface in 3D, which makes
 * it sparkle and gives the floor its net of caustics. They are a sum of plane waves in space, so
 * they suit a surface that faces any way. */
#ifndef TOOLS_LIB_RENDER_RIPPLES_H
#define TOOLS_LIB_RENDER_RIPPLES_H

#include "tools/lib/render/vector.h"

enum { RIPPLE_SETS = 3 }; /* of four waves */

/* In turns per cell, by set and axis. No two are alike in direction or length, so that their sum
 * does not seem to repeat. */
static const rgba ripple_wave_numbers[RIPPLE_SETS][3] = {{{0.101f, -0.047f, 0.083f, -0.118f},
                                                          {0.031f, 0.052f, -0.071f, 0.043f},
                                                          {0.027f, 0.109f, -0.089f, -0.071f}},
                                                         {{0.052f, 0.171f, -0.193f, -0.037f},
                                                          {-0.093f, 0.064f, 0.087f, 0.121f},
                                                          {0.149f, 0.083f, 0.061f, -0.211f}},
                                                         {{0.243f, -0.187f, 0.113f, -0.331f},
                                                          {0.117f, -0.139f, 0.163f, -0.091f},
                                                          {-0.127f, 0.229f, 0.307f, -0.137f}}};

/* A smooth wave from -1 to 1 with a period of 1, which is near enough to a cosine. */
INLINE rgba wave_of(rgba turns) {
    for (int k = 0; k < 4; k++) {
        turns[k] = fabsf(2 * (turns[k] - floorf(turns[k])) - 1);
    }
    return turns * turns * (6 - 4 * turns) - 1;
}

/* Returns the ripples' slope, which is about 1 in size. `phases` is in turns, for each wave. */
INLINE Vec3 ripple_slope(Vec3 position, const rgba phases[RIPPLE_SETS]) {
    rgba slope[3] = {0};
#pragma GCC unroll 3
    for (int set = 0; set < RIPPLE_SETS; set++) {
        const rgba *numbers = ripple_wave_numbers[set];
        const rgba heights = wave_of(numbers[0] * position[0] + numbers[1] * position[1] +
                                     numbers[2] * position[2] + phases[set]) *
                             (3.6f - (float)set * 1.3f);
        for (int axis = 0; axis < 3; axis++) {
            slope[axis] += numbers[axis] * heights;
        }
    }
    return (Vec3){sum_of_four(slope[0]), sum_of_four(slope[1]), sum_of_four(slope[2]), 0};
}

#endif
