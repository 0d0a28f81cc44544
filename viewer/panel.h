/* The panel that the tab key shows: sliders, the solver's choices, and the time of each stage. */
#ifndef VIEWER_PANEL_H
#define VIEWER_PANEL_H

#include "viewer/viewer.h"

/* Draws the panel downwards from the layout's row. */
void draw_panel(const Viewer *viewer, Layout layout);

#endif
