/* Obstacles and painted walls, rasterised into a domain's Solids. The rows that this takes must
 * have been reserved, as solid_bounds.h describes. */
#ifndef ENGINE_OBJECTS_SOLIDS_H
#define ENGINE_OBJECTS_SOLIDS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Redoes the solids in and round a box of the lattice, and zeroes the fields inside them. */
void solids_rebuild(Domain *domain, const Objects *objects, Box changed);

/* The same from outside a run. */
void solids_rebuild_now(Domain *domain, const Objects *objects, Box changed);

/* Redoes the distance everywhere, and returns how many more rows a rebuild of everything takes,
 * which must follow. It is for solids that no shape bounds, such as those of a checkpoint. */
int solids_count_new_rows(Domain *domain, const Objects *objects);

/* Whether objects_advance moved or stopped an obstacle in or near the domain. */
bool solids_will_change(const Domain *domain, const Objects *objects);

/* Brings the solids to where objects_advance put the obstacles. */
void move_solids(Domain *domain, const Objects *objects);

/* The wall that paint_wall makes of a stroke. */
Shape wall_shape(const Shape *stroke, int dim);

/* Adds a shape to the painted walls, which the domain must have, or erases it from them. */
void paint_wall(Domain *domain, const Objects *objects, const Shape *shape, bool erases);

#endif
