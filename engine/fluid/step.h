/* The gas's step. */
#ifndef ENGINE_FLUID_STEP_H
#define ENGINE_FLUID_STEP_H

#include "engine/fluid/gas.h"

/* A frame that is being stepped. */
typedef struct FrameClock {
    double seconds;
    double end;  /* s */
    double left; /* s to go; exactly 0 once it is done */
} FrameClock;

/* Starts a frame of this many seconds. Call this and the next from within runtime_run. Both add
 * what they did to `stats`. */
FrameClock gas_start_frame(Gas *gas, const Objects *objects, const flue_settings *settings,
                           double seconds, flue_stats *stats);

/* Advances the gas and the objects by as much of the frame as the flow allows, and returns that
 * time. It moves the objects on, so only one gas may be stepped with them. */
double gas_substep(Gas *gas, Objects *objects, const flue_settings *settings, FrameClock *clock,
                   flue_stats *stats);

#endif
