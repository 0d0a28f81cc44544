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

/* Returns a copy of an item with its `start` and `stop` in the library's time. One that has no
 * `start` is on throughout the run-up. Its path is left in the take's time. */
Item with_library_times(const Scene *scene, const Item *item);

#endif
