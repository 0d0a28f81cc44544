/* The panel that the tab key shows: pages of knobs, and the time of each stage. */
#ifndef VIEWER_PANEL_H
#define VIEWER_PANEL_H

#include "viewer/viewer.h"

/* Draws the panel downwards from the layout's row, and keeps its scrolling within the page. */
void draw_panel(Viewer *viewer, Layout layout);

#endif
