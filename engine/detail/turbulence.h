/* How strong the small eddies are, from the backlog's travel. */
#ifndef ENGINE_DETAIL_TURBULENCE_H
#define ENGINE_DETAIL_TURBULENCE_H

#include "engine/detail/blocks.h"

/* Leaves its measures in the spare arrays, and returns the strain: a mean of the travel's gradient,
 * over the smoke that has eddies. */
float measure_turbulence(const Detail *detail);

/* Turns those into the amplitude, for a backlog that lasted dt. Returns the furthest that the
 * eddies can move the air, in coarse cells. */
float find_amplitude(const Detail *detail, float strain, float dt);

#endif
