/* Notes on an object's keys that do nothing, given its others. */
#ifndef TOOLS_LIB_SCENE_FILE_KEY_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_KEY_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void note_idle_keys(const Scene *scene, const Item *item);

#endif
