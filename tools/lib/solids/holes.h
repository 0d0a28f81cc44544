/* Tells a mesh's wide holes from its cracks and pinholes, where no flood fill can. */
#ifndef TOOLS_LIB_SOLIDS_HOLES_H
#define TOOLS_LIB_SOLIDS_HOLES_H

#include "tools/lib/solids/parts.h"

/* Sets each part's `has_wide_holes`, and whether the open parts together make a closed surface, for
 * a lattice with this spacing in m. */
bool measure_holes(const Mesh *mesh, double spacing, Parts *parts, Problem *problem);

#endif
