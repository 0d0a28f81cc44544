/* Rays through a Volume, and what they find at a point. */
#ifndef TOOLS_LIB_RENDER_RAYS_H
#define TOOLS_LIB_RENDER_RAYS_H

#include "tools/lib/render/volume.h"

#include <math.h>

typedef struct Ray {
    float start[3], along[3]; /* `along` is a unit vector */
} Ray;

INLINE void point_on(const Ray *ray, float t, float place[3]) {
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = ray->start[axis] + t * ray->along[axis];
    }
}

/* Where a ray is within half a cell of the grid, which is as far as anything shows. */
INLINE bool cross_grid(const Ray *ray, const int cells[3], float *enter, float *leave) {
    *enter = -1e9f, *leave = 1e9f;
    for (int axis = 0; axis < 3; axis++) {
        const float pace = 1 / (fabsf(ray->along[axis]) > 1e-6f ? ray->along[axis] : 1e-6f);
        const float a = (-0.99f - ray->start[axis]) * pace;
        const float b = ((float)cells[axis] - 0.01f - ray->start[axis]) * pace;
        *enter = MAX(*enter, MIN(a, b));
        *leave = MIN(*leave, MAX(a, b));
    }
    return *enter < *leave;
}

/* Along one axis: the first voxel that a sample takes in, and the weights of it and the next.
 * They are linear, or if `fine` the quadratic B-spline, which costs more but is smooth. */
INLINE int weigh(float place, bool fine, float *first, float *second, float *third) {
    const int below = (int)(place + (fine ? 3.5f : 4)) - 4;
    const float t = place - (float)below - (fine ? 0.5f : 0);
    *first = fine ? (1 - t) * (1 - t) / 2 : 1 - t;
    *second = fine ? 0.5f + t * (1 - t) : t;
    *third = t * t / 2;
    return below;
}

/* Weight n along an axis is weights[(3 * axis + n) * pitch]. */
INLINE void blend(const Volume *volume, const Voxel *first, const float *weights, ptrdiff_t pitch,
                  bool fine, Voxel *sum) {
    Voxel total = {0};
#pragma GCC unroll 3
    for (ptrdiff_t z = 0; z < 2 + fine; z++) {
        Voxel plane = {0};
#pragma GCC unroll 3
        for (ptrdiff_t y = 0; y < 2 + fine; y++) {
            const Voxel *row = first + y * volume->stride[1] + z * volume->stride[2];
            Voxel line = row[0] * weights[0] + row[1] * weights[pitch];
            line = (fine ? line + row[2] * weights[2 * pitch] : line) * weights[(3 + y) * pitch];
            plane = y > 0 ? plane + line : line;
        }
        plane *= weights[(6 + z) * pitch];
        total = z > 0 ? total + plane : plane;
    }
    *sum = total;
}

/* Each gives a colour with its alpha. The ground is a floor that fades into the background. */
rgba shade_solid(const Frame *frame, const Volume *volume, const float place[3]);
rgba shade_ground(const Frame *frame, const Volume *volume, const Ray *ray);

#endif
