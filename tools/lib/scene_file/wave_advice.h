/* Notes on a scene of waves. */
#ifndef TOOLS_LIB_SCENE_FILE_WAVE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_WAVE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_wave_advice(const Scene *scene);

#endif
