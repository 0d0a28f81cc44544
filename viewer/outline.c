/* An edge is a row of dots, each projected by itself, so it may pass behind the eye. */
#include "viewer/outline.h"

#define OUTLINE_INK 0x6fb4e060

/* Dots are spaced for the scale at the camera's target. Their number is capped for a camera that is
 * zoomed far in. */
#define MAX_DOTS 4000.0f

/* `left` is the first column of the window that the canvas shows. */
static void draw_edge(const Canvas *canvas, int left, const Camera *camera, const float start[3],
                      int axis, float length) {
    const int dots = (int)CLAMP(length * camera->scale, 1.0f, MAX_DOTS);
    float point[3] = {start[0], start[1], start[2]};
    for (int k = 0; k <= dots; k++) {
        point[axis] = start[axis] + length * (float)k / (float)dots;
        float pixel[2];
        if (camera_project(camera, point, pixel) > 0) {
            const float x = CLAMP(pixel[0] - (float)left, -1.0f, (float)canvas->width);
            const float y = CLAMP(pixel[1], -1.0f, (float)canvas->height);
            canvas_blend(canvas, (int)x, (int)y, OUTLINE_INK, 1);
        }
    }
}

static void draw_outline(const Viewer *viewer, int side) {
    const flue_info info = info_of(viewer->session.run->plays[side].sim);
    const Camera camera = side_camera(viewer, side);
    Canvas canvas = viewer->window.screen;
    canvas.width /= side_count(&viewer->session);
    const int left = side * canvas.width;
    canvas.pixels += (ptrdiff_t)BYTES_PER_PIXEL * left;

    /* A flat camera sees one face of the window. */
    const int hidden_axes = camera.is_flat ? 1 << camera.axes[2] : 0;
    for (int corner = 0; corner < 8; corner++) { /* each bit picks the upper end of an axis */
        float start[3];
        for (int axis = 0; axis < 3; axis++) {
            const int cell = info.first[axis] + ((corner >> axis) & 1) * info.cells[axis];
            start[axis] = info.cell_size * (float)cell;
        }
        for (int axis = 0; axis < 3 && !(corner & hidden_axes); axis++) {
            if (!((corner | hidden_axes) & (1 << axis))) {
                draw_edge(&canvas, left, &camera, start, axis,
                          info.cell_size * (float)info.cells[axis]);
            }
        }
    }
}

void draw_window_outlines(const Viewer *viewer) {
    const Session *session = &viewer->session;
    for (int side = 0; session->run->scene.grid.follow && side < side_count(session); side++) {
        draw_outline(viewer, side);
    }
}
