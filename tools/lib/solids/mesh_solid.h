/* Turns a triangle mesh into signed distances. */
#ifndef TOOLS_LIB_SOLIDS_MESH_SOLID_H
#define TOOLS_LIB_SOLIDS_MESH_SOLID_H

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/solid.h"

/* Fills a zeroed solid from a mesh as it was read, which this changes. Free the solid's distances
 * whether or not this succeeds. */
bool sample_mesh(const SolidRequest *request, Mesh *mesh, SampledSolid *solid, Problem *problem);

#endif
