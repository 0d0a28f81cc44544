/* Notes about the two models of combustion, and about the burners of the physical one. */
#ifndef TOOLS_LIB_SCENE_FILE_FIRE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_FIRE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

/* Whether the scene starts with this FLUE_COMBUSTION_, or a [change] picks it. */
bool uses_model(const Scene *scene, int32_t model);

void print_fire_advice(const Scene *scene);

#endif
