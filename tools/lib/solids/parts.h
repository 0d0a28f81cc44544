/* The connected parts of a mesh, and whether each is closed. */
#ifndef TOOLS_LIB_SOLIDS_PARTS_H
#define TOOLS_LIB_SOLIDS_PARTS_H

#include "tools/lib/formats/mesh.h"

typedef enum PartRole {
    PART_SOLID,  /* what it surrounds is solid */
    PART_CAVITY, /* what it surrounds is taken out of a solid */
    PART_SHEET   /* it surrounds nothing */
} PartRole;

typedef struct Part {
    Bounds bounds;
    double signed_volume; /* m^3; positive if its faces are wound to look outwards */
    uint32_t triangle;    /* one of its own */
    bool is_open;         /* some edge has only one face, and so borders a hole or a crack */
    double rim_square;    /* m^2; the sum of the squares of those edges' lengths */
    bool is_misoriented;  /* some neighbouring faces are wound opposite ways */

    /* What regions.c, holes.c and nesting.c find. */
    bool is_exposed;     /* the air round the mesh reaches it */
    bool has_wide_holes; /* set only for a cropped lattice */
    PartRole role;
} Part;

typedef struct Parts {
    Part *list;
    size_t count;
    uint32_t *of_triangle; /* the index of each triangle's part */
    int open_edges;        /* in all of the parts */
    bool open_parts_close; /* together they have no wide hole; set as `has_wide_holes` is */
} Parts;

/* Makes triangles share the points that are at the same place. STL shares none, and other formats
 * split them along seams. */
bool weld_points(Mesh *mesh, Problem *problem);

/* Welds the points, and removes the triangles that have no area. Then finds the parts. The
 * triangles' points must be finite. Free the parts whether or not this succeeds. */
bool find_parts(Mesh *mesh, Parts *parts, Problem *problem);
void parts_free(Parts *parts);

Bounds parts_bounds(const Parts *parts);

static inline Part *part_of(const Parts *parts, size_t triangle) {
    return &parts->list[parts->of_triangle[triangle]];
}

#endif
