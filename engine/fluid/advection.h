/* Advection: dq/dt + u . grad q = -k q, for the velocity and every carried field. */
#ifndef ENGINE_FLUID_ADVECTION_H
#define ENGINE_FLUID_ADVECTION_H

#include "engine/fluid/transport.h"

/* Carries the fields along the flow, and lets them decay. Returns the totals to restore once the
 * solids have moved. */
Totals advect(Domain *domain, const TransportRows *rows, const flue_settings *settings,
              AdvectionStep step);

/* How many scratch arrays that takes, in a domain with these fields. */
int advection_scratch_count(int dim, FieldSet fields, const flue_settings *settings);

#endif
