/* Advection: dq/dt + u . grad q = -k q, for the velocity and every carried field. */
#ifndef ENGINE_FLUID_ADVECTION_H
#define ENGINE_FLUID_ADVECTION_H

#include "engine/domain/domain.h"

/* Carries the fields along the flow for dt, and lets them decay. The velocity that is carried first
 * takes `pressure_weight` times the gradient of the last step's pressure. */
void advect(Domain *domain, const flue_settings *settings, float dt, float pressure_weight);

/* How many scratch arrays that takes, in a domain with these fields. */
int advection_scratch_count(int dim, FieldSet fields, const flue_settings *settings);

#endif
