/* The cells that a moving obstacle passes over. */
#ifndef ENGINE_OBJECTS_SWEPT_CELLS_H
#define ENGINE_OBJECTS_SWEPT_CELLS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Gives each cell that the obstacle passed over in the latest substep the carried fields from the
 * point that had the same place relative to it before. So smoke stays on its side of a moving wall,
 * and what a solid uncovers is filled from behind. Call it after the obstacles are indexed,
 * and before the solids follow the move. */
void refill_swept_cells(Domain *domain, const Objects *objects, const Object *obstacle);

/* How many scratch arrays that takes, in a domain with these fields. */
int refill_scratch_count(FieldSet fields);

#endif
