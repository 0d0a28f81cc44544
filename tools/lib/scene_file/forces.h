/* What a [force] section leaves unsaid: its shape, if it acts everywhere, and a curve's centre. */
#ifndef TOOLS_LIB_SCENE_FILE_FORCES_H
#define TOOLS_LIB_SCENE_FILE_FORCES_H

#include "tools/lib/scene_file/scene.h"

/* In m. A force that acts everywhere is a sphere of this radius, as it is in the library. */
#define EVERYWHERE_RADIUS 1e6f

static inline bool acts_everywhere(const Item *item) {
    return item->kind == ITEM_FORCE && item->shape.kind == FLUE_SHAPE_SPHERE &&
           item->shape.radius == EVERYWHERE_RADIUS;
}

/* Call it once the item's path has been read. A curve's points go in item->force, measured from the
 * shape's centre, and the scene frees them. */
bool resolve_force(const Scene *scene, Item *item, Problem *problem);

/* Of those points. */
Bounds bounds_of_curve(const Item *item);

#endif
