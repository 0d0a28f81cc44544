/* The rate at which the air gains volume in each cell. The projection at the end of a substep gives
 * the velocity that divergence, and the next substep's advection dilutes the smoke by it.
 *
 * Where burning is its only cause, it is the flame times a factor. Anything else that swells the
 * air, or swallows it, reserves FIELD_SWELLING and adds to that in each substep. */
#ifndef ENGINE_FLUID_SWELLING_H
#define ENGINE_FLUID_SWELLING_H

#include "engine/domain/domain.h"

/* In 1/s, it is the values times the scale. */
typedef struct Swelling {
    const float *values; /* NULL if there is none */
    float scale;
} Swelling;

Swelling swelling_of(const Domain *domain, const flue_settings *settings);

/* Sets FIELD_SWELLING, if the domain has it, to what the latest substep's burning gives. */
void start_swelling(const Domain *domain, const flue_settings *settings);

#endif
