/* Rays through a Volume, and sampling its voxels. Positions and distances are in fine cells. */
#ifndef TOOLS_LIB_RENDER_RAYS_H
#define TOOLS_LIB_RENDER_RAYS_H

#include "tools/lib/render/volume.h"

#include <math.h>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

/* Rays are clipped to the box from -1 to the number of cells. That is half a cell outside the grid,
 * and as far as anything shows. The box is shrunk by this much, to stay inside despite rounding. */
#define BOUNDS_INSET 0.01f
#define LOWER_BOUND (BOUNDS_INSET - 1)

enum { TILE_SIZE = 4, PACKET_RAYS = TILE_SIZE * TILE_SIZE };

/* A vectorised loop over the rays of a tile. */
#define FOR_RAYS(k) _Pragma("omp simd") for (int k = 0; k < PACKET_RAYS; k++)

/* The step through gas, in cells. Longer steps are faster, but grainier. A final picture's is as
 * long as STEP_PIXELS, within the two limits. */
#define PREVIEW_STEP 1.4f
#define MIN_FINAL_STEP 0.5f
#define MIN_SOOT_STEP 0.65f /* in the physical model, outside its flames */
#define MAX_FINAL_STEP 0.8f
#define STEP_PIXELS 1.8f

/* Returns the width of a pixel of the layers, at the camera's target. */
INLINE float cells_per_pixel(const Frame *frame) {
    return (float)frame->camera.width /
           (frame->camera.scale * frame->gas.cell_size * (float)frame->scattered.width);
}

/* The depth at which rays start, in cells from the plane of the camera's target. It is negative. */
INLINE float eye_depth(const Frame *frame) {
    const float inverse_distance = frame->camera.inverse_distance * frame->gas.cell_size;
    return inverse_distance > 0 ? -1 / inverse_distance : -INFINITY;
}

INLINE float step_through_gas(const Frame *frame) {
    const float step = STEP_PIXELS * cells_per_pixel(frame);
    const float least = glows_by_soot(&frame->look) ? MIN_SOOT_STEP : MIN_FINAL_STEP;
    return frame->request.quality == QUALITY_FINAL ? CLAMP(step, least, MAX_FINAL_STEP)
                                                   : PREVIEW_STEP;
}

INLINE Vec3 camera_target_in_cells(const Frame *frame) {
    const float *target = frame->camera.target;
    return (Vec3){fine_coordinate(frame, 0, target[0]), fine_coordinate(frame, 1, target[1]),
                  fine_coordinate(frame, 2, target[2]), 0};
}

/* Takes a ray's transmittance through a length of smoke, in reference lengths, by the Beer-Lambert
 * law with exp expanded to third order. Returns the integral of the transmittance over it. */
INLINE float pass_through(float extinction, float length, float *transmittance) {
    const float depth = clamp_from_zero(extinction * length, 1e6f);
    const float growth = 1 + depth * (0.5f + depth * (1.0f / 6));
    *transmittance /= 1 + depth * growth;
    return *transmittance * growth * length;
}

/* A ray ends once less than this fraction of the light behind gets through: about 1/255. */
#define MIN_RAY_TRANSMITTANCE 0.004f

/* Each ray starts a different fraction of a step in, which turns banding into fine grain. These are
 * 1/p and 1/p^2 for the plastic number p, and make the low-discrepancy sequence known as R2. */
#define JITTER_PER_COLUMN 0.7548777f
#define JITTER_PER_ROW 0.5698403f

/* A scalar loop over the rays that are set in a mask. */
#define FOR_BITS(k, mask) for (unsigned remaining = (mask), k; take_lowest_bit(&remaining, &k);)

/* Clears the lowest set bit and finds its index, or returns false if there is none. */
INLINE bool take_lowest_bit(unsigned *mask, unsigned *index) {
    if (*mask == 0) {
        return false;
    }
    *index = (unsigned)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return true;
}

/* Returns a mask of the rays whose value is above the limit. */
INLINE unsigned mask_above(const float values[PACKET_RAYS], float limit) {
    unsigned mask = 0;
#if defined(__SSE__)
    for (int k = 0; k < PACKET_RAYS; k += 4) {
        const __m128 is_above = _mm_cmpgt_ps(_mm_loadu_ps(values + k), _mm_set1_ps(limit));
        mask |= (unsigned)_mm_movemask_ps(is_above) << k;
    }
#else
    for (int k = 0; k < PACKET_RAYS; k++) {
        mask |= (unsigned)(values[k] > limit) << k;
    }
#endif
    return mask;
}

/* The points of a pixel that anti-alias it: the centre, then a rotated grid. No two share a row or
 * a column. */
static const float subpixels[][2] = {
    {0.5f, 0.5f}, {0.1f, 0.3f}, {0.7f, 0.1f}, {0.9f, 0.7f}, {0.3f, 0.9f}};

/* A ray for each pixel of a tile, row by row. */
typedef struct TileRays {
    float origin[3][PACKET_RAYS];
    float direction[3][PACKET_RAYS]; /* unit vectors */
} TileRays;

INLINE Ray ray_of_tile(const TileRays *rays, unsigned k) {
    return (Ray){
        .origin = {rays->origin[0][k], rays->origin[1][k], rays->origin[2][k], 0},
        .direction = {rays->direction[0][k], rays->direction[1][k], rays->direction[2][k], 0}};
}

/* Finds the distances, which may be negative, at which each ray enters and leaves the volume's box,
 * by the slab method. If it misses, the first is not below the second. */
INLINE void intersect_bounds(const TileRays *rays, const int cells[3], float t_enter[PACKET_RAYS],
                             float t_exit[PACKET_RAYS]) {
    FOR_RAYS (k) {
        t_enter[k] = -1e9f;
        t_exit[k] = 1e9f;
    }
    for (int axis = 0; axis < 3; axis++) {
        const float upper_bound = (float)cells[axis] - BOUNDS_INSET;
        FOR_RAYS (k) {
            const float direction = rays->direction[axis][k];
            const float inverse = 1 / (fabsf(direction) > 1e-6f ? direction : 1e-6f);
            const float t_lower = (LOWER_BOUND - rays->origin[axis][k]) * inverse;
            const float t_upper = (upper_bound - rays->origin[axis][k]) * inverse;
            const float t_in = MIN(t_lower, t_upper), t_out = MAX(t_lower, t_upper);
            t_enter[k] = MAX(t_enter[k], t_in);
            t_exit[k] = MIN(t_exit[k], t_out);
        }
    }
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

/* Finds the weighted sum of the 8 or 27 voxels from `x` in the row of index `first_row` on. Weight
 * n along an axis is weights[(3 * axis + n) * pitch]. */
INLINE void interpolate_voxels(const Volume *volume, int x, int first_row, const float *weights,
                               ptrdiff_t pitch, bool is_quadratic, Voxel *result) {
    const Voxel *voxels = volume->voxels + x;
    const ptrdiff_t *offsets = volume->row_offsets + first_row;
    const ptrdiff_t taps = is_quadratic ? 3 : 2;
    Voxel total = {0};
    /* The loops are unrolled, so the tests of y and z cost nothing and save adding to zero. */
#pragma GCC unroll 3
    for (ptrdiff_t z = 0; z < taps; z++) {
        Voxel plane = {0};
#pragma GCC unroll 3
        for (ptrdiff_t y = 0; y < taps; y++) {
            const Voxel *row = voxels + offsets[y + z * volume->rows_per_plane];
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

/* Hemisphere lighting: a surface takes all the ambient light if it faces up, and 40% if down. */
INLINE float hemisphere_share(float normal_y) {
    return 0.7f + 0.3f * normal_y;
}

#endif
