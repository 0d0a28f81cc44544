/* The grids that detail has for a window, and where its arrays lie in their one allocation. */
#ifndef ENGINE_DETAIL_LAYOUT_H
#define ENGINE_DETAIL_LAYOUT_H

#include "engine/detail/blocks.h"

/* A copy with the grids of a window of the coarse lattice, and no arrays. */
Detail with_window(const Detail *detail, Box window);

/* Points all but the fields and the line copies into `base`, fills in the tables of interpolation,
 * and returns the bytes that they take. With a NULL base it only counts those. */
size_t lay_out_arrays(Detail *detail, char *base);

#endif
