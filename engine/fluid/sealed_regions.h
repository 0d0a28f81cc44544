/* A sealed region, one with no open side, cannot gain or lose volume: its Poisson equation has a
 * solution only if its right-hand side adds up to zero. So whatever flows or expands into it is
 * taken as compressing all of it alike. */
#ifndef ENGINE_FLUID_SEALED_REGIONS_H
#define ENGINE_FLUID_SEALED_REGIONS_H

#include "engine/fluid/regions.h"

/* Subtracts each sealed region's mean from the split rows of b. Returns FLUE_WARN_TRAPPED_INFLOW if
 * an inflow feeds such a region, and otherwise 0. */
uint32_t balance_sealed_regions(Regions *regions, const Domain *domain, float *b);

#endif
