/* Notes on a scene that is sound, but will not do what its writer is likely to expect. */
#ifndef TOOLS_LIB_SCENE_FILE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

/* Prints them on standard error. */
void advise(const Scene *scene);

#endif
