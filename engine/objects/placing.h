/* From the API's shapes, in metres, to the kernels', in cells. */
#ifndef ENGINE_OBJECTS_PLACING_H
#define ENGINE_OBJECTS_PLACING_H

#include "engine/core/grid.h"
#include "kernels/shape.h"

#include <flue/flue.h>

typedef struct Pose {
    float center[3];   /* m */
    float rotation[3]; /* degrees, before the spin since time zero */
} Pose;

static inline Pose pose_make(const float center[3], const float rotation[3]) {
    return (Pose){{center[0], center[1], center[2]}, {rotation[0], rotation[1], rotation[2]}};
}

Pose pose_between(const Pose *from, const Pose *to, double part);

/* Turns the angles on by `seconds` of spin, which may be negative. */
void add_spin(float rotation[3], const float spin[3], double seconds);

/* Of all the angles that give the same orientation, picks those nearest to `near`, so that going
 * from one to the other is the short way round. */
void restate_angles(float rotation[3], const float near[3], bool may_flip);

Shape place_shape(const flue_shape *shape, const Pose *pose, double time, int dim, float cell_size);

/* The capsule round a segment. */
Shape place_segment(const float from[3], const float to[3], float radius, int dim, float cell_size);

/* How far the shape reaches from its centre along an axis of the grid. */
float shape_reach(const Shape *shape, int dim, int axis);

/* The nodes of any stagger that may be within `margin` of the shape. It can leave the grid. */
Box shape_box(const Shape *shape, int dim, float margin);

/* The depth of its deepest point, and the same shape made at least that deep. */
float shape_depth(const Shape *shape, int dim);
Shape shape_thickened(Shape shape, int dim, float depth);

/* In cells. */
double shape_volume(const Shape *shape, int dim);

/* No point of the shape goes further than this from one placing to the other. */
float shape_travel(const Shape *from, const Shape *to, int dim);

/* Whether any point of a segment lies in the shape, or within a hundredth of its length. */
bool shape_meets_segment(const Shape *shape, int dim, const float from[3], const float to[3]);

#endif
