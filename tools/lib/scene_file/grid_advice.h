/* Notes on a scene's detail, and on a grid that follows the smoke. */
#ifndef TOOLS_LIB_SCENE_FILE_GRID_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_GRID_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_grid_advice(const Scene *scene);

#endif
