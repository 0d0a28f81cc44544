/* The flow that carries the fine fields: the coarse one, and eddies that go along with it. */
#ifndef ENGINE_DETAIL_FINE_FLOW_H
#define ENGINE_DETAIL_FINE_FLOW_H

#include "engine/detail/blocks.h"

/* Adds a substep of the coarse velocity to the backlog's travel. */
void record_travel(const Detail *detail, float dt);

/* Advects and diffuses the fine fields through the backlog, which lasted dt. Returns the strain in
 * that time, as measure_turbulence does. */
float advect_fine_fields(Detail *detail, float dt);

#endif
