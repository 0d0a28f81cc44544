/* Detail on a grid that is cut into slabs.
 *
 * The coarse arrays are cut as the gas is. A rank owns whole layers of fine blocks, and whole
 * coarse cells under them, so its fine slab may start a little before its coarse one, and may be
 * empty. The motion grid is never sent: each rank finds the nodes that its own blocks read.
 *
 * All ranks must make each of these calls. In one process they do nothing. */
#ifndef ENGINE_DETAIL_FINE_SLABS_H
#define ENGINE_DETAIL_FINE_SLABS_H

#include "engine/detail/blocks.h"

/* Cuts the fine grid and the motion grid to suit the coarse one, and makes the two other grids that
 * say who owns what. It sends nothing. */
void cut_fine_grids(Detail *detail);

/* Finishes the chain, and fetches what the rank's blocks interpolate from these coarse arrays. Any
 * may be NULL. */
void fetch_for_blocks(const Detail *detail, const float *const *arrays, int count);

static inline void fetch_one_for_blocks(const Detail *detail, const float *array) {
    fetch_for_blocks(detail, &array, 1);
}

/* The same for an array that is added, and the extents of its rows. */
void fetch_added_for_blocks(const Detail *detail, const float *added);

/* Hands an array that was written under the rank's blocks to the owners of those coarse cells. */
void return_from_blocks(const Detail *detail, const float *values);

/* The layers of blocks within a reach of the rank's own. They are in two runs if they pass round a
 * periodic side, and otherwise the second is empty. It sends nothing. */
typedef struct LayerRuns {
    Slices run[2];
} LayerRuns;

LayerRuns layers_round_slab(const Detail *detail, int reach);

/* Makes sure of the coarse solids for the masks of blocks so many layers from the rank's own. */
void hold_solids_for_blocks(const Detail *detail, int reach);

/* Before a sweep across the slabs, whose samples depend on fine cells up to `reach` away. The first
 * fetches which blocks are occupied, and the second then fetches the carried fields in those. */
void fetch_occupancy(const Detail *detail, int reach);
void fetch_occupied_blocks(const Detail *detail, int reach);

#endif
