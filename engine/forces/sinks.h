/* Sinks and bursts. A force cannot drive incompressible air towards a point or away from one, so
 * these change its volume instead, and the projection makes the flow. */
#ifndef ENGINE_FORCES_SINKS_H
#define ENGINE_FORCES_SINKS_H

#include "engine/forces/placing.h"

/* Adds their rates in the latest substep to FIELD_SWELLING, and has sinks remove what they hold.
 * Bursts dilute the smoke too, unless advection will. Returns whether any has just started or
 * stopped. */
bool run_sinks_and_bursts(const Domain *domain, const Objects *objects,
                          const flue_settings *settings);

/* What a sink or a burst does to the carried fields of a domain in some seconds. `stamp` is placed
 * in that domain's lattice. */
void thin_out_fields(const Domain *domain, const PlacedForce *placed, const Stamp *stamp,
                     float seconds);

#endif
