/* The optical properties of a cell, in 2D and 3D alike: how much light it scatters, blocks and
 * emits.
 *
 * All are given per reference length, which is a quarter of the grid's height. So a scene looks the
 * same at any size and resolution. */
#ifndef TOOLS_LIB_RENDER_MATERIAL_H
#define TOOLS_LIB_RENDER_MATERIAL_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/optics.h"

enum { REFERENCE_LENGTHS_PER_HEIGHT = 4 };

/* Solids are drawn this many cells thicker, so that a wall thinner than a cell shows. */
#define SOLID_DILATION 0.5f

#define MAX_MOTION_WEIGHT 100.0f /* a cell is opaque long before this */

/* Returns the sun's transmittance to each cell: the fraction of its light that arrives there. The
 * array is packed, x fastest, and belongs to the renderer. Returns NULL if memory runs out. */
const float *compute_sun_transmittance(Frame *frame);

/* The two halves of compute_sun_transmittance, for a caller with work to do beside the second. */
float *allocate_sun_transmittance(Frame *frame);
void fill_sun_transmittance(const Frame *frame, float *transmittance);

/* Returns 1 - exp(-optical_depth) within 2%, from a cubic fit of exp that needs no library call. */
INLINE float opacity_of_depth(float optical_depth) {
    const float exp_minus_one =
        optical_depth * (1 + optical_depth * (0.48f + optical_depth * 0.235f));
    return exp_minus_one / (1 + exp_minus_one);
}

/* Returns the factor, from 0 to 1, by which `look.fade` thins the scene out towards the grid's top
 * and sides, for the cell at `coordinate` along an axis. */
INLINE float boundary_fade(const Frame *frame, int axis, int coordinate) {
    const int cells = frame->info.cells[axis];
    const int to_upper_side = cells - 1 - coordinate;
    const bool is_vertical = axis == 1; /* nothing fades at the floor */
    const float distance = (float)(is_vertical ? to_upper_side : MIN(coordinate, to_upper_side));
    return frame->look.fade > 0 && cells > 1
               ? smoothstep(distance / (frame->look.fade * (float)cells))
               : 1;
}

/* Returns cell i's scattering coefficient in red, green and blue, and its extinction coefficient in
 * alpha. The first is the albedo times the second. */
INLINE rgba smoke_at(const Frame *frame, ptrdiff_t i) {
    const flue_view *fields = frame->fields;
    const float density = MAX(fields[FLUE_FIELD_DENSITY].data[i], 0.0f);
    rgba smoke = {density, density, density, density};
    if (fields[FLUE_FIELD_RED].data) {
        smoke = (rgba){fields[FLUE_FIELD_RED].data[i], fields[FLUE_FIELD_GREEN].data[i],
                       fields[FLUE_FIELD_BLUE].data[i], density};
    }
    return smoke_of(frame->material, smoke, field_at(&fields[FLUE_FIELD_TEMPERATURE], i),
                    field_at(&fields[FLUE_FIELD_FUEL], i));
}

INLINE rgba emission(const Frame *frame, float temperature, float burn_rate) {
    return flame_of(frame->material, temperature, burn_rate);
}

/* Returns a velocity in pixels per second, right and down, with an alpha of 1. */
INLINE rgba motion_in_pixels(const Frame *frame, const float velocity[3]) {
    const Camera *camera = &frame->camera;
    return (rgba){dot3(velocity, camera->right) * camera->scale,
                  -dot3(velocity, camera->up) * camera->scale, 0, 1};
}

/* Replaces smoke_at for PASS_MOTION. The "colour" is the velocity in pixels per second, and the
 * "extinction" is a weight that counts flame as well as smoke. Ordinary shading then averages the
 * velocity of whatever is visible in a pixel. */
INLINE rgba motion_at(const Frame *frame, ptrdiff_t i) {
    const float velocity[3] = {velocity_at(frame, 0, i), velocity_at(frame, 1, i),
                               velocity_at(frame, 2, i)};
    const float weight =
        smoke_at(frame, i)[CHANNEL_ALPHA] +
        brightest_channel(emission(frame, field_at(&frame->fields[FLUE_FIELD_TEMPERATURE], i),
                                   field_at(&frame->fields[FLUE_FIELD_FLAME], i)));
    return motion_in_pixels(frame, velocity) * MIN(weight, MAX_MOTION_WEIGHT);
}

#endif
