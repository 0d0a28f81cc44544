#include "viewer/viewer.h"

#include "tools/lib/support/words.h"
#include "tools/lib/system/clock.h"

#include <stdarg.h>
#include <string.h>

/* How long a notice stays. An error may name a line of a scene file, and takes longer to act on. */
#define MESSAGE_SECONDS 3
#define ERROR_SECONDS 20

Canvas side_canvas(const Viewer *viewer, int side) {
    Canvas canvas = viewer->window.picture;
    canvas.width /= side_count(&viewer->session);
    canvas.pixels += (ptrdiff_t)BYTES_PER_PIXEL * side * canvas.width;
    return canvas;
}

Camera side_camera(const Viewer *viewer, int side) {
    const Play *play = main_play(&viewer->session);
    const Canvas canvas = side_canvas(viewer, side);
    const flue_info info = info_of(play->sim);
    Camera camera = camera_make(&play->look, &info, canvas.width, canvas.height);
    camera.center[0] += (float)(side * canvas.width);
    return camera;
}

void viewer_notify(Viewer *viewer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(viewer->notice.text, sizeof viewer->notice.text, format, values);
    va_end(values);
    viewer->notice.status = 0;
    viewer->notice_until = seconds_now() + MESSAGE_SECONDS;
    viewer->overlay_is_dirty = true;
}

void viewer_finish_action(Viewer *viewer, bool ok) {
    if (!ok) {
        fprintf(stderr, "flue-view: %s\n", viewer->notice.text);
        viewer->notice_until = seconds_now() + ERROR_SECONDS;
    }
    viewer->picture_is_dirty = true;
}

void viewer_apply(Viewer *viewer, const Item *item, flue_id target) {
    viewer_finish_action(viewer, session_apply(&viewer->session, item, target, &viewer->notice));
}

Tool first_tool(const Scene *scene) {
    return scene->liquid_count > 0 || scene->has_waves ? TOOL_POUR : TOOL_SMOKE;
}

Page first_page(const Scene *scene) {
    return scene->liquid_count > 0 ? PAGE_WATER : PAGE_AIR;
}

void viewer_show_page(Viewer *viewer, Page page) {
    viewer->first_knob = page == viewer->page ? viewer->first_knob : 0;
    viewer->page = page;
}

bool viewer_open_scene(Viewer *viewer, const char *name) {
    const Tool old_first_tool = first_tool(&viewer->session.run->scene);
    const bool is_another = strcmp(name, viewer->session.scene_name) != 0;
    const size_t tuned_keys = viewer->session.tunings.count;
    const bool ok = session_open(&viewer->session, name, &viewer->notice);
    viewer_finish_action(viewer, ok);
    if (ok) {
        const int dropped = (int)(tuned_keys - viewer->session.tunings.count);
        viewer->notice_until = 0;
        if (dropped > 0) {
            viewer_notify(viewer, "dropped %d tuned key%s, since the scene has changed", dropped,
                          plural(dropped));
        }
        viewer->pointer.gesture = GESTURE_NONE;
        viewer->tow.id = 0;
        viewer->trial.knob.param = NULL;
        viewer->metrics.energy_count = 0;
        if (is_another) {
            viewer->liquid_choice = 0;
            viewer_show_page(viewer, first_page(&viewer->session.run->scene));
        }
        if (viewer->tool == old_first_tool) {
            viewer->tool = first_tool(&viewer->session.run->scene);
        }
    }
    return ok;
}
