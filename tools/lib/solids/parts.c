/* Parts are joined by their points, with a union-find forest. In a closed surface each edge is used
 * an even number of times, and if the winding is consistent, equally often in each direction. */
#include "tools/lib/solids/parts.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

static uint32_t hash_position(const float position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float value = position[axis] + 0.0f; /* turns -0 into 0 */
        uint32_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ hash >> 32 ^ bits) * 0x9e3779b97f4a7c15u; /* 2^64 over the golden ratio */
    }
    return (uint32_t)(hash >> 32);
}

bool weld_points(Mesh *mesh, Problem *problem) {
    const size_t slot_count = 2 * mesh->point_count + 1;
    uint32_t *slots = allocate(slot_count, sizeof(uint32_t), problem); /* 1 + an index, or 0 */
    CHECK(slots);
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        uint32_t *corner = &mesh->triangles[k / 3].corners[k % 3];
        const MeshPoint *point = &mesh->points[*corner];
        size_t slot = hash_position(point->position) % slot_count;
        while (slots[slot] && !is_same_place(&mesh->points[slots[slot] - 1], point)) {
            slot = (slot + 1) % slot_count;
        }
        if (!slots[slot]) {
            slots[slot] = *corner + 1;
        }
        *corner = slots[slot] - 1;
    }
    free(slots);
    return true;
}

static uint32_t find_root(uint32_t *parents, uint32_t point) {
    while (parents[point] != point) {
        parents[point] = parents[parents[point]];
        point = parents[point];
    }
    return point;
}

static void join_points(const Mesh *mesh, uint32_t *parents) {
    for (size_t k = 0; k < mesh->point_count; k++) {
        parents[k] = (uint32_t)k;
    }
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        const uint32_t *corners = mesh->triangles[k].corners;
        const uint32_t root = find_root(parents, corners[0]);
        parents[find_root(parents, corners[1])] = root;
        parents[find_root(parents, corners[2])] = root;
    }
}

static void add_to_part(const Mesh *mesh, size_t triangle, Part *part) {
    for (int corner = 0; corner < 3; corner++) {
        bounds_include(&part->bounds, mesh_corner(mesh, triangle, corner));
    }
    const Vector apex = mesh_corner(mesh, part->triangle, 0);
    const Vector offset = vector_subtract(mesh_corner(mesh, triangle, 0), apex);
    part->signed_volume += vector_dot(offset, mesh_normal(mesh, triangle)) / 6;
}

/* Removes the triangles that have no area, and puts the others into parts. `part_of_root` has room
 * for each point. */
static bool collect_parts(Mesh *mesh, uint32_t *parents, uint32_t *part_of_root, Parts *parts,
                          Problem *problem) {
    for (size_t k = 0; k < mesh->point_count; k++) {
        part_of_root[k] = NONE;
    }
    size_t kept = 0;
    for (size_t k = 0; k < mesh->triangle_count; k++) {
        if (vector_length(mesh_normal(mesh, k)) == 0) {
            continue;
        }
        mesh->triangles[kept] = mesh->triangles[k];
        uint32_t *index = &part_of_root[find_root(parents, mesh->triangles[kept].corners[0])];
        if (*index == NONE) {
            CHECK(grow_array(&parts->list, parts->count, sizeof(Part), problem));
            parts->list[parts->count] =
                (Part){.bounds = bounds_empty(), .triangle = (uint32_t)kept};
            *index = (uint32_t)parts->count++;
        }
        parts->of_triangle[kept] = *index;
        add_to_part(mesh, kept, &parts->list[*index]);
        kept++;
    }
    mesh->triangle_count = kept;
    return true;
}

/* One use of an edge by a triangle. */
typedef struct Edge {
    uint32_t low, high; /* the indices of its ends */
    int direction;      /* 1 if it runs from low to high, and -1 if back */
} Edge;

/* A counting sort by one end, which keeps the order of ties. `starts` has room for each point. */
static void sort_edges(const Mesh *mesh, bool by_low, const Edge *edges, Edge *sorted,
                       uint32_t *starts) {
    const size_t count = 3 * mesh->triangle_count;
    memset(starts, 0, mesh->point_count * sizeof(uint32_t));
    for (size_t k = 0; k < count; k++) {
        starts[by_low ? edges[k].low : edges[k].high]++;
    }
    uint32_t total = 0;
    for (size_t point = 0; point < mesh->point_count; point++) {
        total += starts[point];
        starts[point] = total - starts[point];
    }
    for (size_t k = 0; k < count; k++) {
        sorted[starts[by_low ? edges[k].low : edges[k].high]++] = edges[k];
    }
}

/* Lists them in the order of their ends. A triangle with no area can still close a crack, so this
 * must see those too. */
static bool list_edges(const Mesh *mesh, Edge *edges, Problem *problem) {
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const uint32_t from = mesh->triangles[k / 3].corners[k % 3];
        const uint32_t to = mesh->triangles[k / 3].corners[(k + 1) % 3];
        edges[k] = (Edge){
            .low = MIN(from, to), .high = MAX(from, to), .direction = (from < to) - (from > to)};
    }
    Edge *by_high = allocate(3 * mesh->triangle_count, sizeof(Edge), problem);
    uint32_t *starts = allocate(mesh->point_count, sizeof(uint32_t), problem);
    const bool ok = by_high && starts;
    if (ok) {
        sort_edges(mesh, false, edges, by_high, starts);
        sort_edges(mesh, true, by_high, edges, starts);
    }
    free(by_high);
    free(starts);
    return ok;
}

static void inspect_edges(const Mesh *mesh, const Edge *edges, size_t count, uint32_t *parents,
                          const uint32_t *part_of_root, Parts *parts) {
    for (size_t k = 0; k < count;) {
        const Edge *edge = &edges[k];
        int balance = 0;
        int uses = 0;
        for (; k < count && edges[k].low == edge->low && edges[k].high == edge->high; k++) {
            balance += edges[k].direction;
            uses++;
        }
        const uint32_t index = part_of_root[find_root(parents, edge->low)];
        if (index == NONE || balance == 0) {
            continue;
        }
        Part *part = &parts->list[index];
        if (uses == 1) {
            const double length = vector_distance(vector_of(mesh->points[edge->low].position),
                                                  vector_of(mesh->points[edge->high].position));
            part->is_open = true;
            part->rim_square += length * length;
            parts->open_edges++;
        } else if (balance % 2 == 0) { /* an odd use beyond the second is a spare face or a fin */
            part->is_misoriented = true;
        }
    }
}

bool find_parts(Mesh *mesh, Parts *parts, Problem *problem) {
    *parts = (Parts){0};
    CHECK(weld_points(mesh, problem));
    const size_t edge_count = 3 * mesh->triangle_count;
    Edge *edges = allocate(edge_count, sizeof(Edge), problem);
    uint32_t *parents = allocate(mesh->point_count, sizeof(uint32_t), problem);
    uint32_t *part_of_root = allocate(mesh->point_count, sizeof(uint32_t), problem);
    parts->of_triangle = allocate(mesh->triangle_count, sizeof(uint32_t), problem);
    bool ok =
        edges && parents && part_of_root && parts->of_triangle && list_edges(mesh, edges, problem);
    if (ok) {
        join_points(mesh, parents);
        ok = collect_parts(mesh, parents, part_of_root, parts, problem);
    }
    if (ok) {
        inspect_edges(mesh, edges, edge_count, parents, part_of_root, parts);
    }
    free(edges);
    free(parents);
    free(part_of_root);
    return ok;
}

void parts_free(Parts *parts) {
    free(parts->list);
    free(parts->of_triangle);
    *parts = (Parts){0};
}

Bounds parts_bounds(const Parts *parts) {
    Bounds bounds = bounds_empty();
    for (size_t k = 0; k < parts->count; k++) {
        bounds_include(&bounds, parts->list[k].bounds.low);
        bounds_include(&bounds, parts->list[k].bounds.high);
    }
    return bounds;
}
