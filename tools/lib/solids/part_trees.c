#include "tools/lib/solids/part_trees.h"

#include <stdlib.h>

static bool build_tree_of_bounds(PartTrees *trees, const Parts *parts, Problem *problem) {
    Mesh *mesh = &trees->diagonals;
    *mesh = (Mesh){.points = allocate(2 * parts->count, sizeof(MeshPoint), problem),
                   .triangles = allocate(parts->count, sizeof(Triangle), problem),
                   .point_count = 2 * parts->count,
                   .triangle_count = parts->count};
    CHECK(mesh->points && mesh->triangles);
    for (uint32_t k = 0; k < parts->count; k++) {
        const uint32_t low = 2 * k;
        const uint32_t high = low + 1;
        for (int axis = 0; axis < 3; axis++) {
            mesh->points[low].position[axis] = (float)parts->list[k].bounds.low.v[axis];
            mesh->points[high].position[axis] = (float)parts->list[k].bounds.high.v[axis];
        }
        mesh->triangles[k] = (Triangle){.corners = {low, high, high}};
    }
    return tree_build(&trees->of_bounds, mesh, NULL, problem);
}

/* A counting sort. `starts` is zeroed, and has one more entry than there are parts. */
static void sort_by_part(const Mesh *mesh, const Parts *parts, size_t *starts, uint32_t *sorted) {
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        starts[parts->of_triangle[k]]++;
    }
    for (size_t k = 0; k < parts->count; k++) {
        starts[k + 1] += starts[k];
    }
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        sorted[--starts[parts->of_triangle[k]]] = (uint32_t)k;
    }
}

static bool build_tree_of_each_part(PartTrees *trees, const Mesh *mesh, const Parts *parts,
                                    Problem *problem) {
    trees->owned = allocate(parts->count, sizeof(Tree), problem);
    trees->of_part = trees->owned;
    size_t *starts = allocate(parts->count + 1, sizeof(size_t), problem);
    uint32_t *sorted = allocate(mesh->triangle_count, sizeof(uint32_t), problem);
    bool ok = trees->owned && starts && sorted;
    if (ok) {
        sort_by_part(mesh, parts, starts, sorted);
    }
    for (size_t k = 0; ok && k < parts->count; k++) {
        trees->owned_count++;
        ok = tree_build_from_list(&trees->owned[k], mesh, sorted + starts[k],
                                  starts[k + 1] - starts[k], problem);
    }
    free(starts);
    free(sorted);
    return ok;
}

bool part_trees_build(PartTrees *trees, const Tree *whole, const Parts *parts, Problem *problem) {
    CHECK(build_tree_of_bounds(trees, parts, problem));
    trees->of_part = whole;
    return parts->count == 1 || build_tree_of_each_part(trees, whole->mesh, parts, problem);
}

void part_trees_free(PartTrees *trees) {
    for (size_t k = 0; k < trees->owned_count; k++) {
        tree_free(&trees->owned[k]);
    }
    free(trees->owned);
    tree_free(&trees->of_bounds);
    mesh_free(&trees->diagonals);
    *trees = (PartTrees){0};
}
