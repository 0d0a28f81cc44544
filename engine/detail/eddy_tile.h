/* The pattern of the small eddies: a random flow with no divergence, in a tile that repeats. */
#ifndef ENGINE_DETAIL_EDDY_TILE_H
#define ENGINE_DETAIL_EDDY_TILE_H

#include "engine/core/memory.h"
#include "kernels/detail/kernels.h"

/* The tile's octaves then have wavelengths of about 1.3, 2.5 and 5 coarse cells. The coarse flow
 * has lost most of its energy by the last. */
#define TEXELS_PER_CELL 3.0f

/* Floats in one component's tile. */
static inline size_t eddy_tile_length(int dim) {
    return (size_t)EDDY_PLANE * (dim == 3 ? EDDY_ROW : 1);
}

/* Allocates the tiles of all components, end to end. Each has a root mean square of 1. */
flue_status eddy_tiles_create(int dim, Memory *memory, float **tiles);

#endif
