#include "tools/lib/render/camera.h"

#include "tools/lib/support/problem.h"

#include <math.h>

enum { USUAL_SIZE = 768, LARGEST_SIZE = 16384 };
#define RADIANS 0.017453292f

static void face_layer(Camera *camera, const Look *look, const flue_info *info,
                       const float size[3]) {
    const int sliced = info->dimensions == 2 ? 2 : look->slice_axis;
    const int across = sliced == 0 ? 2 : 0, upward = sliced == 1 ? 2 : 1;
    camera->axes[0] = across, camera->axes[1] = upward, camera->axes[2] = sliced;
    camera->right[across] = camera->up[upward] = camera->back[sliced] = 1;
    camera->layer = MIN((int)(look->slice * (float)info->cells[sliced]), info->cells[sliced] - 1);
    camera->target[sliced] =
        info->dimensions == 2 ? 0 : ((float)camera->layer + 0.5f) * info->cell_size;
    camera->scale = MIN((float)camera->width / size[across], (float)camera->height / size[upward]);
    const int width = MAX((int)lroundf(size[across] * camera->scale), 1);
    const int height = MAX((int)lroundf(size[upward] * camera->scale), 1);
    camera->left = (camera->width - width) / 2, camera->top = (camera->height - height) / 2;
    camera->width = width, camera->height = height;
}

static void orbit(Camera *camera, const Look *look, const flue_info *info, const float size[3]) {
    const float azimuth = RADIANS * (float)fmod(look->azimuth + look->orbit * info->time, 360);
    const float sa = sinf(azimuth), ca = cosf(azimuth);
    const float se = sinf(RADIANS * look->elevation), ce = cosf(RADIANS * look->elevation);
    const float frame[3][3] = {{ca, 0, -sa}, {-sa * se, ce, -ca * se}, {sa * ce, se, ca * ce}};
    for (int axis = 0; axis < 3; axis++) {
        camera->right[axis] = frame[0][axis];
        camera->up[axis] = frame[1][axis];
        camera->back[axis] = frame[2][axis];
    }
    camera->target[1] = look->aim * size[1];
    const float margin = look->field_of_view > 0 ? 1.1f : 1;
    const float fit =
        MIN((float)camera->width / MAX(size[0], size[2]), (float)camera->height / size[1]);
    camera->scale = fit * look->zoom / margin;
    const float nearness =
        2 * tanf(RADIANS * look->field_of_view / 2) * fit / (margin * (float)camera->height);
    camera->nearness =
        MIN(nearness, 1 / sqrtf(dot3(size, size))); /* the eye stays outside the grid */
}

Camera camera_make(const Look *look, const flue_info *info, int width, int height) {
    Camera camera = {.width = width,
                     .height = height,
                     .is_flat = info->dimensions == 2 || look->view != VIEW_PICTURE};
    float size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (float)info->cells[axis] * info->cell_size;
        camera.target[axis] = size[axis] / 2;
    }
    (camera.is_flat ? face_layer : orbit)(&camera, look, info, size);
    camera.center[0] = (float)camera.left + (float)camera.width / 2;
    camera.center[1] = (float)camera.top + (float)camera.height / 2;
    return camera;
}

static float magnification(const Camera *camera, const float point[3], float offset[3]) {
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = point[axis] - camera->target[axis];
    }
    const float distance = 1 - dot3(offset, camera->back) * camera->nearness;
    return distance > 0.01f ? camera->scale / distance : 0;
}

float camera_project(const Camera *camera, const float point[3], float pixel[2]) {
    float offset[3];
    const float scale = magnification(camera, point, offset);
    pixel[0] = camera->center[0] + scale * dot3(offset, camera->right);
    pixel[1] = camera->center[1] - scale * dot3(offset, camera->up);
    return scale;
}

void camera_unproject(const Camera *camera, const float pixel[2], const float anchor[3],
                      float point[3]) {
    float offset[3];
    const float found = magnification(camera, anchor, offset),
                scale = found > 0 ? found : camera->scale;
    const float right = (pixel[0] - camera->center[0]) / scale,
                up = (camera->center[1] - pixel[1]) / scale;
    const float back = dot3(offset, camera->back);
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = camera->target[axis] + right * camera->right[axis] + up * camera->up[axis] +
                      back * camera->back[axis];
    }
}

void picture_size(const Look *look, const flue_info *info, int *width, int *height) {
    const double aspect = (double)MAX(info->cells[0], info->cells[2]) / info->cells[1];
    const double tall = look->height  ? look->height
                        : look->width ? look->width / aspect
                                      : USUAL_SIZE / MAX(aspect, 1);
    /* Even sizes, which video encoders need. */
    *height = look->height ? look->height : (int)CLAMP(2 * round(tall / 2), 2, LARGEST_SIZE);
    *width = look->width ? look->width : (int)CLAMP(2 * round(tall * aspect / 2), 2, LARGEST_SIZE);
}
