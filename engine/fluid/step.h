#ifndef ENGINE_FLUID_STEP_H
#define ENGINE_FLUID_STEP_H

#include "engine/sim.h"

/* Advances the grid by one frame, in as many substeps as the flow needs. The team must be led. */
void fluid_step(flue_sim *sim, double frame);

#endif
