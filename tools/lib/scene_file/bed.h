/* The bed under a scene's waves, where no file gives it. */
#ifndef TOOLS_LIB_SCENE_FILE_BED_H
#define TOOLS_LIB_SCENE_FILE_BED_H

#include "tools/lib/formats/npy.h"
#include "tools/lib/scene_file/scene.h"

/* Whether the keys of [waves] give the bed any shape. */
bool has_shaped_bed(const Scene *scene);

/* Makes an array of that bed, whose values the caller frees. */
bool make_bed(const Scene *scene, Array *bed, Problem *problem);

#endif
