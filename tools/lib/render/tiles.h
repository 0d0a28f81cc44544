/* The tiles behind 2D liquids and under 3D ones, which give refraction something to bend. */
#ifndef TOOLS_LIB_RENDER_TILES_H
#define TOOLS_LIB_RENDER_TILES_H

#include "tools/lib/render/image.h"

#include <math.h>

#define GROUT_WIDTH 0.035f   /* in tiles */
#define GROUT_DARKNESS 0.45f /* the share of the light that it takes */
#define CHECKER_CONTRAST 0.13f
#define MIN_BLUR 1e-4f /* since it divides */

/* Along one axis of the tiles. */
typedef struct TileStripe {
    float grout;  /* the share of the patch that it covers */
    float parity; /* 1 or -1 on alternate tiles, and between them on a wide patch */
} TileStripe;

INLINE TileStripe tile_stripe(float position, float blur) {
    const float pair = position / 2 - floorf(position / 2); /* from 0 to 1 over two tiles */
    const float from_middle = fabsf(2 * pair - 1);
    const float to_edge = MIN(from_middle, 1 - from_middle);
    const float overlap =
        MIN(to_edge + blur / 2, GROUT_WIDTH / 2) - MAX(to_edge - blur / 2, -GROUT_WIDTH / 2);
    const float sharpness = smoothstep(1.5f - 2 * blur); /* a patch may span several tiles */
    return (TileStripe){.grout = mix(GROUT_WIDTH, MAX(overlap, 0.0f) / blur, sharpness),
                        .parity =
                            copysignf(MIN(2 * to_edge / blur, 1.0f), pair - 0.5f) * sharpness};
}

/* Returns the factor on the colour, averaged over a patch `blur` wide. All three are in tiles. */
INLINE float tile_pattern(float x, float y, float blur) {
    blur = MAX(blur, MIN_BLUR);
    const TileStripe across = tile_stripe(x, blur), along = tile_stripe(y, blur);
    const float grout = across.grout + along.grout - across.grout * along.grout;
    return (1 + CHECKER_CONTRAST * across.parity * along.parity) * (1 - GROUT_DARKNESS * grout);
}

#endif
