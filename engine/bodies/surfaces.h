/* The solids and the grid's sides, as bodies meet them. Obstacles count by their true shapes. */
#ifndef ENGINE_BODIES_SURFACES_H
#define ENGINE_BODIES_SURFACES_H

#include "engine/bodies/bodies.h"

typedef struct Surface {
    uint32_t key; /* tells it from the others, from step to step */
    float distance, normal[3], velocity[3];
} Surface;

/* Lists up to `most` solids within `reach` of a point, the nearest first, and returns how many. */
int solids_near(const Bodies *bodies, const float point[3], float reach, Surface *found, int most);

/* Stops a point of this radius at the first solid on its way from `from`, and then at the sides of
 * the grid that are in the mask `walls`, and bounces it. True if it met any. */
bool collide(const Bodies *bodies, const flue_body *def, float radius, unsigned walls,
             const float from[3], float position[3], float velocity[3]);

#endif
