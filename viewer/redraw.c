#include "viewer/redraw.h"

#include "tools/lib/system/clock.h"
#include "viewer/overlay.h"

/* The camera counts as moving for this long after its last change, which bridges the gaps between
 * mouse events. */
#define CAMERA_SETTLE_SECONDS 0.2

/* A live picture that takes longer than the first drops to draft, and a draft that takes less than
 * the second goes back. A draft shades about a quarter as many pixels, so with a smaller ratio
 * between the two the quality would flip to and fro. */
#define SLOW_LIVE_SECONDS 0.05
#define SLOW_DRAFT_SECONDS 0.012

static Quality choose_quality(const Viewer *viewer) {
    if (seconds_now() - viewer->camera_moved_at < CAMERA_SETTLE_SECONDS) {
        return QUALITY_DRAFT;
    }
    if (viewer->is_paused && viewer->pointer.gesture == GESTURE_NONE) {
        return QUALITY_FINAL;
    }
    /* Final pictures are not timed, so after one the time of a live picture is found afresh. */
    if (viewer->quality == QUALITY_FINAL) {
        return QUALITY_LIVE;
    }
    const double limit = viewer->quality == QUALITY_DRAFT ? SLOW_DRAFT_SECONDS : SLOW_LIVE_SECONDS;
    return viewer->metrics.draw_seconds > limit ? QUALITY_DRAFT : QUALITY_LIVE;
}

static bool render_sides(Viewer *viewer, Quality quality, Problem *problem) {
    const double start = seconds_now();
    for (int side = 0; side < side_count(&viewer->session); side++) {
        const Canvas canvas = side_canvas(viewer, side);
        const RenderRequest request = {.look = &main_play(&viewer->session)->look,
                                       .quality = quality,
                                       .pass = PASS_ALL,
                                       .canvas = &canvas};
        CHECK(render(viewer->renderer, viewer->session.run->plays[side].sim, &request, problem));
    }
    if (quality != QUALITY_FINAL) {
        metrics_add_draw(&viewer->metrics, seconds_now() - start);
    }
    return true;
}

bool redraw(Viewer *viewer, Problem *problem) {
    Window *window = &viewer->window;
    const Quality quality = choose_quality(viewer);
    const int old_width = window->screen.width;
    const int old_height = window->screen.height;
    CHECK(window_resize_canvases(window, problem));
    const bool is_resized =
        window->screen.width != old_width || window->screen.height != old_height;
    const bool needs_render = viewer->picture_is_dirty || is_resized || quality != viewer->quality;
    if (needs_render) {
        CHECK(render_sides(viewer, quality, problem));
    }
    if (needs_render || viewer->overlay_is_dirty) {
        draw_overlay(viewer);
        window_present(window);
    }
    viewer->quality = quality;
    viewer->picture_is_dirty = false;
    viewer->overlay_is_dirty = false;
    return true;
}
