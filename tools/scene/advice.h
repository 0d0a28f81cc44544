/* Notes on a scene that is sound, but will not do what its writer is likely to expect. */
#ifndef TOOLS_SCENE_ADVICE_H
#define TOOLS_SCENE_ADVICE_H

#include "tools/scene/scene.h"

/* Prints them on standard error. */
void advise(const Scene *scene);

#endif
