/* How points and shapes lie against the solids' true surfaces, which are finer than the cells.
 * Lengths are in cells, and the solids must not be stale.
 *
 * On slabs, all ranks must call shared_distance_to_solids, may_be_near_solid and exposed_fraction
 * together. The rest see painted walls only within the halo of the solids. */
#ifndef ENGINE_OBJECTS_CLEARANCE_H
#define ENGINE_OBJECTS_CLEARANCE_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Interpolates the distance to the painted walls, which the domain must have. */
float painted_distance(const Domain *domain, const float point[3]);

/* The signed distance to one obstacle, or to the painted walls if `obstacle` is NULL. */
float solid_distance(const Domain *domain, const Object *obstacle, const float point[3]);

/* The signed distance to the nearest solid, or `reach` if that is less. */
float distance_to_solids(const Domain *domain, const Objects *objects, const float point[3],
                         float reach);

/* The same for a point in any slab, whose owner tells the other ranks. */
float shared_distance_to_solids(const Domain *domain, const Objects *objects, const float point[3],
                                float reach);

/* False only if no solid is within `reach` of a point. */
bool may_be_near_solid(const Domain *domain, const Objects *objects, const float point[3],
                       float reach);

/* The direction out of an obstacle or the walls, from differences over `step` on either side of a
 * point. */
void solid_normal(const Domain *domain, const Object *obstacle, const float point[3], float step,
                  float normal[3]);

/* The step of the central differences that give the normal at this distance from an exact shape.
 * It is about that distance, so that it does not reach across a thin one. */
float gradient_step(float distance);

/* Whether a point lies inside a solid, and not just on its surface. */
bool is_inside_solid(const Domain *domain, const Objects *objects, const float point[3]);

/* The fraction of a shape's volume that no solid covers, to about 1%. */
float exposed_fraction(const Domain *domain, const Objects *objects, const Shape *shape);

#endif
