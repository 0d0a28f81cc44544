/* Gives a mesh's sheets and thin walls enough thickness to hold smoke. */
#ifndef TOOLS_LIB_SOLIDS_WALLS_H
#define TOOLS_LIB_SOLIDS_WALLS_H

#include "tools/lib/formats/solid.h"
#include "tools/lib/solids/tree.h"

/* The solid holds the signed distances to the tree's mesh. This lowers those near a thin wall. */
bool thicken_walls(const SolidRequest *request, const Tree *tree, SampledSolid *solid,
                   Problem *problem);

#endif
