#ifndef ENGINE_FLUID_PROJECTION_H
#define ENGINE_FLUID_PROJECTION_H

#include "engine/sim.h"

/* Removes the velocity's divergence, all but that of expansion. The velocity already has `carried`
 * times the last pressure in it; `lasting` times the pressure found now joins that for next time.
 */
void project(flue_sim *sim, float carried, float lasting);

/* The same after a change from outside the step, which is no part of the carried pressure. */
void settle(flue_sim *sim);

/* The first part of a projection alone: fills b. */
void find_divergence(flue_sim *sim, float carried, float *b);

#endif
