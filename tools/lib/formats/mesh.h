/* Triangle meshes from OBJ and STL files. Only the OpenVDB module has this code. */
#ifndef TOOLS_LIB_FORMATS_MESH_H
#define TOOLS_LIB_FORMATS_MESH_H

#include "tools/lib/formats/solid.h"

#include <stdint.h>

typedef struct Mesh {
    float *points;       /* x, y and z of each, in m, with y up */
    uint32_t *triangles; /* three indices of points for each */
    size_t point_count, triangle_count;
} Mesh;

/* Fills a zeroed mesh, and adds the number of edges that border a hole to `open_edges`. Free the
 * mesh's arrays whether or not this succeeds. */
bool mesh_read(const SolidRequest *request, Mesh *mesh, int *open_edges, Problem *problem);

#endif
