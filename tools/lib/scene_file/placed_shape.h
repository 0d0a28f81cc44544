/* Where a shape is, for the notes about it. The library has no call that tells. */
#ifndef TOOLS_LIB_SCENE_FILE_PLACED_SHAPE_H
#define TOOLS_LIB_SCENE_FILE_PLACED_SHAPE_H

#include "tools/lib/support/vector.h"

#include <flue/flue.h>

/* Lengths are in m. In 2D, every z is 0. */
typedef struct PlacedShape {
    flue_shape shape; /* its samples are borrowed */
    int dim;
    Vector center;
    Rotation rotation;
    Vector half_size;  /* of its box; a sphere's has no size, and a capsule's is a line */
    double radius;     /* added all round the box */
    bool is_empty;     /* a field with no sample inside */
    Bounds own_bounds; /* of what is inside it, along its own axes and about its centre */
    Bounds bounds;     /* the same in the grid */
} PlacedShape;

PlacedShape placed_shape_of(const flue_shape *shape, int dim);

/* Returns the distance from a point of the grid to the surface, which is negative inside. */
double placed_shape_distance(const PlacedShape *placed, Vector point);

/* Returns the capsule that a stroke covers. */
flue_shape stroke_shape(const flue_stroke *stroke, int dim);

#endif
