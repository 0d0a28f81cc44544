/* Changing settings while the scene runs. A setting is named SECTION.KEY, as in a scene file. Those
 * of the solver go to the selected side, and those of the look to both sides. */
#ifndef VIEWER_SETTINGS_H
#define VIEWER_SETTINGS_H

#include "viewer/viewer.h"

/* Moves a setting that is a list of choices on to its next, and says which that is. */
void cycle_setting(Viewer *viewer, const char *name);

/* The same for the backtrace, unless the advection scheme has none. */
void cycle_backtrace(Viewer *viewer);

/* Gives a slider's setting the value that lies at this pixel along it. */
void set_from_slider(Viewer *viewer, const Control *slider, float pixel_x);

/* Doubles the thread count up to what the machine has, and then returns to one. */
void cycle_threads(Viewer *viewer);

#endif
