/* What happens to liquid when a solid is put in it between steps. */
#ifndef ENGINE_LIQUID_DISPLACEMENT_H
#define ENGINE_LIQUID_DISPLACEMENT_H

#include "engine/liquid/flood.h"
#include "engine/liquid/liquids.h"

enum { DISPLACEMENT_SCRATCH_COUNT = FLOOD_SCRATCH_COUNT + 1 };

/* Moves the particles that are inside solids to the nearest air. Call it from within a run, with
 * solids that are not stale. liquids_catch_up must follow. */
void push_liquid_out_of_solids(Liquids *liquids);

#endif
