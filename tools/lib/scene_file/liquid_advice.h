/* Notes about a scene's liquids, taps and drains. */
#ifndef TOOLS_LIB_SCENE_FILE_LIQUID_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_LIQUID_ADVICE_H

#include "tools/lib/scene_file/scene.h"

/* Prints a note for each key that will do nothing, and for liquid that will run out of the grid. */
void print_liquid_advice(const Scene *scene);

#endif
