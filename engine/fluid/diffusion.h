#ifndef ENGINE_FLUID_DIFFUSION_H
#define ENGINE_FLUID_DIFFUSION_H

#include "engine/sim.h"

void diffuse_scalars(flue_sim *sim, float dt);
void diffuse_velocity(flue_sim *sim, float dt);

#endif
