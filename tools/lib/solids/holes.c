/* By the divergence theorem, a closed surface with normal n that holds a volume V has
 *
 *     integral of n dA = 0,    integral of n_i x_j dA = V if i = j, and otherwise 0.
 *
 * What the first sum lacks is the area of the holes. Holes that face each other cancel there, as
 * the ends of a tube do, but they show in the second. Cracks and T-junctions show in neither. Faces
 * that are wound the wrong way look like holes, so such a surface is taken to be open. */
#include "tools/lib/solids/holes.h"

#include <stdlib.h>

/* Square spacings. It is about the largest hole that the flood fill of regions.c closes. */
#define MAX_HOLE_AREA 4.0

/* Spacings. Cracks of this width are allowed for too. They face all ways, so their areas add up as
 * a root sum of squares. Much more would hide a door in a hall that is made of loose faces. */
#define CRACK_WIDTH 0.1

typedef struct Moments {
    Vector area;     /* m^2; the first integral */
    Vector first[3]; /* m^3; the second, for each j */
} Moments;

static void add_triangle(const Mesh *mesh, size_t triangle, const Part *part, Moments *moments) {
    const Vector area = vector_scale(mesh_normal(mesh, triangle), 0.5);
    const Vector offset =
        vector_subtract(mesh_centroid(mesh, triangle), bounds_center(&part->bounds));
    moments->area = vector_add_scaled(moments->area, 1, area);
    for (int axis = 0; axis < 3; axis++) {
        moments->first[axis] = vector_add_scaled(moments->first[axis], offset.v[axis], area);
    }
}

static bool has_wide_holes(const Part *part, const Moments *moments, double spacing) {
    const double length = vector_largest(bounds_size(&part->bounds));
    const Vector *first = moments->first;
    const double volume = (first[0].v[0] + first[1].v[1] + first[2].v[2]) / 3;
    double hole_area = vector_length(moments->area);
    for (int axis = 0; axis < 3; axis++) {
        Vector excess = first[axis];
        excess.v[axis] -= volume;
        hole_area = MAX(hole_area, vector_length(excess) / length);
    }
    return hole_area > spacing * (MAX_HOLE_AREA * spacing + CRACK_WIDTH * sqrt(part->rim_square));
}

static Part join_open_parts(const Parts *parts) {
    Part joined = {.bounds = bounds_empty()};
    for (const Part *part = parts->list; part < parts->list + parts->count; part++) {
        if (part->is_open) {
            bounds_include(&joined.bounds, part->bounds.low);
            bounds_include(&joined.bounds, part->bounds.high);
            joined.rim_square += part->rim_square;
            joined.is_open = true;
        }
    }
    return joined;
}

bool measure_holes(const Mesh *mesh, double spacing, Parts *parts, Problem *problem) {
    Moments *moments = allocate(parts->count, sizeof(Moments), problem);
    CHECK(moments);
    const Part joined = join_open_parts(parts);
    Moments joined_moments = {0};
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const Part *part = part_of(parts, triangle);
        if (part->is_open) {
            add_triangle(mesh, triangle, part, &moments[parts->of_triangle[triangle]]);
            add_triangle(mesh, triangle, &joined, &joined_moments);
        }
    }
    for (size_t k = 0; k < parts->count; k++) {
        Part *part = &parts->list[k];
        part->has_wide_holes = part->is_open && has_wide_holes(part, &moments[k], spacing);
    }
    parts->open_parts_close = joined.is_open && !has_wide_holes(&joined, &joined_moments, spacing);
    free(moments);
    return true;
}
