/* Regions that cross from one rank's slab into another's.
 *
 * A rank finds the regions of its own slab. Each of those that touches the slab's first or last
 * slice is a piece, and every rank has a list of all ranks' pieces, which says how they join up. A
 * piece's root then stands for the whole region. In one process there are no pieces. */
#ifndef ENGINE_FLUID_REGION_BORDERS_H
#define ENGINE_FLUID_REGION_BORDERS_H

#include "engine/fluid/regions.h"

flue_status borders_reserve(Regions *regions, const Domain *domain);
void borders_free(Regions *regions, Memory *memory);

/* Numbers and joins the pieces, and gives their roots the cells and the sides of the whole. */
void join_across_ranks(Regions *regions, const Domain *domain);

/* Adds each run's total to its root's, in the order that the runs have in the whole grid. */
void total_regions(const Regions *regions, const Domain *domain);

/* Marks each region that any rank has marked. */
void share_marks(Regions *regions, const Domain *domain);

#endif
