/* Strokes are line segments with round ends. They draw bodies and arrows at the picture's full
 * resolution, since such thin things would blur in the layers. */
#ifndef TOOLS_LIB_RENDER_STROKES_H
#define TOOLS_LIB_RENDER_STROKES_H

#include "tools/lib/render/frame.h"

struct Stroke {
    rgba color;                   /* premultiplied, so with an alpha of 0 it only adds light */
    float from[2], to[2], radius; /* pixels */
    float depth;                  /* m, increasing towards the eye */
    bool is_sphere;               /* shaded as a sphere, rather than in a flat colour */
};

/* Makes room for `count` more strokes. */
bool reserve_strokes(Frame *frame, size_t count);

/* Appends a stroke, for which there must be room. Its ends and radius are in metres, but it is at
 * least `min_pixels` in radius. A stroke with an end behind the eye is dropped; the caller may
 * still write to the result. */
Stroke *add_stroke(Frame *frame, const float from[3], const float to[3], float radius,
                   float min_pixels, rgba color);

/* Whether a point is more than `margin` metres behind the first surface that was ray traced. */
bool is_behind_surface(const Frame *frame, const float position[3], float margin);

/* Returns the fraction of a point's light that gets through what is in front of it. */
float transmittance_to_eye(const Frame *frame, const float position[3]);

/* Returns the factor on the colour of a body's ball k. */
float ball_brightness(int k);

/* Draws every stroke on the picture's rows `first` to `end - 1`, which `rows` holds. */
void draw_strokes(const Frame *frame, int first, int end, rgba *rows);

#endif
