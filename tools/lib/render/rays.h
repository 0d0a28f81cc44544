/* Rays through a Volume, and sampling its voxels. Positions and distances are in cells. */
#ifndef TOOLS_LIB_RENDER_RAYS_H
#define TOOLS_LIB_RENDER_RAYS_H

#include "tools/lib/render/volume.h"

#include <math.h>

/* Rays are clipped to the box from -1 to the number of cells. That is half a cell outside the grid,
 * and as far as anything shows. The box is shrunk by this much, to stay inside despite rounding. */
#define BOUNDS_INSET 0.01f
#define LOWER_BOUND (BOUNDS_INSET - 1)

typedef struct Ray {
    float origin[3];
    float direction[3]; /* a unit vector */
} Ray;

/* Finds the point at distance t from the origin. */
INLINE void point_on_ray(const Ray *ray, float t, float position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = ray->origin[axis] + t * ray->direction[axis];
    }
}

/* Finds the distances, which may be negative, at which a ray enters and leaves the volume's box, by
 * the slab method. Returns false if it misses. */
INLINE bool intersect_bounds(const Ray *ray, const int cells[3], float *t_enter, float *t_exit) {
    *t_enter = -1e9f;
    *t_exit = 1e9f;
    for (int axis = 0; axis < 3; axis++) {
        const float direction = ray->direction[axis];
        const float inverse = 1 / (fabsf(direction) > 1e-6f ? direction : 1e-6f);
        const float t_lower = (LOWER_BOUND - ray->origin[axis]) * inverse;
        const float t_upper = ((float)cells[axis] - BOUNDS_INSET - ray->origin[axis]) * inverse;
        *t_enter = MAX(*t_enter, MIN(t_lower, t_upper));
        *t_exit = MIN(*t_exit, MAX(t_lower, t_upper));
    }
    return *t_enter < *t_exit;
}

/* Along one axis, returns the first voxel that a sample reads, and finds the weights from there on.
 * Linear interpolation uses two of them. The quadratic B-spline uses all three, which costs more
 * but leaves no creases. */
INLINE int filter_weights(float position, bool is_quadratic, float *weight0, float *weight1,
                          float *weight2) {
    /* The shift by 4 keeps the number positive, so that truncating it rounds down. */
    const int first = (int)(position + (is_quadratic ? 3.5f : 4)) - 4;
    const float t = position - (float)first - (is_quadratic ? 0.5f : 0);
    *weight0 = is_quadratic ? (1 - t) * (1 - t) / 2 : 1 - t;
    *weight1 = is_quadratic ? 0.5f + t * (1 - t) : t;
    *weight2 = t * t / 2;
    return first;
}

/* Finds the weighted sum of the 8 or 27 voxels from `first` on. Weight n along an axis is
 * weights[(3 * axis + n) * pitch]. */
INLINE void interpolate_voxels(const Volume *volume, const Voxel *first, const float *weights,
                               ptrdiff_t pitch, bool is_quadratic, Voxel *result) {
    const ptrdiff_t taps = is_quadratic ? 3 : 2;
    Voxel total = {0};
    /* The loops are unrolled, so the tests of y and z cost nothing and save adding to zero. */
#pragma GCC unroll 3
    for (ptrdiff_t z = 0; z < taps; z++) {
        Voxel plane = {0};
#pragma GCC unroll 3
        for (ptrdiff_t y = 0; y < taps; y++) {
            const Voxel *row = first + y * volume->stride[1] + z * volume->stride[2];
            Voxel line = row[0] * weights[0] + row[1] * weights[pitch];
            if (is_quadratic) {
                line += row[2] * weights[2 * pitch];
            }
            line *= weights[(3 + y) * pitch];
            plane = y > 0 ? plane + line : line;
        }
        plane *= weights[(6 + z) * pitch];
        total = z > 0 ? total + plane : plane;
    }
    *result = total;
}

/* Returns the opaque colour of a solid at a point on its surface. */
rgba shade_solid(const Frame *frame, const Volume *volume, const float position[3]);

/* Returns the premultiplied colour where a ray meets the ground, or 0 if it does not. The ground is
 * a disc under the grid that fades into the background. */
rgba shade_ground(const Frame *frame, const Volume *volume, const Ray *ray);

#endif
