/* The defaults of [render] in the physical model, which follow from the scene's fuel and power. */
#ifndef TOOLS_LIB_SCENE_FILE_FIRE_LOOK_H
#define TOOLS_LIB_SCENE_FILE_FIRE_LOOK_H

#include "tools/lib/scene_file/scene.h"

/* Call it once the items are resolved. The keys that the scene gives keep their values. */
void resolve_fire_look(Scene *scene);

#endif
