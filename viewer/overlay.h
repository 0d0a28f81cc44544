/* Everything that lies over the picture: the status line, the toolbar, dialogs and notices. */
#ifndef VIEWER_OVERLAY_H
#define VIEWER_OVERLAY_H

#include "viewer/viewer.h"

/* Copies the picture to the window's screen canvas, draws over it, and rebuilds the list of
 * controls. */
void draw_overlay(Viewer *viewer);

#endif
