/* Tells whether two meshes are poses of one surface, and which point is which. */
#ifndef TOOLS_LIB_SOLIDS_MATCHING_H
#define TOOLS_LIB_SOLIDS_MATCHING_H

#include "tools/lib/formats/mesh.h"

/* Sets `places` to a new array of where each of the mesh's points is in the other mesh, or to NULL
 * if the two have different faces or none. The caller frees it. */
bool match_points(const Mesh *mesh, const Mesh *other, MeshPoint **places, Problem *problem);

#endif
