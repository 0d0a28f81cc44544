/* Lists the files that a scene is read from, so that no output overwrites one of them. */
#ifndef TOOLS_LIB_SCENE_FILE_INPUTS_H
#define TOOLS_LIB_SCENE_FILE_INPUTS_H

#include "tools/lib/scene_file/scene.h"

/* Sets `path` to the next input file and advances the cursor, which starts at 0. Returns false when
 * there are no more. The inputs are the items' files, the initial fields and the scene file. */
bool next_input(const Scene *scene, size_t *cursor, char path[MAX_PATH]);

/* Checks that `path` is not one of the scene's inputs, and that it can be written. */
bool check_output(const Scene *scene, const char *path, Problem *problem);

#endif
