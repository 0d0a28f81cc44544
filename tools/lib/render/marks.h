/* Adding marks to a frame. */
#ifndef TOOLS_LIB_RENDER_MARKS_H
#define TOOLS_LIB_RENDER_MARKS_H

#include "tools/lib/render/frame.h"

/* Makes room for `count` more. */
bool reserve_marks(Frame *frame, size_t count);

/* A mark between two points in metres, at least `least_pixels` in radius. */
Mark *add_mark(Frame *frame, const float from[3], const float to[3], float radius,
               float least_pixels, rgba color);

bool place_bodies(Frame *frame);

#endif
