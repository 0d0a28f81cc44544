/* Trees that find the parts near a point, and trace one part without meeting the others. */
#ifndef TOOLS_LIB_SOLIDS_PART_TREES_H
#define TOOLS_LIB_SOLIDS_PART_TREES_H

#include "tools/lib/solids/parts.h"
#include "tools/lib/solids/tree.h"

/* It points into itself, so it must not be copied. */
typedef struct PartTrees {
    const Tree *of_part; /* for each part, a tree of its triangles */
    Tree of_bounds;      /* its triangle k has the bounds of part k, for tree_visit_bounds */

    Mesh diagonals; /* the triangles of `of_bounds` */
    Tree *owned;    /* NULL if the whole mesh's tree serves for its only part */
    size_t owned_count;
} PartTrees;

/* Fills zeroed trees from that of the whole mesh. Free them whether or not this succeeds. */
bool part_trees_build(PartTrees *trees, const Tree *whole, const Parts *parts, Problem *problem);
void part_trees_free(PartTrees *trees);

#endif
