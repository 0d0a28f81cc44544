/* The physical model's mixing below a cell. */
#ifndef ENGINE_FLUID_MIXING_H
#define ENGINE_FLUID_MIXING_H

#include "engine/domain/domain.h"

/* Sets FIELD_EDDY_SPEED, for the eddies that are smaller than a cell. It reads the warmth. */
void find_eddy_speed(const Domain *domain);

/* Lets those eddies mix the transported fields for dt. */
void mix_gas(Domain *domain, const flue_settings *settings, float dt);

#endif
