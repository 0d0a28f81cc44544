#include "viewer/event_loop.h"

#include "tools/lib/system/clock.h"
#include "viewer/keyboard.h"
#include "viewer/mouse.h"
#include "viewer/redraw.h"
#include "viewer/stepping.h"

/* A scene with shorter frames than this steps several of them for each picture. */
#define MIN_SECONDS_BETWEEN_PICTURES (1.0 / 125)

/* How often the scene's file is checked. It is also the longest that the loop sleeps. */
#define POLL_SECONDS 0.25

static void handle_window_event(Viewer *viewer, const SDL_WindowEvent *event) {
    const uint32_t flags = SDL_GetWindowFlags(viewer->window.handle);
    viewer->is_hidden = flags & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED);
    viewer->overlay_is_dirty = true;
    if (event->event == SDL_WINDOWEVENT_LEAVE) {
        viewer->pointer.is_in_window = false;
    } else if (event->event == SDL_WINDOWEVENT_SIZE_CHANGED) {
        viewer->picture_is_dirty = true;
    }
}

static void handle_event(Viewer *viewer, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT:
        viewer->should_quit = true;
        break;
    case SDL_KEYDOWN:
        handle_key_event(viewer, &event->key);
        break;
    case SDL_MOUSEMOTION:
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
    case SDL_MOUSEWHEEL:
        handle_mouse(viewer, event);
        break;
    case SDL_DROPFILE:
        viewer_open_scene(viewer, event->drop.file);
        SDL_free(event->drop.file);
        break;
    case SDL_WINDOWEVENT:
        handle_window_event(viewer, &event->window);
        break;
    default:
        break;
    }
}

/* Sleeps until there is an event or the time is up, and then handles every event in the queue. */
static void handle_events(Viewer *viewer, double timeout_seconds) {
    const int timeout_ms = (int)MAX(1000 * timeout_seconds + 1, 0); /* rounded up */
    SDL_Event event;
    bool has_event = SDL_WaitEventTimeout(&event, timeout_ms);
    while (has_event) {
        handle_event(viewer, &event);
        has_event = SDL_PollEvent(&event);
    }
}

static void reload_scene_if_changed(Viewer *viewer) {
    if (session_file_changed(&viewer->session)) {
        viewer_open_scene(viewer, viewer->session.scene_name);
    }
}

static void update_title(const Viewer *viewer) {
    char title[MAX_PATH + 16];
    snprintf(title, sizeof title, "Flue - %s", viewer->session.scene_name);
    SDL_SetWindowTitle(viewer->window.handle, title);
}

static void expire_notice(Viewer *viewer) {
    if (viewer->notice_until > 0 && seconds_now() > viewer->notice_until) {
        viewer->notice_until = 0;
        viewer->overlay_is_dirty = true;
    }
}

bool run_event_loop(Viewer *viewer, Problem *problem) {
    double frame_due_at = seconds_now();
    double stepped_at = frame_due_at;
    double polled_at = 0;
    while (!viewer->should_quit) {
        const bool was_running = !viewer->is_paused && !viewer->is_hidden;
        double timeout = POLL_SECONDS;
        if (was_running) {
            const double wake_at = MAX(frame_due_at, stepped_at + MIN_SECONDS_BETWEEN_PICTURES);
            timeout = MIN(wake_at - seconds_now(), POLL_SECONDS);
        }
        handle_events(viewer, timeout);

        if (seconds_now() - polled_at > POLL_SECONDS) {
            reload_scene_if_changed(viewer);
            update_title(viewer);
            expire_notice(viewer);
            polled_at = seconds_now();
        }

        const int frame_before = main_play(&viewer->session)->frame;
        frame_due_at = step_due_frames(viewer, was_running ? frame_due_at : seconds_now());
        const bool has_stepped = main_play(&viewer->session)->frame != frame_before;
        if (has_stepped) {
            metrics_add_refresh(&viewer->metrics, seconds_now() - stepped_at);
            stepped_at = seconds_now();
        }

        /* Input alone is not worth a picture if the next frame will soon bring one. */
        const bool awaits_frame = was_running && !has_stepped &&
                                  frame_due_at - seconds_now() < MAX_SECONDS_BETWEEN_PICTURES;
        if (!viewer->is_hidden && !awaits_frame) {
            CHECK(redraw(viewer, problem));
        }
    }
    return true;
}
