/* The main loop: wait for input or the next frame, act on the input, step, and redraw. */
#ifndef VIEWER_EVENT_LOOP_H
#define VIEWER_EVENT_LOOP_H

#include "viewer/viewer.h"

/* Runs until the user quits. It fails only if it cannot draw: other errors show in the window. */
bool run_event_loop(Viewer *viewer, Problem *problem);

#endif
