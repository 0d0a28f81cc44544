/* For each square block of the layers' pixels, the depths between which its rays can meet anything.
 * A depth is in cells, from the plane of the camera's target and away from the eye. */
#ifndef TOOLS_LIB_RENDER_DEPTH_RANGES_H
#define TOOLS_LIB_RENDER_DEPTH_RANGES_H

#include "tools/lib/render/volume.h"

/* If the rays meet nothing, `nearest` is above `farthest`. */
typedef struct DepthRange {
    float nearest, farthest;
} DepthRange;

typedef struct DepthRanges {
    int block_size;    /* pixels along a side */
    int columns, rows; /* of blocks */
    DepthRange *blocks;
} DepthRanges;

/* Fills in the ranges, with blocks that are made of whole tiles of `tile_size` pixels. Their array
 * belongs to the renderer. */
bool find_depth_ranges(Frame *frame, const Volume *volume, int tile_size, DepthRanges *ranges);

INLINE DepthRange depth_range_at(const DepthRanges *ranges, int x, int y) {
    const ptrdiff_t row = y / ranges->block_size;
    return ranges->blocks[row * ranges->columns + x / ranges->block_size];
}

#endif
