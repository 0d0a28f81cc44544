#include "tools/lib/render/camera.h"

#include "tools/lib/render/free_camera.h"
#include "tools/lib/support/problem.h"

#include <math.h>

enum { DEFAULT_LONGER_SIDE = 768, MAX_SIDE = 16384 }; /* pixels; look.c states both */

#define SIDE_VIEW_ASPECT 3.0f /* the width of a row of waves over its height in the picture */

#define SHOT_ASPECT (16.0 / 9) /* for a camera with a position, which the grid does not frame */

#define RADIANS_PER_DEGREE 0.017453292f

/* With perspective the view is this much wider, to leave room for the grid's enlarged near side. */
#define PERSPECTIVE_MARGIN 1.1f

/* Points nearer to the eye than this fraction of the target's distance are not drawn. */
#define NEAR_PLANE 0.01f

/* Faces one slice of cells, and centres it in the largest viewport of its shape. */
static void aim_at_slice(Camera *camera, const Look *look, const flue_info *info,
                         const float grid_size[3]) {
    const int normal = info->dimensions == 2 ? 2 : look->slice_axis;
    const int horizontal = normal == 0 ? 2 : 0;
    const int vertical = normal == 1 ? 2 : 1;
    camera->axes[0] = horizontal;
    camera->axes[1] = vertical;
    camera->axes[2] = normal;
    camera->right[horizontal] = 1;
    camera->up[vertical] = 1;
    camera->back[normal] = 1;
    camera->slice = MIN((int)(look->slice * (float)info->box[normal]), info->box[normal] - 1);
    camera->target[normal] =
        info->dimensions == 2 ? 0 : ((float)camera->slice + 0.5f) * info->cell_size;

    camera->scale = MIN((float)camera->width / grid_size[horizontal],
                        (float)camera->height / grid_size[vertical]);
    const int width = MAX((int)lroundf(grid_size[horizontal] * camera->scale), 1);
    const int height = MAX((int)lroundf(grid_size[vertical] * camera->scale), 1);
    camera->left = (camera->width - width) / 2;
    camera->top = (camera->height - height) / 2;
    camera->width = width;
    camera->height = height;
}

/* Looks at the grid's vertical centre line from the look's azimuth and elevation. */
static void aim_from_orbit(Camera *camera, const Look *look, const flue_info *info,
                           const float grid_size[3]) {
    const float azimuth =
        RADIANS_PER_DEGREE *
        (float)fmod(look->azimuth + look->orbit * (info->time + look->film_lead), 360);
    const float elevation = RADIANS_PER_DEGREE * look->elevation;
    const float sin_azimuth = sinf(azimuth), cos_azimuth = cosf(azimuth);
    const float sin_elevation = sinf(elevation), cos_elevation = cosf(elevation);
    const float right[3] = {cos_azimuth, 0, -sin_azimuth};
    const float up[3] = {-sin_azimuth * sin_elevation, cos_elevation, -cos_azimuth * sin_elevation};
    const float back[3] = {sin_azimuth * cos_elevation, sin_elevation, cos_azimuth * cos_elevation};
    for (int axis = 0; axis < 3; axis++) {
        camera->right[axis] = right[axis];
        camera->up[axis] = up[axis];
        camera->back[axis] = back[axis];
    }
    camera->target[1] = look->aim * grid_size[1];

    const float margin = look->field_of_view > 0 ? PERSPECTIVE_MARGIN : 1;
    const float scale_to_fit = MIN((float)camera->width / MAX(grid_size[0], grid_size[2]),
                                   (float)camera->height / grid_size[1]);
    camera->scale = scale_to_fit * look->zoom / margin;
    const float inverse_distance = 2 * tanf(RADIANS_PER_DEGREE * look->field_of_view / 2) *
                                   scale_to_fit / (margin * (float)camera->height);
    /* The eye stays at least a diagonal of the grid away, and so outside it. */
    camera->inverse_distance = MIN(inverse_distance, 1 / sqrtf(dot3(grid_size, grid_size)));
}

Camera camera_make(const Look *look, const flue_info *info, int width, int height) {
    Camera camera = {.picture = {width, height},
                     .width = width,
                     .height = height,
                     .is_flat = info->dimensions == 2 || look->view != VIEW_PICTURE};
    float grid_size[3];
    for (int axis = 0; axis < 3; axis++) {
        grid_size[axis] = (float)info->box[axis] * info->cell_size;
        camera.target[axis] = grid_size[axis] / 2;
    }
    if (look->is_side_view) {
        grid_size[1] = grid_size[0] / SIDE_VIEW_ASPECT;
    }
    if (camera.is_flat) {
        aim_at_slice(&camera, look, info, grid_size);
    } else {
        aim_from_orbit(&camera, look, info, grid_size);
        if (has_free_camera(look)) {
            free_camera(&camera, look, grid_size);
        }
    }
    camera.center[0] = (float)camera.left + (float)camera.width / 2;
    camera.center[1] = (float)camera.top + (float)camera.height / 2;
    return camera;
}

/* Returns the pixels per metre at a point, or 0 behind the near plane. Also finds the point's
 * offset from the target. */
static float scale_at(const Camera *camera, const float point[3], float offset[3]) {
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = point[axis] - camera->target[axis];
    }
    const float relative_distance = 1 - dot3(offset, camera->back) * camera->inverse_distance;
    return relative_distance > NEAR_PLANE ? camera->scale / relative_distance : 0;
}

float camera_project(const Camera *camera, const float point[3], float pixel[2]) {
    float offset[3];
    const float scale = scale_at(camera, point, offset);
    pixel[0] = camera->center[0] + scale * dot3(offset, camera->right);
    pixel[1] = camera->center[1] - scale * dot3(offset, camera->up);
    return scale;
}

void camera_eye(const Camera *camera, float eye[3]) {
    for (int axis = 0; axis < 3; axis++) {
        eye[axis] = camera->target[axis] + camera->back[axis] / camera->inverse_distance;
    }
}

void camera_unproject(const Camera *camera, const float pixel[2], const float anchor[3],
                      float point[3]) {
    float offset[3];
    const float anchor_scale = scale_at(camera, anchor, offset);
    const float scale = anchor_scale > 0 ? anchor_scale : camera->scale;
    const float right = (pixel[0] - camera->center[0]) / scale;
    const float up = (camera->center[1] - pixel[1]) / scale;
    const float back = dot3(offset, camera->back);
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = camera->target[axis] + right * camera->right[axis] + up * camera->up[axis] +
                      back * camera->back[axis];
    }
}

/* Video encoders need even sizes. */
static int round_to_even(double pixels) {
    return (int)CLAMP(2 * round(pixels / 2), 2, (double)MAX_SIDE);
}

/* The picture's width over its height, unless the look gives both. */
static double natural_aspect(const Look *look, const flue_info *info) {
    if (look->is_side_view) {
        return SIDE_VIEW_ASPECT;
    }
    if (look->has_position && info->dimensions == 3 && look->view == VIEW_PICTURE) {
        return SHOT_ASPECT;
    }
    return (double)MAX(info->box[0], info->box[2]) / info->box[1];
}

void picture_size(const Look *look, const flue_info *info, int *width, int *height) {
    const double aspect = natural_aspect(look, info);
    double exact_height = (double)DEFAULT_LONGER_SIDE / MAX(aspect, 1);
    if (look->height) {
        exact_height = look->height;
    } else if (look->width) {
        exact_height = look->width / aspect;
    }
    *height = look->height ? look->height : round_to_even(exact_height);
    *width = look->width ? look->width : round_to_even(exact_height * aspect);
}
