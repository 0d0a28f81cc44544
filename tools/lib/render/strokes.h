/* Strokes draw bodies, spray and arrows at the picture's full resolution, since such thin things
 * would blur in the layers. They are painted in order, each over those before it. */
#ifndef TOOLS_LIB_RENDER_STROKES_H
#define TOOLS_LIB_RENDER_STROKES_H

#include "tools/lib/render/finish.h"

/* All but a facet are line segments with round ends. */
typedef enum StrokeKind {
    STROKE_PLAIN,       /* of one colour */
    STROKE_STREAK,      /* fades towards `from` */
    STROKE_SPARK,       /* a streak in a halo, which takes up most of the radius */
    STROKE_SHADOW,      /* darkens what is under it by its alpha, and less towards its edge */
    STROKE_RING_SHADOW, /* likewise, but it spares the ball in its middle */
    STROKE_BALL, /* a lit sphere, which moves from one end to the other during the exposure */
    STROKE_FACET /* a lit triangle; `from` and `to` are the corners of its bounding box */
} StrokeKind;

#define SPARK_HALO 4.0f  /* a spark's radius over that of its bright core */
#define RING_SHADOW 1.6f /* a ring shadow's radius over its ball's */

struct Stroke {
    rgba color;                   /* premultiplied, so with an alpha of 0 it only adds light */
    float from[2], to[2], radius; /* pixels */
    float depth;                  /* m, increasing towards the eye */
    StrokeKind kind;
    int32_t surface; /* of a ball or a facet: its index in the frame's surfaces */
};

/* A corner of a facet. What it holds is interpolated across the facet. */
typedef struct Corner {
    float pixel[2];
    float tilt[2]; /* the normal's components to the right and up */
    float strand;  /* on a rope, whole numbers lie in the grooves between its strands */
    /* In a mesh that knows its outline, that lies `half_width` pixels either side of a line, from
     * which this corner is `offset` pixels away. The mesh fades out over its last pixel. */
    float offset, half_width;
} Corner;

/* What a lit stroke has besides. Its colour is then its albedo, and its alpha is its opacity
 * in 2D. In 3D that is the share of it that shows through what the layers have in front. */
struct Surface {
    Lighting light;
    Finish finish;
    float groove_depth; /* from 0 to 1 */
    bool knows_outline;
    Corner corners[3]; /* of a facet */
};

/* Make room for `count` more strokes, or for as many strokes that each have a surface. */
bool reserve_strokes(Frame *frame, size_t count);
bool reserve_lit_strokes(Frame *frame, size_t count);

/* Appends a plain stroke, for which there must be room. Its ends and radius are in metres, but it
 * is at least `min_pixels` in radius. A stroke with an end behind the eye is dropped; the caller
 * may still write to the result. */
Stroke *add_stroke(Frame *frame, const float from[3], const float to[3], float radius,
                   float min_pixels, rgba color);

/* Append a lit stroke, for which there must be room. A ball is placed as add_stroke places it. */
void add_ball(Frame *frame, const float from[3], const float to[3], float radius, rgba color,
              const Surface *surface);
void add_facet(Frame *frame, const Surface *surface, rgba color, float depth);

/* Whether a point is more than `margin` metres behind the first surface that was ray traced. */
bool is_behind_surface(const Frame *frame, const float position[3], float margin);

/* Returns the fraction of a point's light that gets through what is in front of it. */
float transmittance_to_eye(const Frame *frame, const float position[3]);

/* Returns the factor on the colour of a body's ball k. */
float ball_brightness(int k);

/* Draws every stroke on the picture's rows `first` to `end - 1`, which `rows` holds. */
void draw_strokes(const Frame *frame, int first, int end, rgba *rows);

#endif
