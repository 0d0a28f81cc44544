/* Notes about forces and masks that will do nothing. */
#ifndef TOOLS_LIB_SCENE_FILE_FORCE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_FORCE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_force_advice(const Scene *scene);

#endif
