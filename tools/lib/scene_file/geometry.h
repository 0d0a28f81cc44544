#ifndef TOOLS_LIB_SCENE_FILE_GEOMETRY_H
#define TOOLS_LIB_SCENE_FILE_GEOMETRY_H

#include "tools/lib/scene_file/scene.h"

/* Completes the shape of an item that has a file. Free shape->samples afterwards. */
bool load_geometry(const Scene *scene, const Item *item, flue_shape *shape, Problem *problem);

#endif
