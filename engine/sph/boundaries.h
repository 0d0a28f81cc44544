/* What the grid's sides and the solids do to the particles near them. */
#ifndef ENGINE_SPH_BOUNDARIES_H
#define ENGINE_SPH_BOUNDARIES_H

#include "engine/sph/workspace.h"

/* Its context is the SphStep. */
MeetWalls meet_walls;

#endif
