/* What the shading of gas shares in 2D and 3D, beside its optical properties in optics.h.
 *
 * Those are given per reference length, which is a quarter of the grid's height. So a scene looks
 * the same at any size and resolution. */
#ifndef TOOLS_LIB_RENDER_MATERIAL_H
#define TOOLS_LIB_RENDER_MATERIAL_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/optics.h"
#include "tools/lib/render/vector.h"

enum { REFERENCE_LENGTHS_PER_HEIGHT = 4 };

/* Solids that are drawn from the cells are this many cells thicker, so that a wall thinner than a
 * cell shows. */
#define SOLID_DILATION 0.5f

#define MAX_MOTION_WEIGHT 100.0f /* a cell is opaque long before this */

/* Returns 1 - exp(-optical_depth) within 2%, from a cubic fit of exp that needs no library call. */
INLINE float opacity_of_depth(float optical_depth) {
    const float exp_minus_one =
        optical_depth * (1 + optical_depth * (0.48f + optical_depth * 0.235f));
    return exp_minus_one / (1 + exp_minus_one);
}

/* Returns a velocity in pixels per second, right and down, with an alpha of 1. It is as if at the
 * depth of the camera's target. */
INLINE rgba motion_in_pixels(const Frame *frame, const float velocity[3]) {
    const Camera *camera = &frame->camera;
    const float scale = camera->scale * frame->request.speed;
    return (rgba){dot3(velocity, camera->right) * scale, -dot3(velocity, camera->up) * scale, 0, 1};
}

/* The same at a position, in metres. A free camera may be close, and may move, so for it this
 * counts the perspective and the camera's own motion. */
INLINE rgba motion_in_pixels_at(const Frame *frame, Vec3 position, const float velocity[3]) {
    const Camera *camera = &frame->camera;
    if (!camera->is_free) {
        return motion_in_pixels(frame, velocity);
    }
    const float point[3] = {position[0], position[1], position[2]};
    float pixel[2], earlier[2];
    const float nearness = camera_project(camera, point, pixel) / camera->scale;
    const RenderRequest *request = &frame->request;
    const float growth =
        dot3(velocity, camera->back) * request->speed * camera->inverse_distance; /* 1/s */
    const rgba from_center = {pixel[0] - camera->center[0], pixel[1] - camera->center[1], 0, 0};
    rgba motion = (motion_in_pixels(frame, velocity) * WHITE + from_center * growth) * nearness;
    if (request->earlier_camera && nearness > 0 &&
        camera_project(request->earlier_camera, point, earlier) > 0) {
        motion += (rgba){pixel[0] - earlier[0], pixel[1] - earlier[1], 0, 0} /
                  (float)request->seconds_earlier;
    }
    return motion + UNIT_ALPHA;
}

#endif
