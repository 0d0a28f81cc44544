/* The light that a 3D fire throws on surfaces, from a few soft point lights. Positions are in fine
 * cells of the window, with the cells' centres at whole numbers (see fine_coordinate). */
#ifndef TOOLS_LIB_RENDER_FIRE_LIGHTS_H
#define TOOLS_LIB_RENDER_FIRE_LIGHTS_H

#include "tools/lib/render/image.h"

#include <math.h>

enum { MAX_FIRE_LIGHTS = 32 };

/* Stands for the fire in one region of the box. */
typedef struct FireLight {
    float position[3];
    float intensity;      /* of its brightest channel, times cells squared */
    float radius_squared; /* added to squared distances, so that its light is finite everywhere */
} FireLight;

typedef struct FireLights {
    rgba color; /* of them all; its brightest channel is 1, and its alpha 0 */
    FireLight list[MAX_FIRE_LIGHTS];
    int count;
} FireLights;

/* A surface takes SURFACE_FILL + SURFACE_GAIN * cosine of a fire light. The fill keeps the side
 * away from the fire from being black. */
#define SURFACE_FILL 0.1f
#define SURFACE_GAIN 2

/* Returns that factor, for a light that is `height` above the surface along its normal. */
INLINE float surface_facing(float height, float distance_squared) {
    return SURFACE_FILL + SURFACE_GAIN * MAX(height, 0.0f) / sqrtf(distance_squared);
}

/* Returns the fire's light on a surface, or from all round if `normal` is NULL. */
rgba firelight_at(const FireLights *lights, const float position[3], const float *normal);

#endif
