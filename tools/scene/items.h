#ifndef TOOLS_SCENE_ITEMS_H
#define TOOLS_SCENE_ITEMS_H

#include "tools/scene/scene.h"

/* Reads the named sections' times, paths and targets, checks them, and puts them in order. */
bool settle_items(Scene *scene, Problem *problem);

#endif
