/* Regions of liquid that have no surface, where L would be singular. */
#ifndef ENGINE_POISSON_SEALED_LIQUID_H
#define ENGINE_POISSON_SEALED_LIQUID_H

#include "engine/poisson/liquid_levels.h"

/* Lists the cells of such regions, and holds the first of each at zero, as if it were air. Without
 * that, the rounding in b makes conjugate gradients diverge. The chain must be finished. */
void pin_sealed_liquid(FreeSurfaceSolver *solver);

/* Takes each region's mean off b, so that nothing flows to the cell that is held, and shifts the
 * first guess to be zero there. That may be NULL. */
void balance_sealed_liquid(const FreeSurfaceSolver *solver, float *b, float *guess);

#endif
