/* Finds the scene that a checkpoint was saved with. The same name and --set options may have meant
 * another simulation to the release that saved it, which had other defaults and built-in scenes. */
#ifndef TOOLS_LIB_BAKE_SAVED_SCENE_H
#define TOOLS_LIB_BAKE_SAVED_SCENE_H

#include "tools/lib/playback/launch.h"

/* Returns the scene's canonical text, to free(), or NULL on failure. */
char *scene_identity(const Scene *scene, Problem *problem);

/* Loads the launch's scene so that its canonical text is `saved`, and prints a note if that is not
 * how this release would load it. Free the scene whether or not this succeeds. */
bool load_saved_scene(Scene *scene, const Launch *launch, const char *saved, Problem *problem);

#endif
