/* The painting tools, from smoke to the eraser, and pouring. Each movement becomes a stroke event.
 */
#ifndef VIEWER_BRUSH_H
#define VIEWER_BRUSH_H

#include "viewer/viewer.h"

/* Returns the radius in metres. */
float brush_radius(const Viewer *viewer);

/* Paints from the end of the latest stroke to this point, with the gesture's tool. */
void brush_paint_to(Viewer *viewer, const float point[3]);

/* The same for a movement of the pointer, which may wait for the next frame. */
void brush_move_to(Viewer *viewer, const float point[3]);

/* Keeps smoke, fire or fuel flowing from a brush that is held still, and liquid from any. Call it
 * before each frame. */
void brush_keep_flowing(Viewer *viewer);

/* Chooses the next liquid, and takes up the pouring tool. */
void cycle_liquid(Viewer *viewer);

#endif
