/* A node is split at the middle of its triangles' centroids, across the axis along which they are
 * most spread out. */
#include "tools/lib/solids/tree.h"

#include <stdlib.h>
#include <string.h>

enum { LEAF_TRIANGLES = 4 }; /* at most; smaller leaves take more memory, and are no faster */

/* A segment meets a triangle if it misses by no more than this fraction of either. So rounding
 * cannot let it through between two triangles that share an edge. */
#define HIT_TOLERANCE 1e-9

struct TreeNode {
    float low[3], high[3];
    uint32_t first; /* a leaf's first triangle, or else the first of two children */
    uint32_t count; /* of a leaf's triangles; 0 if it is no leaf */
};

/* ---- Building ------------------------------------------------------------------------------- */

/* Puts the triangles below the split first, and returns how many they are. */
static size_t partition(const Mesh *mesh, uint32_t *triangles, size_t count) {
    Bounds centroids = bounds_empty();
    for (size_t k = 0; k < count; k++) {
        bounds_include(&centroids, mesh_centroid(mesh, triangles[k]));
    }
    const int axis = vector_largest_axis(bounds_size(&centroids));
    const double split = bounds_center(&centroids).v[axis];
    size_t below = 0;
    for (size_t k = 0; k < count; k++) {
        const uint32_t triangle = triangles[k];
        if (mesh_centroid(mesh, triangle).v[axis] < split) {
            triangles[k] = triangles[below];
            triangles[below++] = triangle;
        }
    }
    return below > 0 ? below : count / 2; /* none is below if all the centroids are the same */
}

static Bounds node_bounds(const TreeNode *node) {
    return (Bounds){.low = vector_of(node->low), .high = vector_of(node->high)};
}

static void build_node(Tree *tree, TreeNode *node, size_t first, size_t count) {
    Bounds bounds = bounds_empty();
    if (count <= LEAF_TRIANGLES) {
        *node = (TreeNode){.first = (uint32_t)first, .count = (uint32_t)count};
        for (size_t k = 0; k < 3 * count; k++) {
            bounds_include(&bounds,
                           mesh_corner(tree->mesh, tree->triangles[first + k / 3], (int)(k % 3)));
        }
    } else {
        *node = (TreeNode){.first = (uint32_t)tree->node_count};
        tree->node_count += 2;
        TreeNode *children = tree->nodes + node->first;
        const size_t below = partition(tree->mesh, tree->triangles + first, count);
        build_node(tree, &children[0], first, below);
        build_node(tree, &children[1], first + below, count - below);
        bounds = node_bounds(&children[0]);
        bounds_include(&bounds, vector_of(children[1].low));
        bounds_include(&bounds, vector_of(children[1].high));
    }
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis] = (float)bounds.low.v[axis];
        node->high[axis] = (float)bounds.high.v[axis];
    }
}

static bool build_nodes(Tree *tree, Problem *problem) {
    tree->nodes = allocate(2 * tree->triangle_count, sizeof(TreeNode), problem);
    CHECK(tree->nodes);
    if (tree->triangle_count > 0) {
        tree->node_count = 1;
        build_node(tree, tree->nodes, 0, tree->triangle_count);
    }
    return true;
}

bool tree_build(Tree *tree, const Mesh *mesh, const bool *is_chosen, Problem *problem) {
    *tree = (Tree){.mesh = mesh};
    tree->triangles = allocate(mesh->triangle_count, sizeof(uint32_t), problem);
    CHECK(tree->triangles);
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        if (!is_chosen || is_chosen[k]) {
            tree->triangles[tree->triangle_count++] = (uint32_t)k;
        }
    }
    return build_nodes(tree, problem);
}

bool tree_build_from_list(Tree *tree, const Mesh *mesh, const uint32_t *triangles, size_t count,
                          Problem *problem) {
    *tree = (Tree){.mesh = mesh, .triangle_count = count};
    tree->triangles = allocate(count, sizeof(uint32_t), problem);
    CHECK(tree->triangles);
    memcpy(tree->triangles, triangles, count * sizeof(uint32_t));
    return build_nodes(tree, problem);
}

void tree_free(Tree *tree) {
    free(tree->triangles);
    free(tree->nodes);
    *tree = (Tree){0};
}

/* ---- The nearest point ---------------------------------------------------------------------- */

/* It is the point's projection on the plane, unless that is beyond an edge. Then it is on one of
 * the edges that it is beyond. */
Vector nearest_point_on_triangle(const Mesh *mesh, size_t triangle, Vector point) {
    const Vector normal = mesh_normal(mesh, triangle);
    const double height =
        vector_dot(vector_subtract(point, mesh_corner(mesh, triangle, 0)), normal);
    Vector nearest = vector_add_scaled(point, -height / vector_dot(normal, normal), normal);
    double least_square = HUGE_VAL;
    for (int corner = 0; corner < 3; corner++) {
        const Vector start = mesh_corner(mesh, triangle, corner);
        const Vector edge = vector_subtract(mesh_corner(mesh, triangle, (corner + 1) % 3), start);
        const Vector offset = vector_subtract(point, start);
        if (vector_dot(vector_cross(edge, offset), normal) >= 0) {
            continue;
        }
        const double along = vector_dot(offset, edge) / vector_dot(edge, edge);
        const Vector on_edge = vector_add_scaled(start, CLAMP(along, 0, 1), edge);
        const Vector gap = vector_subtract(point, on_edge);
        if (vector_dot(gap, gap) < least_square) {
            least_square = vector_dot(gap, gap);
            nearest = on_edge;
        }
    }
    return nearest;
}

static double square_distance_to_node(const TreeNode *node, Vector point) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap =
            point.v[axis] - CLAMP(point.v[axis], (double)node->low[axis], (double)node->high[axis]);
        square += gap * gap;
    }
    return square;
}

static void try_triangle(const Tree *tree, uint32_t triangle, Vector point, Nearest *nearest) {
    const Vector normal = mesh_normal(tree->mesh, triangle);
    const double height =
        vector_dot(vector_subtract(point, mesh_corner(tree->mesh, triangle, 0)), normal);
    if (height * height > nearest->distance * nearest->distance * vector_dot(normal, normal)) {
        return; /* even its plane is further */
    }
    const Vector candidate = nearest_point_on_triangle(tree->mesh, triangle, point);
    const double distance = vector_distance(point, candidate);
    if (distance < nearest->distance) {
        *nearest = (Nearest){
            .is_found = true, .triangle = triangle, .point = candidate, .distance = distance};
    }
}

static void search_node(const Tree *tree, const TreeNode *node, Vector point, Nearest *nearest) {
    if (node->count > 0) {
        for (uint32_t k = 0; k < node->count; k++) {
            try_triangle(tree, tree->triangles[node->first + k], point, nearest);
        }
        return;
    }
    const TreeNode *children = tree->nodes + node->first;
    const double squares[2] = {square_distance_to_node(&children[0], point),
                               square_distance_to_node(&children[1], point)};
    const int nearer = squares[1] < squares[0];
    for (int k = 0; k < 2; k++) {
        const int child = k ^ nearer;
        if (squares[child] < nearest->distance * nearest->distance) {
            search_node(tree, &children[child], point, nearest);
        }
    }
}

void tree_find_nearest(const Tree *tree, Vector point, double reach, Nearest *nearest) {
    const Nearest earlier = *nearest;
    *nearest = (Nearest){.distance = reach};
    if (earlier.is_found) {
        try_triangle(tree, earlier.triangle, point, nearest);
    }
    if (tree->node_count > 0) {
        search_node(tree, tree->nodes, point, nearest);
    }
}

/* ---- Bounds that hold a point --------------------------------------------------------------- */

static void visit_node(const Tree *tree, const TreeNode *node, Vector point, TriangleVisitor *visit,
                       void *context) {
    const Bounds bounds = node_bounds(node);
    if (!bounds_hold(&bounds, point)) {
        return;
    }
    if (node->count == 0) {
        visit_node(tree, &tree->nodes[node->first], point, visit, context);
        visit_node(tree, &tree->nodes[node->first + 1], point, visit, context);
    }
    for (uint32_t k = 0; k < node->count; k++) {
        const uint32_t triangle = tree->triangles[node->first + k];
        Bounds own = bounds_empty();
        for (int corner = 0; corner < 3; corner++) {
            bounds_include(&own, mesh_corner(tree->mesh, triangle, corner));
        }
        if (bounds_hold(&own, point)) {
            visit(context, triangle);
        }
    }
}

void tree_visit_bounds(const Tree *tree, Vector point, TriangleVisitor *visit, void *context) {
    if (tree->node_count > 0) {
        visit_node(tree, tree->nodes, point, visit, context);
    }
}

/* ---- Segments ------------------------------------------------------------------------------- */

typedef struct Trace {
    Vector from;
    Vector step;         /* to the segment's other end */
    Vector inverse_step; /* 1 over each component that is not 0 */
    HitVisitor *visit;
    void *context;
} Trace;

static bool meets_node(const Trace *trace, const TreeNode *node) {
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double to_low = (double)node->low[axis] - trace->from.v[axis];
        const double to_high = (double)node->high[axis] - trace->from.v[axis];
        if (trace->step.v[axis] != 0) {
            const double at_low = to_low * trace->inverse_step.v[axis];
            const double at_high = to_high * trace->inverse_step.v[axis];
            enter = MAX(enter, MIN(at_low, at_high));
            leave = MIN(leave, MAX(at_low, at_high));
        } else if (to_low > 0 || to_high < 0) {
            return false;
        }
    }
    return enter <= leave + HIT_TOLERANCE;
}

/* Solves from + fraction * step = a + u (b - a) + v (c - a) by Cramer's rule (Moeller and Trumbore,
 * 1997). A segment in the triangle's plane does not meet it. */
static bool meets_triangle(const Trace *trace, const Mesh *mesh, uint32_t triangle,
                           double *fraction) {
    const Vector a = mesh_corner(mesh, triangle, 0);
    const Vector to_b = vector_subtract(mesh_corner(mesh, triangle, 1), a);
    const Vector to_c = vector_subtract(mesh_corner(mesh, triangle, 2), a);
    const Vector normal = vector_cross(to_b, to_c);
    const double determinant = -vector_dot(trace->step, normal);
    if (determinant == 0) {
        return false;
    }
    const Vector offset = vector_subtract(trace->from, a);
    const Vector moment = vector_cross(offset, trace->step);
    const double u = vector_dot(to_c, moment) / determinant;
    const double v = -vector_dot(to_b, moment) / determinant;
    *fraction = vector_dot(offset, normal) / determinant;
    return MIN(MIN(u, v), *fraction) >= -HIT_TOLERANCE &&
           MAX(u + v, *fraction) <= 1 + HIT_TOLERANCE;
}

static bool trace_node(const Tree *tree, const TreeNode *node, const Trace *trace) {
    if (!meets_node(trace, node)) {
        return false;
    }
    if (node->count == 0) {
        return trace_node(tree, &tree->nodes[node->first], trace) ||
               trace_node(tree, &tree->nodes[node->first + 1], trace);
    }
    for (uint32_t k = 0; k < node->count; k++) {
        const uint32_t triangle = tree->triangles[node->first + k];
        double fraction = 0;
        if (meets_triangle(trace, tree->mesh, triangle, &fraction) &&
            (!trace->visit || trace->visit(trace->context, triangle, fraction))) {
            return true;
        }
    }
    return false;
}

bool tree_trace(const Tree *tree, Vector from, Vector to, HitVisitor *visit, void *context) {
    Trace trace = {
        .from = from, .step = vector_subtract(to, from), .visit = visit, .context = context};
    for (int axis = 0; axis < 3; axis++) {
        trace.inverse_step.v[axis] = trace.step.v[axis] != 0 ? 1 / trace.step.v[axis] : 0;
    }
    return tree->node_count > 0 && trace_node(tree, tree->nodes, &trace);
}
