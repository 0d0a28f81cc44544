/* The gas's step. */
#ifndef ENGINE_FLUID_STEP_H
#define ENGINE_FLUID_STEP_H

#include "engine/fluid/gas.h"

/* Advances the gas and the objects by one frame of this many seconds, in as many substeps as the
 * flow needs, and adds what it did to `stats`. Call it from within runtime_run. It moves the
 * objects on, so only one gas may be stepped with them. */
void gas_step(Gas *gas, Objects *objects, const flue_settings *settings, double frame,
              flue_stats *stats);

#endif
