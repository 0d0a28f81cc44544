/* A 3D scene, lit and packed for ray marching. Positions are in cells, with the cells' centres at
 * whole numbers. */
#ifndef TOOLS_LIB_RENDER_VOLUME_H
#define TOOLS_LIB_RENDER_VOLUME_H

#include "tools/lib/render/material.h"

enum {
    BRICK_SIZE = 4, /* cells along a brick, the block in which empty space is skipped */
    VOXEL_BORDER =
        2, /* empty voxels round the grid, which is as far as a sample's filter reaches */
    LIGHT_REGIONS_PER_AXIS = 3, /* the fire in each region of the grid becomes one point light */
    MAX_FIRE_LIGHTS = LIGHT_REGIONS_PER_AXIS * LIGHT_REGIONS_PER_AXIS * LIGHT_REGIONS_PER_AXIS
};

/* All that a ray needs from a cell, in one vector. Every channel is 0 in empty air. */
typedef float Voxel __attribute__((vector_size(32)));
enum {
    /* Channels 0 to 2 are the light scattered towards the eye, per reference length. */
    VOXEL_EXTINCTION = 3, /* per reference length */
    VOXEL_TEMPERATURE,    /* K above ambient */
    VOXEL_BURN_RATE,      /* fuel per second */
    VOXEL_SOLID_LEVEL,    /* see SURFACE_LEVEL */
    VOXEL_CHANNELS = 8    /* the last is unused */
};

/* Solids are a level set that is shifted to be 0 in open air. It is this value on a solid's drawn
 * surface, and rises by 1 per cell inwards. */
#define SURFACE_LEVEL 1.5f
#define NEAR_SURFACE_LEVEL (SURFACE_LEVEL - 0.5f) /* half a cell outside */

/* Gas that is less than this far above ambient, in K, emits no light. It is a little below the
 * first glow of blackbody.c. */
#define MIN_EMISSION_KELVIN 350.0f

/* A soft point light that stands for part of the fire. */
typedef struct FireLight {
    float position[3];
    float intensity;      /* of its red light, times cells squared */
    float radius_squared; /* added to squared distances, so that its light is finite everywhere */
} FireLight;

typedef struct Volume {
    Voxel *voxels;           /* points to cell (0, 0, 0), inside the border */
    ptrdiff_t stride[3];     /* in voxels */
    int bricks[3];           /* how many along each axis; arrays of bricks are packed, x fastest */
    uint8_t *brick_distance; /* from each brick to the nearest that is not empty, in bricks */
    const float *sun_transmittance; /* for each cell, packed */
    float *firelight;               /* firelight_at each brick's lowest corner */
    FireLight lights[MAX_FIRE_LIGHTS];
    int light_count;
    rgba fire_color; /* the colour of all the lights, with a red of 1 */
} Volume;

/* Fills in a Volume. Its arrays belong to the renderer, and last until the next picture. */
bool volume_prepare(Frame *frame, Volume *volume);

/* Fills in the volume's lights, fire colour and firelight. Its bricks must be counted already. */
bool compute_firelight(Frame *frame, Volume *volume);

/* Returns the fire's light on a surface, or on smoke if `normal` is NULL, as a multiple of
 * `fire_color`. The fire casts no shadows. */
float firelight_at(const Volume *volume, const float position[3], const float *normal);

#endif
