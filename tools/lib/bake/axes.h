/* The axes of VDB files, PLY files and their indexes. They are the world's, turned so that z is up.
 * Waves are seen from above, so theirs need no turn. */
#ifndef TOOLS_LIB_BAKE_AXES_H
#define TOOLS_LIB_BAKE_AXES_H

#include "tools/lib/scene_file/world.h"

static inline Vector baked_vector(const Scene *scene, Vector vector) {
    /* Subtracting from 0 never gives -0. */
    return scene->has_waves ? vector : (Vector){{vector.v[0], 0 - vector.v[2], vector.v[1]}};
}

/* `position` is measured from the grid's lower corner. */
static inline Vector baked_point(const Scene *scene, const float position[3]) {
    return baked_vector(scene, to_world(scene, position));
}

#endif
