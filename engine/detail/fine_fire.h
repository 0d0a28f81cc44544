/* The fine fields' burning, in the physical model. */
#ifndef ENGINE_DETAIL_FINE_FIRE_H
#define ENGINE_DETAIL_FINE_FIRE_H

#include "engine/detail/blocks.h"

/* Finds the fine flame, and burns for dt. The coarse fields must have been measured. */
void burn_fine_fuel(const Detail *detail, float dt);

#endif
