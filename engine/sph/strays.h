/* Particles that have strayed into another liquid. */
#ifndef ENGINE_SPH_STRAYS_H
#define ENGINE_SPH_STRAYS_H

#include "engine/liquid/liquids.h"

/* Lets strays rise or sink towards their own liquid. The particles must be sorted, and stay so. */
void return_strays(Liquids *liquids, LiquidStep step);

#endif
