/* Loads a shape from a mask, an array, a mesh or a level set, as a signed distance field. */
#ifndef TOOLS_LIB_SCENE_FILE_GEOMETRY_H
#define TOOLS_LIB_SCENE_FILE_GEOMETRY_H

#include "tools/lib/formats/solid.h"
#include "tools/lib/scene_file/scene.h"

/* Reads the item's `file` into the samples of `shape`, which starts as a copy of the item's shape,
 * and sets its centre and extent. `is_cropped` is set if the samples cover only the part that comes
 * into the grid, so that only the scene may move the shape. It prints notes if the shape is empty
 * or out of place. Free shape->samples whether or not this succeeds. */
bool load_geometry(const Scene *scene, const Item *item, int threads, flue_shape *shape,
                   bool *is_cropped, Problem *problem);

/* Says how to read and sample the item's mesh or level set. The request borrows the path. */
bool make_solid_request(const Scene *scene, const Item *item, const char *path, int threads,
                        SolidRequest *request, Problem *problem);

/* Prints a note if the solid's mesh is not closed. */
void note_holes(const Scene *scene, const Item *item, const char *path, const SampledSolid *solid);

#endif
