#include "viewer/mouse.h"

#include "tools/lib/system/clock.h"
#include "viewer/brush.h"
#include "viewer/dragging.h"
#include "viewer/keyboard.h"
#include "viewer/settings.h"
#include "viewer/shapes.h"

#include <math.h>
#include <string.h>

/* These are a matter of feel. */
#define ORBIT_DEGREES_PER_WINDOW_HEIGHT 200
#define SCALE_PER_WHEEL_NOTCH 1.12f
#define MIN_BRUSH_SIZE 0.004f /* of the grid's height */
#define MAX_BRUSH_SIZE 0.3f
enum { MAX_NOTCHES_PER_EVENT = 8, ROWS_PER_NOTCH = 3 };

/* The camera stays within the ranges of the scene's keys, so that a recording can be read back. */
#define MAX_ELEVATION 89.0f /* degrees */
#define MIN_ZOOM 0.11f
#define MAX_ZOOM 20.0f

/* The time between motion events is held to this range to find the pointer's velocity. Timestamps
 * are whole milliseconds, so a shorter time is mostly rounding error. A longer one means that the
 * pointer was at rest for most of it. */
#define MIN_MOTION_MS 4u
#define MAX_MOTION_MS 50u

/* Finds where the pointer is in the scene, in metres. */
static void point_under_pointer(const Viewer *viewer, float point[3]) {
    const Camera camera = side_camera(viewer, viewer->pointer.side);
    camera_unproject(&camera, viewer->pointer.pixel, viewer->pointer.plane_point, point);
}

static void press_control(Viewer *viewer, const Control *control) {
    Pointer *pointer = &viewer->pointer;
    if (control->is_tab) {
        viewer_show_page(viewer, control->page);
    } else if (control->knob.param && is_button(&control->knob)) {
        cycle_knob(viewer, &control->knob);
    } else if (control->knob.param) {
        pointer->gesture = GESTURE_SLIDER;
        pointer->slider = *control;
        set_from_slider(viewer, control, pointer->pixel[0]);
    } else if (control->scene) {
        viewer->shows_scenes = false;
        viewer_open_scene(viewer, control->scene);
    } else {
        handle_key(viewer, control->key);
    }
}

static void press_in_scene(Viewer *viewer, int button) {
    Pointer *pointer = &viewer->pointer;
    const int side_width = side_canvas(viewer, 0).width;
    pointer->side = MIN((int)pointer->pixel[0] / side_width, side_count(&viewer->session) - 1);
    pointer->tool = button == SDL_BUTTON_RIGHT ? TOOL_FIRE : viewer->tool;
    const Camera camera = side_camera(viewer, pointer->side);
    memcpy(pointer->plane_point, camera.target, sizeof pointer->plane_point);
    memset(pointer->velocity, 0, sizeof pointer->velocity);
    point_under_pointer(viewer, pointer->last_point);

    if (button == SDL_BUTTON_MIDDLE || (SDL_GetModState() & KMOD_SHIFT)) {
        pointer->gesture = GESTURE_ORBIT;
    } else if (pointer->tool == TOOL_DRAG) {
        if (!drag_begin(viewer, &camera)) {
            pointer->gesture = GESTURE_ORBIT;
        }
    } else if (pointer->tool == TOOL_SHAPE) {
        if (!drag_begin(viewer, &camera)) {
            add_next_shape(viewer, pointer->last_point);
        }
    } else {
        pointer->gesture = GESTURE_PAINT;
        memcpy(pointer->painted_to, pointer->last_point, sizeof pointer->painted_to);
        brush_paint_to(viewer, pointer->last_point);
    }
}

static void begin_gesture(Viewer *viewer, int button) {
    if (viewer->pointer.gesture != GESTURE_NONE) {
        return;
    }
    const Control *control = find_control(&viewer->controls, viewer->pointer.pixel);
    if (control) {
        press_control(viewer, control);
    } else {
        press_in_scene(viewer, button);
    }
}

/* Orbits by a movement in pixels, and zooms by a factor. A flat view has no camera to move. */
static void move_camera(Viewer *viewer, float right, float down, float zoom_factor) {
    if (side_camera(viewer, 0).is_flat) {
        return;
    }
    Look *look = &main_play(&viewer->session)->look;
    if (look->has_position) {
        viewer_notify(viewer, "the scene gives the camera a position, which is in the panel");
        return;
    }
    const float degrees_per_pixel =
        ORBIT_DEGREES_PER_WINDOW_HEIGHT / (float)viewer->window.picture.height;
    look->azimuth = fmodf(look->azimuth - right * degrees_per_pixel, 360);
    look->elevation =
        CLAMP(look->elevation + down * degrees_per_pixel, -MAX_ELEVATION, MAX_ELEVATION);
    look->zoom = CLAMP(look->zoom * zoom_factor, MIN_ZOOM, MAX_ZOOM);
    viewer->camera_moved_at = seconds_now();
    if (zoom_factor != 1) {
        keep_setting(viewer, "camera.zoom");
    } else {
        keep_setting(viewer, "camera.azimuth");
        keep_setting(viewer, "camera.elevation");
    }
}

/* Moves the smoothed velocity halfway to that of the latest movement. */
static void update_velocity(Pointer *pointer, const float point[3], uint32_t time_ms) {
    const uint32_t elapsed_ms = CLAMP(time_ms - pointer->moved_at_ms, MIN_MOTION_MS, MAX_MOTION_MS);
    const float seconds = (float)elapsed_ms / 1000;
    for (int axis = 0; axis < 3; axis++) {
        const float latest = (point[axis] - pointer->last_point[axis]) / seconds;
        pointer->velocity[axis] += (latest - pointer->velocity[axis]) / 2;
    }
}

static void continue_gesture(Viewer *viewer, const float last_pixel[2], uint32_t time_ms) {
    Pointer *pointer = &viewer->pointer;
    float point[3];
    point_under_pointer(viewer, point);
    switch (pointer->gesture) {
    case GESTURE_PAINT:
        update_velocity(pointer, point, time_ms);
        brush_move_to(viewer, point);
        break;
    case GESTURE_DRAG_OBJECT:
    case GESTURE_DRAG_BODY:
        drag_to(viewer, point);
        break;
    case GESTURE_ORBIT:
        move_camera(viewer, pointer->pixel[0] - last_pixel[0], pointer->pixel[1] - last_pixel[1],
                    1);
        break;
    case GESTURE_SLIDER:
        set_from_slider(viewer, &pointer->slider, pointer->pixel[0]);
        break;
    case GESTURE_NONE:
        break;
    }
    memcpy(pointer->last_point, point, sizeof point);
    pointer->moved_at_ms = time_ms;
}

static void end_gesture(Viewer *viewer) {
    if (viewer->pointer.gesture == GESTURE_DRAG_BODY) {
        drag_release_body(viewer);
    }
    viewer->pointer.gesture = GESTURE_NONE;
    restart_if_needed(viewer);
}

static void turn_wheel(Viewer *viewer, int notches) {
    notches = CLAMP(notches, -MAX_NOTCHES_PER_EVENT, MAX_NOTCHES_PER_EVENT);
    const float factor = powf(SCALE_PER_WHEEL_NOTCH, (float)notches);
    if (viewer->shows_panel && find_control(&viewer->controls, viewer->pointer.pixel)) {
        viewer->first_knob -= ROWS_PER_NOTCH * notches;
    } else if (viewer->tool == TOOL_DRAG || (SDL_GetModState() & (KMOD_SHIFT | KMOD_CTRL))) {
        move_camera(viewer, 0, 0, factor);
    } else {
        viewer->brush_size = CLAMP(viewer->brush_size * factor, MIN_BRUSH_SIZE, MAX_BRUSH_SIZE);
    }
}

/* Puts the pointer in the middle of the display's point that an event names. */
static void place_pointer(Viewer *viewer, int x, int y) {
    viewer->pointer.pixel[0] = ((float)x + 0.5f) * viewer->window.pixels_per_point;
    viewer->pointer.pixel[1] = ((float)y + 0.5f) * viewer->window.pixels_per_point;
    viewer->pointer.is_in_window = true;
}

void handle_mouse(Viewer *viewer, const SDL_Event *event) {
    const float last_pixel[2] = {viewer->pointer.pixel[0], viewer->pointer.pixel[1]};
    viewer->overlay_is_dirty = true;
    switch (event->type) {
    case SDL_MOUSEBUTTONDOWN:
        place_pointer(viewer, event->button.x, event->button.y);
        begin_gesture(viewer, event->button.button);
        break;
    case SDL_MOUSEMOTION:
        place_pointer(viewer, event->motion.x, event->motion.y);
        continue_gesture(viewer, last_pixel, event->motion.timestamp);
        break;
    case SDL_MOUSEBUTTONUP:
        place_pointer(viewer, event->button.x, event->button.y);
        end_gesture(viewer);
        break;
    case SDL_MOUSEWHEEL:
        turn_wheel(viewer, event->wheel.y);
        break;
    default:
        break;
    }
}
