#ifndef ENGINE_OBJECTS_SWEEPING_H
#define ENGINE_OBJECTS_SWEEPING_H

#include "engine/sim.h"

/* Before the solids follow an obstacle's move: gives each cell that it passed over the contents of
 * the place that lay the same way from it before. So smoke stays on its side of a moving wall, and
 * what a solid uncovers is filled from behind. */
void refill_swept_cells(flue_sim *sim, const Object *obstacle);

#endif
