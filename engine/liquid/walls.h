/* Keeps the liquids' particles inside the grid and outside the solids. A solid counts by its exact
 * shape, so no wall is too thin or too fast to hold them. */
#ifndef ENGINE_LIQUID_WALLS_H
#define ENGINE_LIQUID_WALLS_H

#include "engine/liquid/liquids.h"

/* Corrects `count` particles from `first` on, which already have their new positions and
 * velocities. Particle first + k has come from start[axis][k], in m.
 *
 * One that met a solid or a closed side slides along it, and loses its velocity into it. One that
 * passed an open side is marked as removed. `dt` is the substep, at whose end the solids are, or 0
 * for a further move at that time. Threads may call this at once on ranges of their own. */
void keep_within_walls(const Liquids *liquids, int first, int count, const float *const start[3],
                       float dt);

#endif
