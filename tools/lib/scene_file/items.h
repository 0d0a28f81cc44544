#ifndef TOOLS_LIB_SCENE_FILE_ITEMS_H
#define TOOLS_LIB_SCENE_FILE_ITEMS_H

#include "tools/lib/scene_file/scene.h"

/* Reads the named sections' times, paths and targets, checks them, and puts them in order. */
bool settle_items(Scene *scene, Problem *problem);

#endif
