/* A bounding volume hierarchy over triangles. It finds the nearest one to a point, and those that a
 * segment meets. */
#ifndef TOOLS_LIB_SOLIDS_TREE_H
#define TOOLS_LIB_SOLIDS_TREE_H

#include "tools/lib/formats/mesh.h"

typedef struct TreeNode TreeNode;

typedef struct Tree {
    const Mesh *mesh;    /* must outlive the tree; a search or a trace needs triangles with area */
    uint32_t *triangles; /* indices in the mesh, leaf by leaf */
    TreeNode *nodes;     /* the first is the root */
    size_t triangle_count, node_count;
} Tree;

/* Takes the triangles whose flag in `is_chosen` is set, or all if that is NULL. Free the tree
 * whether or not this succeeds. */
bool tree_build(Tree *tree, const Mesh *mesh, const bool *is_chosen, Problem *problem);

/* The same, for the triangles with these indices. */
bool tree_build_from_list(Tree *tree, const Mesh *mesh, const uint32_t *triangles, size_t count,
                          Problem *problem);

void tree_free(Tree *tree);

Vector nearest_point_on_triangle(const Mesh *mesh, size_t triangle, Vector point);

typedef struct Nearest {
    bool is_found; /* if not, the distance is the reach of the search */
    uint32_t triangle;
    Vector point;
    double distance;
} Nearest;

/* Replaces `nearest` with the nearest point of any triangle within `reach`. It must start zeroed or
 * hold an earlier result, which makes the search much quicker if that was for a point close by. */
void tree_find_nearest(const Tree *tree, Vector point, double reach, Nearest *nearest);

/* Is told of a triangle that a segment meets, at a fraction of its length. It returns true to end
 * the search. */
typedef bool HitVisitor(void *context, uint32_t triangle, double fraction);

/* Visits each triangle that a segment meets, if only by an edge, in no particular order. Returns
 * true if the visitor ended the search. With a NULL visitor, any hit does. */
bool tree_trace(const Tree *tree, Vector from, Vector to, HitVisitor *visit, void *context);

/* Visits each triangle whose bounds hold a point. */
typedef void TriangleVisitor(void *context, uint32_t triangle);
void tree_visit_bounds(const Tree *tree, Vector point, TriangleVisitor *visit, void *context);

static inline bool tree_blocks(const Tree *tree, Vector from, Vector to) {
    return tree_trace(tree, from, to, NULL, NULL);
}

#endif
