/* The physical model's mixing below a cell. */
#ifndef ENGINE_FLUID_MIXING_H
#define ENGINE_FLUID_MIXING_H

#include "engine/domain/domain.h"

/* Returns a scratch array with the speed of the eddies that are smaller than a cell, in m/s. It
 * reads the warmth. */
float *borrow_eddy_speed(Domain *domain);

/* Lets those eddies mix the transported fields for dt. */
void mix_gas(Domain *domain, const flue_settings *settings, const float *eddy_speed, float dt);

#endif
