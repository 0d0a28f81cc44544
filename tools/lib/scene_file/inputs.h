/* Lists the files that a scene is read from, so that no output overwrites one of them. */
#ifndef TOOLS_LIB_SCENE_FILE_INPUTS_H
#define TOOLS_LIB_SCENE_FILE_INPUTS_H

#include "tools/lib/scene_file/scene.h"

/* Visits the file that an entry names, or each file of its sequence, and the buffers that a glTF
 * file reads. Stops at the first visit that fails. */
bool visit_files_of(const Scene *scene, const Entry *entry, PathVisitor *visit, void *context,
                    Problem *problem);

/* Does the same for the items' files, the initial fields and the scene file. */
bool visit_inputs(const Scene *scene, PathVisitor *visit, void *context, Problem *problem);

/* Checks that `path` is not one of the scene's inputs, and that it can be written. */
bool check_output(const Scene *scene, const char *path, Problem *problem);

#endif
