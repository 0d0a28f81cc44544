/* Notes about a scene that is valid, but is unlikely to do what its author expects. */
#ifndef TOOLS_LIB_SCENE_FILE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

/* Prints a line on standard error for each likely mistake, such as an emitter outside the grid. */
void print_advice(const Scene *scene);

#endif
