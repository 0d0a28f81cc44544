/* Turns a triangle mesh into signed distances. */
#ifndef TOOLS_LIB_SOLIDS_MESH_SOLID_H
#define TOOLS_LIB_SOLIDS_MESH_SOLID_H

#include "tools/lib/solids/quick_distances.h"

/* Scales the points, turns them so that y is up, and checks that they are in range. */
bool convert_points(const SolidRequest *request, Mesh *mesh, Problem *problem);

/* Reads a mesh as mesh_read does, but in metres from the request's origin, and with y up. */
bool read_placed_mesh(const SolidRequest *request, const char *path, Mesh *mesh, Problem *problem);

/* Fills a zeroed solid from such a mesh, which this changes. Free the solid's distances whether or
 * not this succeeds. */
bool sample_mesh(const SolidRequest *request, Mesh *mesh, SampledSolid *solid, Problem *problem);

/* Does the same more quickly, on a lattice that the solid already has, for a mesh that may be
 * empty. `motion` may be NULL. */
bool sample_moving_mesh(const SolidRequest *request, Mesh *mesh, const SurfaceMotion *motion,
                        SampledSolid *solid, Problem *problem);

#endif
