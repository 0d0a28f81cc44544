/* Solids at the fine size. A block's mask is found when smoke first comes near it, and is kept
 * until the solids there change. */
#ifndef ENGINE_DETAIL_FINE_SOLIDS_H
#define ENGINE_DETAIL_FINE_SOLIDS_H

#include "engine/detail/blocks.h"

/* Coarse cells. A centre that is further from solids has no solid fine cell near it, and none of
 * its neighbours lies across a wall. */
#define CLEAR_OF_SOLIDS 1.75f

/* Bits of Detail.solid_flags. */
enum { MASK_IS_KNOWN = 1, HAS_ANY_SOLID = 2, HAS_STILL_SOLID = 4 };

/* A shape of the coarse lattice, in the fine one. */
Shape refined_shape(const Detail *detail, Shape shape);

/* The first forgets all masks if the coarse solids have changed since either was last called. It
 * comes before any use of them, so on slabs it also fetches the solids under the rank's blocks. The
 * second follows a substep, and forgets only those round the obstacles that changed in it. */
void forget_stale_masks(Detail *detail);
void forget_masks_of_moved(Detail *detail);

/* A block's flags, and its mask if it has a solid. Only one thread at a time may ask for a block.
 */
unsigned find_solid_mask(const Detail *detail, const int block[3]);

/* Zeroes the fields inside solids. */
void empty_fine_solids(const Detail *detail);

/* A coarse field's value at a cell, for interpolation to spread. Near a solid it is the least in
 * magnitude of those round it, so that nothing reaches the clean side of a thin wall. */
float value_beside_solids(const Detail *detail, const float *values, const int at[3]);

#endif
