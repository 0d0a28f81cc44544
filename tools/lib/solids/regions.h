/* Decides which of a lattice's samples are inside a mesh. */
#ifndef TOOLS_LIB_SOLIDS_REGIONS_H
#define TOOLS_LIB_SOLIDS_REGIONS_H

#include "tools/lib/formats/solid.h"
#include "tools/lib/solids/parts.h"
#include "tools/lib/solids/tree.h"

/* Spacings. A sample this near to the surface counts as this far inside. */
#define ON_SURFACE 1e-3

/* The solid holds each sample's distance to the tree's mesh. This makes those inside negative. */
bool sign_distances(SampledSolid *solid, const Tree *tree, Parts *parts, Problem *problem);

#endif
