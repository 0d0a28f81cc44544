/* The keys of [camera] that depend on the rest of the scene. */
#ifndef TOOLS_LIB_SCENE_FILE_CAMERA_KEYS_H
#define TOOLS_LIB_SCENE_FILE_CAMERA_KEYS_H

#include "tools/lib/scene_file/scene.h"

/* Finds the object that `follow` names. The items must have been resolved. */
bool resolve_camera(Scene *scene, Problem *problem);

bool has_keyframed_camera(const Scene *scene);

/* Prints a note for each key that does nothing, and for a camera that cannot see the grid. */
void note_camera(const Scene *scene);

#endif
