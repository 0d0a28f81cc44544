#include "tools/lib/formats/mesh.h"

#include <stdlib.h>
#include <string.h>

bool mesh_add_point(Mesh *mesh, Vector position, Problem *problem) {
    CHECK(grow_array(&mesh->points, mesh->point_count, sizeof(MeshPoint), problem));
    MeshPoint *point = &mesh->points[mesh->point_count++];
    for (int axis = 0; axis < 3; axis++) {
        point->position[axis] = (float)(position.v[axis] - mesh->origin.v[axis]);
    }
    return true;
}

bool mesh_copy(const Mesh *mesh, Mesh *copy, Problem *problem) {
    *copy = *mesh;
    copy->points = allocate(mesh->point_count, sizeof(MeshPoint), problem);
    copy->triangles = allocate(mesh->triangle_count, sizeof(Triangle), problem);
    CHECK(copy->points && copy->triangles);
    if (mesh->triangle_count > 0) {
        memcpy(copy->points, mesh->points, mesh->point_count * sizeof(MeshPoint));
        memcpy(copy->triangles, mesh->triangles, mesh->triangle_count * sizeof(Triangle));
    }
    return true;
}

void mesh_free(Mesh *mesh) {
    free(mesh->points);
    free(mesh->triangles);
    *mesh = (Mesh){0};
}

Bounds mesh_bounds(const Mesh *mesh) {
    Bounds bounds = bounds_empty();
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        for (int corner = 0; corner < 3; corner++) {
            bounds_include(&bounds, mesh_corner(mesh, k, corner));
        }
    }
    return bounds;
}
