/* Outlines the window of a grid that follows the smoke. */
#ifndef VIEWER_OUTLINE_H
#define VIEWER_OUTLINE_H

#include "viewer/viewer.h"

/* Draws on the screen, for each side whose grid follows. */
void draw_window_outlines(const Viewer *viewer);

#endif
