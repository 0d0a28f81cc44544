/* Notes about the two models of combustion, and about the burners of the physical one. */
#ifndef TOOLS_LIB_SCENE_FILE_FIRE_ADVICE_H
#define TOOLS_LIB_SCENE_FILE_FIRE_ADVICE_H

#include "tools/lib/scene_file/scene.h"

void print_fire_advice(const Scene *scene);

/* Judges an item that has a power. The call above does this for all but those with a file, whose
 * shape is not known until that is loaded. */
void note_burner(const Scene *scene, const Item *item, const flue_shape *shape);

#endif
