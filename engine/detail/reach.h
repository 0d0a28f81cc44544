/* Finds the blocks that smoke can reach in a sweep, so that no work is done in the others. */
#ifndef ENGINE_DETAIL_REACH_H
#define ENGINE_DETAIL_REACH_H

#include "engine/detail/blocks.h"

/* Makes those the wanted blocks, for each field. `shift` is the sweep's, on the coarse grid, and
 * with the eddies it is at most `longest` coarse cells. Returns the furthest, in fine cells, that
 * any sample then depends on. */
int want_reachable_blocks(const Detail *detail, const float *shift, int axis, float longest);

#endif
