/* Obstacles and painted walls, rasterised into a domain's Solids. The rows that this takes must
 * have been reserved, as solid_bounds.h describes.
 *
 * To redo the solids round one obstacle costs more the more neighbours it has. So a call that adds,
 * removes or replaces one only marks the solids as stale, and all such changes are built together
 * when something next needs them. */
#ifndef ENGINE_OBJECTS_SOLIDS_H
#define ENGINE_OBJECTS_SOLIDS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* From outside a run: zeroes the fields inside an obstacle that has just been put in its place,
 * takes the rows that it needs, and marks the solids round it as stale. */
void solids_insert(Domain *domain, const Object *obstacle);

/* Marks the solids in a box of the lattice as stale. */
void solids_invalidate(Domain *domain, Box changed);

/* Redoes the solids that are stale, which takes no more rows. Call it before reading any. */
void solids_catch_up(Domain *domain, const Objects *objects);

/* The same from outside a run. */
void solids_catch_up_now(Domain *domain, const Objects *objects);

/* The same for calls that only read the simulation, which several threads may make at once. */
void solids_catch_up_for_reading(Domain *domain, const Objects *objects);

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

/* Adds a shape to the painted walls, which the domain must have, or erases it from them. The solids
 * must not be stale. */
void paint_wall(Domain *domain, const Objects *objects, const Shape *shape, bool erases);

#endif
