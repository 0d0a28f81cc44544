/* Notes on emitters that will show nothing, or nothing that moves. */
#ifndef TOOLS_LIB_SCENE_FILE_SOURCE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_SOURCE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_source_advice(const Scene *scene);

#endif
