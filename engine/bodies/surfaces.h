/* Collisions of bodies with solids and with the lattice's sides. An obstacle counts by its exact
 * shape, and not by the cells that it covers. */
#ifndef ENGINE_BODIES_SURFACES_H
#define ENGINE_BODIES_SURFACES_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Has the bit 1 << side for each of FLUE_LEFT to FLUE_FRONT that it holds. */
typedef unsigned SideSet;
enum { SIDE_COUNT = 6, ALL_SIDES = (1 << SIDE_COUNT) - 1 };

/* The part of a solid or a side that is nearest to some point. */
typedef struct Surface {
    /* Identifies it from step to step: a side's number, SIDE_COUNT for the painted walls, or
     * SIDE_COUNT plus an obstacle's id. */
    uint32_t key;
    float distance;    /* m; negative if the point is inside */
    float normal[3];   /* out of the solid */
    float velocity[3]; /* m/s */
} Surface;

/* Lists up to `capacity` solids within `reach` metres of a point, the nearest first. Returns how
 * many it listed. */
int find_solids_near(const Domain *air, const Objects *objects, const float point[3], float reach,
                     Surface *found, int capacity);

/* Corrects the position and velocity of a point of this radius that has just moved from `start`. It
 * bounces off the solids on its way, and then off the sides in `walls`, with the restitution and
 * friction in `def`. Returns whether it hit anything. */
bool collide_point(const Domain *air, const Objects *objects, const flue_body *def, float radius,
                   SideSet walls, const float start[3], float position[3], float velocity[3]);

#endif
