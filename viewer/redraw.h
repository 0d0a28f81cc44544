/* Bringing the window up to date, at a quality that the machine has time for. */
#ifndef VIEWER_REDRAW_H
#define VIEWER_REDRAW_H

#include "viewer/viewer.h"

/* Renders the scene and draws the overlay, each only if it has changed, and shows the result. */
bool redraw(Viewer *viewer, Problem *problem);

#endif
