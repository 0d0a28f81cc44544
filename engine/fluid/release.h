/* A forecast of how an emitter's gas swells and rises, for a grid that follows it. */
#ifndef ENGINE_FLUID_RELEASE_H
#define ENGINE_FLUID_RELEASE_H

#include "engine/domain/domain.h"
#include "engine/objects/fuels.h"
#include "engine/objects/objects.h"

/* What an emitter's gas does by itself in some seconds. */
typedef struct Release {
    double added_volume;   /* cells */
    float sinking, rising; /* m/s^2 upwards; of its heaviest gas, and of its lightest */
} Release;

Release release_of(const Domain *domain, const Objects *objects, const Object *object,
                   const flue_settings *settings, float seconds);

/* The volumes that a cell gains as a unit of fuel comes in and burns, in the physical model. */
float swelling_per_fuel(const flue_settings *settings);

#endif
