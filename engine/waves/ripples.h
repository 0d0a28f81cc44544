/* Dents in the surface, from strokes and drops. They keep the volume. */
#ifndef ENGINE_WAVES_RIPPLES_H
#define ENGINE_WAVES_RIPPLES_H

#include "engine/waves/waves.h"

/* A trough along a segment, with a rim round it. A drop's segment is a point. */
typedef struct Dent {
    float from[2], to[2]; /* m; a row ignores y */
    float radius;         /* m, of the trough */
    float depth;          /* m; a negative one makes a mound */
} Dent;

/* No stage may be waiting. It fills no ghosts. */
void make_dent(const Waves *waves, Dent dent);

/* The dent of one of the waves' drops. */
void land_drop(const Waves *waves, float x, float y);

/* Lands the rain that falls from one time up to another, and fills the ghosts. */
void let_rain_fall(const Waves *waves, double from, double to);

#endif
