/* What the stages that draw a 2D gas share. The scene is a slab one reference length thick, and all
 * its images cover the whole box (slice.h). */
#ifndef TOOLS_LIB_RENDER_FLAT_H
#define TOOLS_LIB_RENDER_FLAT_H

#include "tools/lib/render/finish.h"
#include "tools/lib/render/material.h"
#include "tools/lib/render/slice.h"

/* The channels of CellImages.extras. */
enum { EXTRA_TEMPERATURE, EXTRA_BURN_RATE, EXTRA_HEIGHT };

/* The channels of Frame.light_paths: the direction to the fire's light, whose third component is
 * left out, and the shares of the sun's and the sky's light that arrive. */
enum { PATH_FIRE_RIGHT, PATH_FIRE_UP, PATH_SUN, PATH_SKY };

/* The gas, at the size of its finest cells or of the picture. */
typedef struct CellImages {
    Image smoke; /* the colour times the optical depth; alpha is that depth */
    Image extras;
    Image coarse; /* see gather_coarse_slice; it has no pixels if nothing needs it */
    Image glow;   /* the flames, small and blurred, from light_2d; it has no pixels without heat */
} CellImages;

/* Smoke is shaded as if it stood out of the plane, the further the thicker it is. Returns that
 * height, which levels off at 1. */
INLINE float smoke_height(float optical_depth) {
    return optical_depth / (optical_depth + 2);
}

/* Returns the light of the slab's hot smoke, which levels off as the slab becomes opaque. */
INLINE rgba slab_glow(const Material *material, float temperature, float optical_depth) {
    const float depth = MAX(optical_depth, 0.0f);
    return smoke_glow(material, temperature, depth / (1 + depth));
}

/* Finds the light all over the box, for the frame, and multiplies the smoke's colour by it. */
bool light_2d(Frame *frame, CellImages *images);

/* Returns the light at fractions of the box's width and height, from its top left corner. */
INLINE Lighting flat_lighting(const Frame *frame, float across, float down) {
    /* A light in the plane would leave all that faces the eye black. */
    const float least_toward_eye = 0.4f;
    const float *sun = frame->toward_light;
    Lighting light = {.sun = rgb_of(frame->look.light_color),
                      .sky = rgb_of(frame->look.ambient),
                      .to_sun = normalize((Vec3){sun[0], sun[1], MAX(sun[2], least_toward_eye), 0}),
                      .to_fire = TOWARD_EYE};
    if (frame->firelight.pixels) {
        /* Solid things stand out of the slab, so some light always reaches them. */
        const float unshadowed = 0.55f;
        const rgba paths = sample_image(&frame->light_paths, across, down);
        light.sun *= mix(paths[PATH_SUN], 1, unshadowed);
        light.sky *= mix(paths[PATH_SKY], 1, unshadowed);
        light.fire = sample_image(&frame->firelight, across, down) * WHITE;
        light.to_fire = normal_from_tilt(paths[PATH_FIRE_RIGHT], paths[PATH_FIRE_UP]);
    }
    return light;
}

/* Blurs both layers along the velocity, for as long as the shutter is open. */
bool blur_layers_2d(Frame *frame, const Image *coarse);

/* Draws obstacles and walls over both layers. */
bool draw_solids_2d(Frame *frame, const Image *coarse);

#endif
