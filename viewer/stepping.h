/* Advancing the simulation. Simulated time follows the clock in frames of a fixed length. A machine
 * that cannot keep up runs in slow motion, and does not try to make up the lost time later. */
#ifndef VIEWER_STEPPING_H
#define VIEWER_STEPPING_H

#include "viewer/viewer.h"

/* Stepping breaks off for a picture after about this long, so that the window stays responsive. */
#define MAX_SECONDS_BETWEEN_PICTURES (1.0 / 30)

/* Simulates one frame and shows any warning. A failure pauses the viewer. */
void step_one_frame(Viewer *viewer);

/* Simulates the frames that are due, the first of them at `due_at`, and returns when the next is.
 * Both are values of seconds_now(). */
double step_due_frames(Viewer *viewer, double due_at);

#endif
