/* Cuts a mesh's faces into triangles. */
#ifndef TOOLS_LIB_FORMATS_POLYGON_H
#define TOOLS_LIB_FORMATS_POLYGON_H

#include "tools/lib/formats/mesh.h"

/* Appends the triangles of a face, which may be concave and need not be flat. `corners` are indices
 * of the mesh's points, and are overwritten. Fewer than three make no triangle. */
bool add_polygon(Mesh *mesh, uint32_t *corners, size_t count, Problem *problem);

#endif
