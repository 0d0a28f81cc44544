/* What the shading of gas shares in 2D and 3D, beside its optical properties in optics.h.
 *
 * Those are given per reference length, which is a quarter of the grid's height. So a scene looks
 * the same at any size and resolution. */
#ifndef TOOLS_LIB_RENDER_MATERIAL_H
#define TOOLS_LIB_RENDER_MATERIAL_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/optics.h"

enum { REFERENCE_LENGTHS_PER_HEIGHT = 4 };

/* Solids that are drawn from the cells are this many cells thicker, so that a wall thinner than a
 * cell shows. */
#define SOLID_DILATION 0.5f

#define MAX_MOTION_WEIGHT 100.0f /* a cell is opaque long before this */

/* Returns 1 - exp(-optical_depth) within 2%, from a cubic fit of exp that needs no library call. */
INLINE float opacity_of_depth(float optical_depth) {
    const float exp_minus_one =
        optical_depth * (1 + optical_depth * (0.48f + optical_depth * 0.235f));
    return exp_minus_one / (1 + exp_minus_one);
}

/* Returns a velocity in pixels per second, right and down, with an alpha of 1. */
INLINE rgba motion_in_pixels(const Frame *frame, const float velocity[3]) {
    const Camera *camera = &frame->camera;
    return (rgba){dot3(velocity, camera->right) * camera->scale,
                  -dot3(velocity, camera->up) * camera->scale, 0, 1};
}

#endif
