/* Points are matched by their numbers if the faces are the same, although a polygon may be cut into
 * triangles differently as it bends. Exporters that split points at seams may number them anew in
 * each file, so otherwise the corners of the triangles are matched in order.
 *
 * Faces that share no points, as in STL, agree with any as many others. Such a match counts only if
 * it tears nothing: points that are at one place must go to one place. */
#include "tools/lib/solids/matching.h"

#include "tools/lib/solids/parts.h"

#include <stdlib.h>
#include <string.h>

/* Both ways of cutting a quad leave each triangle two of its corners. Larger polygons need not, so
 * this fraction of the triangles may differ by more. */
#define MAX_RECUT_FRACTION 0.02

static bool shares_an_edge(const Triangle *a, const Triangle *b) {
    int shared = 0;
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t point = a->corners[corner];
        shared += point == b->corners[0] || point == b->corners[1] || point == b->corners[2];
    }
    return shared >= 2;
}

static bool numbers_agree(const Mesh *mesh, const Mesh *other) {
    CHECK(mesh->point_count == other->point_count);
    size_t recut = 0;
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        recut += !shares_an_edge(&mesh->triangles[k], &other->triangles[k]);
    }
    return (double)recut <= MAX_RECUT_FRACTION * (double)mesh->triangle_count;
}

/* Loose quads have two points for each triangle, and a closed surface has half of one. */
static bool shares_points(const Mesh *mesh) {
    return mesh->point_count < mesh->triangle_count;
}

static uint32_t nth_corner(const Mesh *mesh, size_t k) {
    return mesh->triangles[k / 3].corners[k % 3];
}

/* `welded` is the mesh with one point for each place. */
static bool match_without_tears(const Mesh *mesh, const Mesh *welded, const Mesh *other,
                                bool by_number, MeshPoint *places) {
    const Mesh *numbering = by_number ? mesh : other;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        places[nth_corner(mesh, k)] = other->points[nth_corner(numbering, k)];
    }
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const MeshPoint *place = &other->points[nth_corner(numbering, k)];
        CHECK(is_same_place(&places[nth_corner(welded, k)], place));
    }
    return true;
}

static bool find_places(const Mesh *mesh, const Mesh *other, MeshPoint *places, bool *is_matched,
                        Problem *problem) {
    const bool by_number = numbers_agree(mesh, other);
    if (by_number && shares_points(mesh)) {
        memcpy(places, other->points, mesh->point_count * sizeof(MeshPoint));
        *is_matched = true;
        return true;
    }
    Mesh welded = {0};
    const bool ok = mesh_copy(mesh, &welded, problem) && weld_points(&welded, problem);
    *is_matched = ok && ((by_number && match_without_tears(mesh, &welded, other, true, places)) ||
                         match_without_tears(mesh, &welded, other, false, places));
    mesh_free(&welded);
    return ok;
}

bool match_points(const Mesh *mesh, const Mesh *other, MeshPoint **places, Problem *problem) {
    *places = NULL;
    if (mesh->triangle_count == 0 || mesh->triangle_count != other->triangle_count) {
        return true;
    }
    *places = allocate(mesh->point_count, sizeof(MeshPoint), problem);
    bool is_matched = false;
    const bool ok = *places && find_places(mesh, other, *places, &is_matched, problem);
    if (!is_matched) {
        free(*places);
        *places = NULL;
    }
    return ok;
}
