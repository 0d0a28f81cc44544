/* Notes on times at which nothing will happen. */
#ifndef TOOLS_LIB_SCENE_FILE_TIME_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_TIME_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_time_advice(const Scene *scene);

#endif
