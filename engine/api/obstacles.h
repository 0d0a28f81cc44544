/* What the calls on obstacles share with the step. */
#ifndef ENGINE_API_OBSTACLES_H
#define ENGINE_API_OBSTACLES_H

#include "engine/api/sim.h"

/* From within a run, after a substep: makes the obstacles appear or vanish whose time has come, and
 * asks for a projection. Detail must have caught up. Returns whether any did. */
bool start_and_stop_obstacles(flue_sim *sim);

#endif
