/* A 3D scene made ready for rays. Positions are in cells, with cell centres at whole numbers. */
#ifndef TOOLS_LIB_RENDER_VOLUME_H
#define TOOLS_LIB_RENDER_VOLUME_H

#include "tools/lib/render/material.h"

enum { BRICK = 4, BORDER = 2, MOST_LAMPS = 27 };

/* Lit colour times depth (0 to 2), depth, temperature, burning, solidity and a spare.
 * All are zero in empty air, and in the border round the grid. */
typedef float Voxel __attribute__((vector_size(32)));
enum { VOXEL_DEPTH = 3, VOXEL_TEMPERATURE, VOXEL_BURNING, VOXEL_SOLIDITY };

#define GLOWS 350.0f       /* K, below which gas gives off no light that shows */
#define SOLID_SURFACE 1.5f /* solidity is this, less the distance to a solid's skin */

/* Part of the fire, as a soft point of light. */
typedef struct Lamp {
    float place[3], power, size_squared;
} Lamp;

typedef struct Volume {
    Voxel *voxels; /* at cell (0, 0, 0) */
    ptrdiff_t stride[3];
    uint8_t *clear; /* per brick, how many bricks away the nearest with anything in it is */
    int bricks[3];
    const float *sunlight;
    float *firelight; /* at the corners of bricks */
    Lamp lamps[MOST_LAMPS];
    int lamp_count;
    rgba fire_color;
} Volume;

bool volume_prepare(Frame *frame, Volume *volume);

/* Light from the fire on a surface, or from all round if `normal` is NULL. */
float firelight_at(const Volume *volume, const float place[3], const float *normal);

/* Interpolates a packed array, continuing its edges. */
float sample_packed(const float *values, const int count[3], const float place[3]);

#endif
