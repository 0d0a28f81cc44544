/* Points, directions and boxes in three dimensions, in double precision. */
#ifndef TOOLS_LIB_SUPPORT_VECTOR_H
#define TOOLS_LIB_SUPPORT_VECTOR_H

#include "tools/lib/support/macros.h"

#include <math.h>
#include <stdbool.h>

typedef struct Vector {
    double v[3];
} Vector;

static inline Vector vector_of(const float values[3]) {
    return (Vector){{(double)values[0], (double)values[1], (double)values[2]}};
}

static inline Vector vector_subtract(Vector a, Vector b) {
    return (Vector){{a.v[0] - b.v[0], a.v[1] - b.v[1], a.v[2] - b.v[2]}};
}

static inline Vector vector_scale(Vector a, double factor) {
    return (Vector){{factor * a.v[0], factor * a.v[1], factor * a.v[2]}};
}

/* Returns a + factor * b. */
static inline Vector vector_add_scaled(Vector a, double factor, Vector b) {
    return (Vector){{a.v[0] + factor * b.v[0], a.v[1] + factor * b.v[1], a.v[2] + factor * b.v[2]}};
}

static inline Vector vector_lerp(Vector from, Vector to, double fraction) {
    return vector_add_scaled(from, fraction, vector_subtract(to, from));
}

static inline double vector_dot(Vector a, Vector b) {
    return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2];
}

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){{a.v[1] * b.v[2] - a.v[2] * b.v[1], a.v[2] * b.v[0] - a.v[0] * b.v[2],
                     a.v[0] * b.v[1] - a.v[1] * b.v[0]}};
}

static inline double vector_length(Vector a) {
    return sqrt(vector_dot(a, a));
}

static inline double vector_distance(Vector a, Vector b) {
    return vector_length(vector_subtract(a, b));
}

/* The vector must not be zero. */
static inline Vector vector_normalize(Vector a) {
    return vector_scale(a, 1 / vector_length(a));
}

/* Returns the axis of the largest component. */
static inline int vector_largest_axis(Vector a) {
    const int axis = a.v[1] > a.v[0] ? 1 : 0;
    return a.v[2] > a.v[axis] ? 2 : axis;
}

static inline double vector_largest(Vector a) {
    return a.v[vector_largest_axis(a)];
}

static inline double vector_smallest(Vector a) {
    return -vector_largest(vector_scale(a, -1));
}

/* A box whose sides lie along the axes. */
typedef struct Bounds {
    Vector low, high;
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){.low = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}},
                    .high = {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}}};
}

static inline Bounds bounds_around(Vector center, Vector half_size) {
    return (Bounds){.low = vector_subtract(center, half_size),
                    .high = vector_add_scaled(center, 1, half_size)};
}

static inline void bounds_include(Bounds *bounds, Vector point) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->low.v[axis] = MIN(bounds->low.v[axis], point.v[axis]);
        bounds->high.v[axis] = MAX(bounds->high.v[axis], point.v[axis]);
    }
}

static inline Vector bounds_size(const Bounds *bounds) {
    return vector_subtract(bounds->high, bounds->low);
}

static inline Vector bounds_center(const Bounds *bounds) {
    return vector_lerp(bounds->low, bounds->high, 0.5);
}

static inline bool bounds_overlap(const Bounds *a, const Bounds *b) {
    for (int axis = 0; axis < 3; axis++) {
        if (a->low.v[axis] > b->high.v[axis] || b->low.v[axis] > a->high.v[axis]) {
            return false;
        }
    }
    return true;
}

static inline bool bounds_hold(const Bounds *bounds, Vector point) {
    const Bounds spot = {.low = point, .high = point};
    return bounds_overlap(bounds, &spot);
}

/* A rotation, as the directions that it gives to the three axes. */
typedef struct Rotation {
    Vector axes[3];
} Rotation;

/* Turns about x, then y, then z, as a shape does. */
static inline Rotation rotation_of(const float degrees[3]) {
    Rotation rotation = {.axes = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
    for (int about = 0; about < 3; about++) {
        const double angle = (double)degrees[about] * M_PI / 180;
        const int first = (about + 1) % 3;
        const int second = (about + 2) % 3;
        for (int k = 0; k < 3; k++) {
            const Vector before = rotation.axes[k];
            rotation.axes[k].v[first] =
                cos(angle) * before.v[first] - sin(angle) * before.v[second];
            rotation.axes[k].v[second] =
                sin(angle) * before.v[first] + cos(angle) * before.v[second];
        }
    }
    return rotation;
}

static inline Rotation rotation_inverse(const Rotation *rotation) {
    Rotation inverse;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse.axes[row].v[column] = rotation->axes[column].v[row];
        }
    }
    return inverse;
}

static inline Vector rotate_vector(const Rotation *rotation, Vector a) {
    Vector turned = {0};
    for (int axis = 0; axis < 3; axis++) {
        turned = vector_add_scaled(turned, a.v[axis], rotation->axes[axis]);
    }
    return turned;
}

/* Returns the bounds of a box that has been turned about the origin and then moved by `shift`. */
static inline Bounds transform_bounds(const Bounds *bounds, const Rotation *rotation,
                                      Vector shift) {
    Bounds moved = bounds_empty();
    for (int corner = 0; corner < 8; corner++) {
        Vector point;
        for (int axis = 0; axis < 3; axis++) {
            point.v[axis] = corner >> axis & 1 ? bounds->high.v[axis] : bounds->low.v[axis];
        }
        bounds_include(&moved, vector_add_scaled(shift, 1, rotate_vector(rotation, point)));
    }
    return moved;
}

#endif
