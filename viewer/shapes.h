/* The shape tool, which adds soft bodies and balls to the scene. */
#ifndef VIEWER_SHAPES_H
#define VIEWER_SHAPES_H

#include "viewer/viewer.h"

/* Adds a blob, a jelly, a rope or some balls, in turn, at a size that follows the brush's. */
void add_next_shape(Viewer *viewer, const float point[3]);

#endif
