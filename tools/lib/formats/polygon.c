/* Ear clipping: a convex corner whose triangle holds no other corner is cut off, until three are
 * left. Turns are measured about the polygon's mean normal. */
#include "tools/lib/formats/polygon.h"

#include <string.h>

typedef struct Polygon {
    const Mesh *mesh;
    uint32_t *corners;
    size_t count;
    Vector normal;
} Polygon;

/* The index wraps round. */
static uint32_t corner_index(const Polygon *polygon, size_t k) {
    return polygon->corners[k % polygon->count];
}

static Vector corner_at(const Polygon *polygon, size_t k) {
    return vector_of(polygon->mesh->points[corner_index(polygon, k)].position);
}

static Vector mean_normal(const Polygon *polygon) {
    const Vector first = corner_at(polygon, 0);
    Vector normal = {0};
    for (size_t k = 1; k + 1 < polygon->count; k++) {
        const Vector area = vector_cross(vector_subtract(corner_at(polygon, k), first),
                                         vector_subtract(corner_at(polygon, k + 1), first));
        normal = vector_add_scaled(normal, 1, area);
    }
    return normal;
}

/* Positive if a, b and c turn the way that the polygon does. */
static double turn(const Polygon *polygon, Vector a, Vector b, Vector c) {
    return vector_dot(polygon->normal, vector_cross(vector_subtract(b, a), vector_subtract(c, a)));
}

static bool is_convex(const Polygon *polygon) {
    for (size_t k = 0; k < polygon->count; k++) {
        if (turn(polygon, corner_at(polygon, k), corner_at(polygon, k + 1),
                 corner_at(polygon, k + 2)) < 0) {
            return false;
        }
    }
    return true;
}

/* Whether corners k to k + 2 are an ear. A face with a hole passes through some points twice, and
 * those copies do not count as inside. */
static bool is_ear(const Polygon *polygon, size_t k) {
    const Vector a = corner_at(polygon, k);
    const Vector b = corner_at(polygon, k + 1);
    const Vector c = corner_at(polygon, k + 2);
    if (turn(polygon, a, b, c) < 0) {
        return false;
    }
    for (size_t other = k + 3; other < k + polygon->count; other++) {
        const Vector p = corner_at(polygon, other);
        const bool is_inside = turn(polygon, c, a, p) >= 0 && turn(polygon, a, b, p) >= 0 &&
                               turn(polygon, b, c, p) >= 0;
        if (is_inside && vector_distance(p, a) > 0 && vector_distance(p, b) > 0 &&
            vector_distance(p, c) > 0) {
            return false;
        }
    }
    return true;
}

static bool add_triangle(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c, Problem *problem) {
    CHECK(grow_array(&mesh->triangles, mesh->triangle_count, sizeof(Triangle), problem));
    mesh->triangles[mesh->triangle_count++] = (Triangle){.corners = {a, b, c}};
    return true;
}

/* Stops at three corners, or sooner if there is no ear, as in a face that crosses itself. */
static bool clip_ears(Mesh *mesh, Polygon *polygon, Problem *problem) {
    size_t k = 0;
    size_t misses = 0;
    while (polygon->count > 3 && misses < polygon->count) {
        if (is_ear(polygon, k)) {
            CHECK(add_triangle(mesh, corner_index(polygon, k), corner_index(polygon, k + 1),
                               corner_index(polygon, k + 2), problem));
            const size_t tip = (k + 1) % polygon->count;
            polygon->count--;
            memmove(polygon->corners + tip, polygon->corners + tip + 1,
                    (polygon->count - tip) * sizeof(uint32_t));
            misses = 0;
        } else {
            misses++;
        }
        k = (k + 1) % polygon->count;
    }
    return true;
}

bool add_polygon(Mesh *mesh, uint32_t *corners, size_t count, Problem *problem) {
    Polygon polygon = {.mesh = mesh, .corners = corners, .count = count};
    if (count > 3) {
        polygon.normal = mean_normal(&polygon);
        if (!is_convex(&polygon)) {
            CHECK(clip_ears(mesh, &polygon, problem));
        }
    }
    for (size_t k = 1; k + 1 < polygon.count; k++) {
        CHECK(add_triangle(mesh, corners[0], corners[k], corners[k + 1], problem));
    }
    return true;
}
