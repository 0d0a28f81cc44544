/* The camera that `position`, `target`, `lens` or `follow` describe. */
#ifndef TOOLS_LIB_RENDER_FREE_CAMERA_H
#define TOOLS_LIB_RENDER_FREE_CAMERA_H

#include "tools/lib/render/camera.h"

/* Turns the orbit camera of a look into its free camera. `grid_size` is in metres. */
void free_camera(Camera *camera, const Look *look, const float grid_size[3]);

#endif
