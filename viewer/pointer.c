/* The mouse. Every motion event is taken, so a fast stroke is a continuous line. */
#include "viewer/viewer.h"

#include <math.h>
#include <string.h>

float brush_radius(const Viewer *viewer) {
    return viewer->brush * viewer->session.run->scene.grid.height;
}

static void point_under(const Viewer *viewer, float point[3]) {
    const Camera camera = side_camera(viewer, viewer->pointer.side);
    camera_unproject(&camera, viewer->pointer.pixel, viewer->pointer.anchor, point);
}

static bool press_control(Viewer *viewer) {
    Pointer *pointer = &viewer->pointer;
    const SDL_Point at = {(int)pointer->pixel[0], (int)pointer->pixel[1]};
    for (int k = viewer->control_count - 1; k >= 0; k--) {
        const Control control = viewer->controls[k];
        if (!SDL_PointInRect(&at, &control.area)) {
            continue;
        }
        if (control.setting) {
            pointer->gesture = SLIDING;
            pointer->slider = control;
            set_slider(viewer, &control, pointer->pixel[0]);
        } else if (control.scene) {
            viewer->shows_scenes = false;
            open_scene(viewer, control.scene);
        } else {
            press_key(viewer, control.key);
        }
        return true;
    }
    return false;
}

static void begin(Viewer *viewer, int button) {
    Pointer *pointer = &viewer->pointer;
    if (pointer->gesture != IDLE || press_control(viewer)) {
        return;
    }
    pointer->side = MIN((int)pointer->pixel[0] / side_canvas(viewer, 0).width,
                        play_count(&viewer->session) - 1);
    const Camera camera = side_camera(viewer, pointer->side);
    memcpy(pointer->anchor, camera.target, sizeof pointer->anchor);
    memset(pointer->velocity, 0, sizeof pointer->velocity);
    pointer->tool = button == SDL_BUTTON_RIGHT ? FIRE : viewer->tool;
    if (button == SDL_BUTTON_MIDDLE || SDL_GetModState() & KMOD_SHIFT) {
        pointer->gesture = ORBITING;
        return;
    }
    if (pointer->tool < DRAG) {
        pointer->gesture = PAINTING;
    } else if (!pick_up(viewer, &camera) && pointer->tool == DRAG) {
        pointer->gesture = ORBITING;
    }
    point_under(viewer, pointer->last);
    if (pointer->gesture == PAINTING) {
        paint_to(viewer, pointer->last);
    } else if (pointer->gesture == IDLE) {
        add_shape(viewer, pointer->last);
    }
}

static void turn_camera(Viewer *viewer, float right, float down, float zoom) {
    Look *look = &main_play(&viewer->session)->look;
    if (!side_camera(viewer, 0).is_flat) {
        const float degrees = 200 / (float)viewer->window.picture.height;
        look->azimuth = fmodf(look->azimuth - right * degrees, 360);
        look->elevation = CLAMP(look->elevation + down * degrees, -89.0f, 89.0f);
        look->zoom = CLAMP(look->zoom * zoom, 0.11f, 20.0f);
        viewer->camera_moved = seconds_now();
        viewer->is_stale = true;
    }
}

static void move(Viewer *viewer, const float from[2], uint32_t time) {
    Pointer *pointer = &viewer->pointer;
    float point[3];
    point_under(viewer, point);
    if (pointer->gesture == PAINTING) {
        const float seconds = (float)CLAMP(time - pointer->moved_at, 4u, 50u) / 1000;
        for (int axis = 0; axis < 3; axis++) {
            pointer->velocity[axis] +=
                ((point[axis] - pointer->last[axis]) / seconds - pointer->velocity[axis]) / 2;
        }
        paint_to(viewer, point);
    } else if (pointer->gesture == MOVING || pointer->gesture == GRABBING) {
        drag_to(viewer, point);
    } else if (pointer->gesture == ORBITING) {
        turn_camera(viewer, pointer->pixel[0] - from[0], pointer->pixel[1] - from[1], 1);
    } else if (pointer->gesture == SLIDING) {
        set_slider(viewer, &pointer->slider, pointer->pixel[0]);
    }
    memcpy(pointer->last, point, sizeof point);
    pointer->moved_at = time;
}

void pointer_rest(Viewer *viewer) {
    Pointer *pointer = &viewer->pointer;
    if (pointer->gesture == PAINTING && pointer->tool <= FUEL &&
        SDL_GetTicks() - pointer->moved_at > 30) {
        memset(pointer->velocity, 0, sizeof pointer->velocity);
        paint_to(viewer, pointer->last);
    }
}

void handle_pointer(Viewer *viewer, const SDL_Event *event) {
    Pointer *pointer = &viewer->pointer;
    viewer->is_touched = true;
    if (event->type == SDL_MOUSEWHEEL) {
        const float factor = powf(1.12f, (float)CLAMP(event->wheel.y, -8, 8));
        if (viewer->tool == DRAG || SDL_GetModState() & (KMOD_SHIFT | KMOD_CTRL)) {
            turn_camera(viewer, 0, 0, factor);
        } else {
            viewer->brush = CLAMP(viewer->brush * factor, 0.004f, 0.3f);
        }
        return;
    }
    /* Events are in points, which are not pixels on a dense display. */
    const bool is_motion = event->type == SDL_MOUSEMOTION;
    const float from[2] = {pointer->pixel[0], pointer->pixel[1]};
    pointer->pixel[0] =
        ((float)(is_motion ? event->motion.x : event->button.x) + 0.5f) * viewer->window.density;
    pointer->pixel[1] =
        ((float)(is_motion ? event->motion.y : event->button.y) + 0.5f) * viewer->window.density;
    pointer->is_inside = true;
    if (is_motion) {
        move(viewer, from, event->motion.timestamp);
    } else if (event->type == SDL_MOUSEBUTTONDOWN) {
        begin(viewer, event->button.button);
    } else {
        let_go(viewer);
    }
}
