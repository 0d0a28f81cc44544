/* Open sides, through which waves leave for a sea at rest. */
#ifndef ENGINE_WAVES_OPEN_SIDES_H
#define ENGINE_WAVES_OPEN_SIDES_H

#include "engine/waves/waves.h"

/* The speed of waves in the deepest sea beyond any of them, in m/s, or 0. */
float open_side_speed(const Waves *waves);

/* Advances the velocity through them by dt. */
void radiate_through_open_sides(const Waves *waves, float dt);

/* Sets the fluxes through them, given the cells' outflows by axis and then low and high. */
void set_open_side_fluxes(const Waves *waves, float dt, float *outflow[2][2], float *const flux[2]);

#endif
