/* A scene's clocks. The take is what is simulated, in steps of one frame's length, and its time is
 * negative during the run-up. The library's time starts with the run-up. The film is what is shown.
 * Its frames are counted from 1, whatever the numbers of their files. */
#ifndef TOOLS_LIB_SCENE_FILE_TIMING_H
#define TOOLS_LIB_SCENE_FILE_TIMING_H

#include "tools/lib/scene_file/scene.h"

/* The number in the names of a frame's files, and in messages about it. */
static inline int frame_number(const Scene *scene, int frame) {
    return scene->first_frame - 1 + frame;
}

/* Converts a time of the take, in seconds, to the library's. */
static inline double library_time(const Scene *scene, double take_time) {
    return take_time + scene->run_up_steps * scene->frame_seconds;
}

/* The speed of the take at a time of the film, and its mean between two. */
double speed_at(const Scene *scene, double film_time);
double mean_speed(const Scene *scene, double from, double to);

/* A frame's position is the time of the take that it shows, in steps. This returns how far that is
 * from the position of the frame before. */
double steps_in_frame(const Scene *scene, int frame);
double position_of_frame(const Scene *scene, int frame);

/* Speeds are floats, so ten frames at 0.1 come only near to one step. This returns the whole number
 * that a position was meant to be, if there is one, and otherwise the position. */
double snapped_position(double position);

/* Whether any frame may lie between two steps of the take. */
bool needs_look_ahead(const Scene *scene);

/* Counts the steps of the run-up, and moves to its beginning the events that have no `time`. Call
 * it before the items are sorted. */
bool resolve_run_up(Scene *scene, Problem *problem);

/* Returns a copy of an item with its `start` and `stop` in the library's time. One that has no
 * `start` is on throughout the run-up. Its path is left in the take's time. */
Item with_library_times(const Scene *scene, const Item *item);

#endif
