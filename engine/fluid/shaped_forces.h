/* The forces that are objects, as they act on the air's velocity. */
#ifndef ENGINE_FLUID_SHAPED_FORCES_H
#define ENGINE_FLUID_SHAPED_FORCES_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Applies them for the latest substep. The velocity has had its buoyancy, and `pressure_weight`
 * times the gradient of the old pressure. */
void apply_shaped_forces(Domain *domain, const Objects *objects, const flue_settings *settings,
                         float pressure_weight);

#endif
