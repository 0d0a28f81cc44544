/* What lets scenes from earlier releases keep their meaning when a default or a built-in scene
 * changes. The versions of the format differ only in a default:
 *
 *     1   advection = maccormack
 *     2   advection = split
 */
#ifndef TOOLS_LIB_SCENE_FILE_VERSIONS_H
#define TOOLS_LIB_SCENE_FILE_VERSIONS_H

#include "tools/lib/scene_file/scene.h"

/* Chooses the advection scheme of a scene whose [solver] names none. Its items must be in order. */
void resolve_advection(Scene *scene);

/* Puts back the defaults of version 1, where they have changed since. */
void restore_first_defaults(flue_settings *settings);

/* Makes a scene mean what it did in the version before its current one. Returns false, and changes
 * nothing, if there is none or the scene states its version. */
bool assume_earlier_version(Scene *scene);

/* The built-in scenes as they were released, if they have changed since. A name may come several
 * times. The build generates this from tools/builtin_scenes/released, and a NULL name ends it. */
extern const BuiltinScene released_scenes[];

#endif
