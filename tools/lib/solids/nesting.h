/* Which of a mesh's parts are cavities in others, and whether a point is in the solid. */
#ifndef TOOLS_LIB_SOLIDS_NESTING_H
#define TOOLS_LIB_SOLIDS_NESTING_H

#include "tools/lib/solids/part_trees.h"

typedef struct Nesting {
    const Tree *tree;
    Parts *parts;
    double ray_length; /* m; enough to leave the mesh from any point in its bounds */
    PartTrees part_trees;
} Nesting;

/* Gives each part its role, for which it reads `is_exposed`. A part that `has_wide_holes` is a
 * sheet. Free the nesting whether or not this succeeds. */
bool nesting_find(Nesting *nesting, const Tree *tree, Parts *parts, Problem *problem);
void nesting_free(Nesting *nesting);

/* Whether a point is in the solid. `is_enclosed` says that no air from outside can reach it. */
bool is_in_solid(const Nesting *nesting, Vector point, bool is_enclosed);

#endif
