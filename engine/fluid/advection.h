/* Advection: dq/dt + u . grad q = -k q, for the velocity and every carried field. */
#ifndef ENGINE_FLUID_ADVECTION_H
#define ENGINE_FLUID_ADVECTION_H

#include "engine/fluid/transport.h"

/* Carries the fields along the flow for dt, and lets them decay. The velocity that is carried first
 * takes `pressure_weight` times the gradient of the last step's pressure. `solids_move` says that
 * an obstacle moves in this step or did in the last. Returns the totals to restore after that. */
Totals advect(Domain *domain, const TransportRows *rows, const flue_settings *settings, float dt,
              float pressure_weight, bool solids_move);

/* How many scratch arrays that takes, in a domain with these fields. */
int advection_scratch_count(int dim, FieldSet fields, const flue_settings *settings);

#endif
