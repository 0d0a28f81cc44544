#ifndef ENGINE_FLUID_COMBUSTION_H
#define ENGINE_FLUID_COMBUSTION_H

#include "engine/sim.h"

/* Burns fuel, leaves FLAME for the projection to expand, and lets hot gas radiate. */
void burn(flue_sim *sim, float dt);

/* Fuel times volume that the last burn used. The chain must have finished. */
double fuel_burnt(const flue_sim *sim);

#endif
