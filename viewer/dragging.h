/* Picking up emitters, obstacles and bodies with the pointer, and moving them. */
#ifndef VIEWER_DRAGGING_H
#define VIEWER_DRAGGING_H

#include "viewer/viewer.h"

/* Starts a dragging gesture on whatever is under the pointer, and returns false if nothing is. The
 * drag tool takes anything, and the shape tool takes only bodies. */
bool drag_begin(Viewer *viewer, const Camera *camera);

/* Moves what is being dragged, given the pointer's new place in the scene. */
void drag_to(Viewer *viewer, const float point[3]);

/* Lets go of a body's point, which keeps the velocity that it has. */
void drag_release_body(Viewer *viewer);

/* Moves an object that is dragged through water by one frame's way. Call it before each frame. */
void drag_tow(Viewer *viewer);

#endif
