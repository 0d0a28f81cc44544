/* The camera, which maps between positions in the grid, in metres, and pixels in the picture.
 * Pixels count right and down from the picture's top left corner. It is placed by the grid's whole
 * box, so it keeps still while a window follows the smoke. */
#ifndef TOOLS_LIB_RENDER_CAMERA_H
#define TOOLS_LIB_RENDER_CAMERA_H

#include "tools/lib/render/look.h"

#include <stdbool.h>

#define SENSOR_WIDTH 36.0 /* mm */

typedef struct Camera {
    float target[3];                /* m; a point on the line of sight */
    float right[3], up[3], back[3]; /* unit vectors; `back` points from the target to the eye */
    float center[2];                /* the pixel at which the target appears */
    float scale;                    /* pixels per metre at the target */
    float inverse_distance;         /* 1/m, from the eye to the target; 0 if orthographic */
    int picture[2];                 /* its width and height */
    int left, top, width, height;   /* the viewport: the pixels that the scene covers */
    bool is_free;                   /* it is no plain orbit, so its eye may be anywhere */

    /* A flat camera faces one slice of cells. It serves 2D scenes and all field views. */
    bool is_flat;
    int axes[3]; /* the grid's axes that point right, point up, and cross the slice */
    int slice;   /* the slice's cell index along axes[2], in the box */
} Camera;

/* Returns the camera that `look` describes, for a picture of `width` by `height` pixels. */
Camera camera_make(const Look *look, const flue_info *info, int width, int height);

/* Finds a point's pixel. Returns the pixels per metre there, or 0 if it is behind the eye. */
float camera_project(const Camera *camera, const float point[3], float pixel[2]);

/* The eye's position, which an orthographic camera does not have. */
void camera_eye(const Camera *camera, float eye[3]);

/* Finds the point at a pixel, on the plane through `anchor` that faces the camera. */
void camera_unproject(const Camera *camera, const float pixel[2], const float anchor[3],
                      float point[3]);

/* Finds the size in pixels that `look` asks for. A side that it leaves at 0 follows the grid. */
void picture_size(const Look *look, const flue_info *info, int *width, int *height);

static inline float dot3(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
