#ifndef ENGINE_FLUID_ADVECTION_H
#define ENGINE_FLUID_ADVECTION_H

#include "engine/sim.h"

/* Carries every field along the flow for dt, and lets smoke and heat decay. The velocity first
 * takes `kick` times the carried pressure's impulse. */
void advect(flue_sim *sim, float dt, float kick);

/* How many scratch arrays that takes. No other stage needs more. */
int advection_scratch(int dim, Roles roles, const flue_settings *settings);

#endif
