/* Changing keys while the scene runs. Those of the solver go to the selected side, and those of the
 * look and of objects to both sides. What is done to the left side is kept as a tuning. */
#ifndef VIEWER_SETTINGS_H
#define VIEWER_SETTINGS_H

#include "viewer/viewer.h"

/* Moves a button on to its next word or ramp, and says which that is. */
void cycle_knob(Viewer *viewer, const Knob *knob);

/* The same for a setting that is named SECTION.KEY. */
void cycle_setting(Viewer *viewer, const char *name);

/* Gives a slider's key the value that lies at this pixel along it, or beyond its ends. */
void set_from_slider(Viewer *viewer, const Control *slider, float pixel_x);

/* Keeps the present value of a key of the look, which has been set in some other way. */
void keep_setting(Viewer *viewer, const char *name);

/* Keeps the place that the chosen emitter or force has been dragged to. */
void keep_object_place(Viewer *viewer, const float center[3]);

/* Starts the scene again, if a key has been tuned that cannot change while it runs. */
void restart_if_needed(Viewer *viewer);

/* Doubles the thread count up to what the machine has, and then returns to one. */
void cycle_threads(Viewer *viewer);

#endif
