/* Between metres in the grid and pixels in the picture. */
#ifndef TOOLS_LIB_RENDER_CAMERA_H
#define TOOLS_LIB_RENDER_CAMERA_H

#include "tools/lib/render/look.h"

#include <stdbool.h>

typedef struct Camera {
    float target[3];
    float right[3], up[3], back[3];
    float center[2]; /* the target's pixel */
    float scale;     /* pixels per metre at the target */
    float nearness;  /* 1 / the eye's distance; 0 without perspective */
    bool is_flat;    /* shows one layer of cells, square on */
    int axes[3];     /* if so, the grid's axes that go right, go up, and are sliced */
    int layer;
    int left, top, width, height; /* the pixels that the scene covers */
} Camera;

Camera camera_make(const Look *look, const flue_info *info, int width, int height);

/* Returns pixels per metre at the point, or 0 if it is behind the eye. */
float camera_project(const Camera *camera, const float point[3], float pixel[2]);

/* The point at a pixel, on the plane through `anchor` that faces the camera. */
void camera_unproject(const Camera *camera, const float pixel[2], const float anchor[3],
                      float point[3]);

/* The size that `look` asks for. */
void picture_size(const Look *look, const flue_info *info, int *width, int *height);

static inline float dot3(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
