#ifndef ENGINE_FLUID_FORCES_H
#define ENGINE_FLUID_FORCES_H

#include "engine/sim.h"

/* Buoyancy, confinement, turbulence, wind and drag, and `kick` times the carried pressure. */
void apply_forces(flue_sim *sim, float dt, float kick);

/* Noise with features of `size` metres that change `rate` times a second, as it is at `time`. */
Noise noise_at_time(const flue_sim *sim, float size, float rate, int32_t seed, double time);

#endif
