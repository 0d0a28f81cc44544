/* From the API's shapes, in metres, to the kernels', in cells of a lattice; and their geometry. */
#ifndef ENGINE_OBJECTS_SHAPES_H
#define ENGINE_OBJECTS_SHAPES_H

#include "engine/core/box.h"
#include "engine/objects/pose.h"
#include "kernels/shape.h"

#include <flue/flue.h>

/* The shape in this pose, with the spin that it has made by `time`. */
Shape place_shape(const flue_shape *shape, const Pose *pose, double time, int dim, float cell_size);

/* The capsule round a segment. */
Shape place_segment(const float from[3], const float to[3], float radius, int dim, float cell_size);

/* How far the shape reaches from its centre along an axis of the lattice. */
float shape_half_extent(const Shape *shape, int dim, int axis);

/* How far it reaches from its centre in any direction. */
float shape_circumradius(const Shape *shape);

/* The nodes of any stagger that may be within `margin` of the shape. It can leave the lattice. */
Box shape_box(const Shape *shape, int dim, float margin);

/* The radius of the largest ball inside the shape, and the same shape with at least that radius. */
float shape_inradius(const Shape *shape, int dim);
Shape shape_thickened(Shape shape, int dim, float inradius);

/* In cells. */
double shape_volume(const Shape *shape, int dim);

float distance_between(const float a[3], const float b[3]);

/* No point of the shape goes further than this from one placing to the other. */
float shape_travel(const Shape *from, const Shape *to, int dim);

/* For a shape without samples: the signed distance to it, and the exact direction out of it. */
float shape_distance_and_normal(const Shape *shape, int dim, const float point[3], float normal[3]);

/* Whether any point of a segment lies in the shape, or within a hundredth of its length. */
bool shape_meets_segment(const Shape *shape, int dim, const float from[3], const float to[3]);

/* The same, but slower. Where that also counts a segment that passes within a hundredth of its
 * length, this one tells it apart down to the precision of a float. */
bool shape_surely_meets_segment(const Shape *shape, int dim, const float from[3],
                                const float to[3]);

#endif
