/* The files that a scene is made of, which nothing may write over. */
#ifndef TOOLS_LIB_SCENE_FILE_INPUTS_H
#define TOOLS_LIB_SCENE_FILE_INPUTS_H

#include "tools/lib/scene_file/scene.h"

/* Gives the path of the next one and moves the cursor, which starts at 0. False past the last. */
bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]);

/* Finds out now whether `path` could be written later, and is none of them. */
bool check_output(const Scene *scene, const char *path, Problem *problem);

#endif
