/* Triangle meshes from level sets. */
#ifndef TOOLS_LIB_FORMATS_MESHER_H
#define TOOLS_LIB_FORMATS_MESHER_H

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/npy.h"

/* Fills a zeroed mesh with the surface round the negative values of `distances`, wound to face
 * outwards. Distances and positions are in samples, and the first sample is at the origin. Free the
 * mesh whether or not this succeeds. Only the OpenVDB module has this code, so the programs call it
 * through VdbModule. */
bool level_set_mesh(const Array *distances, int threads, Mesh *mesh, Problem *problem);

#endif
