/* The files that a scene is made of, which nothing may write over. */
#ifndef TOOLS_SCENE_INPUTS_H
#define TOOLS_SCENE_INPUTS_H

#include "tools/scene/scene.h"

/* Gives the path of the next one and moves the cursor, which starts at 0. False past the last. */
bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]);

/* Finds out now whether `path` could be written later, and is none of them. */
bool check_output(const Scene *scene, const char *path, Problem *problem);

#endif
