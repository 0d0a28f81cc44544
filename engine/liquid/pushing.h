/* The forces that are objects, as they act on liquids. */
#ifndef ENGINE_LIQUID_PUSHING_H
#define ENGINE_LIQUID_PUSHING_H

#include "engine/liquid/liquids.h"

/* Changes the velocities of sorted particles by what the forces do in dt from `time`, which lies in
 * the latest substep. */
void push_particles(Liquids *liquids, double time, float dt);

#endif
