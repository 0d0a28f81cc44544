/* Foresees which fields a scene will use. A simulation gains a field only when something first
 * needs it, but other programs expect every file of a sequence to hold the same ones. */
#ifndef TOOLS_LIB_BAKE_SCENE_FIELDS_H
#define TOOLS_LIB_BAKE_SCENE_FIELDS_H

#include "tools/lib/playback/play.h"

enum { NUM_BAKED_FIELDS = FLUE_FIELD_FLAME + 1 };

/* Sets `is_used`, by FLUE_FIELD_, for each field that the scene has at any time. The answer does
 * not depend on the run's length, and so holds for a run that is resumed to go further. */
bool find_scene_fields(const Scene *scene, bool is_used[NUM_BAKED_FIELDS], Problem *problem);

#endif
