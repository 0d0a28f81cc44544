/* The force and the torque of the fluids on an obstacle. */
#ifndef ENGINE_FLUID_LOADS_H
#define ENGINE_FLUID_LOADS_H

#include "engine/fluid/gas.h"

/* As the latest substep left it. The chain must have finished, and the solids must not be stale. */
Load load_on_obstacle(Gas *gas, const Objects *objects, const flue_settings *settings,
                      const Object *obstacle);

/* From within a run, after a substep: adds it to the mean load of each obstacle that keeps one. The
 * first substep of a frame starts that afresh. */
void add_to_mean_loads(Gas *gas, Objects *objects, const flue_settings *settings,
                       bool starts_frame);

#endif
