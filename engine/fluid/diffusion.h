/* Viscosity and diffusion, at the rates that the table of fields names. */
#ifndef ENGINE_FLUID_DIFFUSION_H
#define ENGINE_FLUID_DIFFUSION_H

#include "engine/domain/domain.h"

enum { DIFFUSION_SCRATCH_COUNT = 2 };

void diffuse_scalars(Domain *domain, const flue_settings *settings, float dt);
void diffuse_velocity(Domain *domain, const flue_settings *settings, float dt);

#endif
