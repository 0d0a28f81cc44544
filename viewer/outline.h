/* Guides that are drawn over the picture: emitters, forces, the grid's box, and the window of a
 * grid that follows the smoke. */
#ifndef VIEWER_OUTLINE_H
#define VIEWER_OUTLINE_H

#include "viewer/viewer.h"

/* Draws on the screen, for each side. */
void draw_outlines(const Viewer *viewer);

#endif
