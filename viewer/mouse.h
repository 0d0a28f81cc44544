/* The mouse. A press starts a gesture, motion carries it on, and a release ends it. */
#ifndef VIEWER_MOUSE_H
#define VIEWER_MOUSE_H

#include "viewer/viewer.h"

/* Acts on a motion, button or wheel event. Pass every motion event, so that a fast stroke follows
 * the pointer's whole path. */
void handle_mouse(Viewer *viewer, const SDL_Event *event);

#endif
