#include "viewer/stepping.h"

#include "tools/lib/playback/warnings.h"
#include "tools/lib/system/clock.h"
#include "viewer/brush.h"
#include "viewer/dragging.h"

/* Shows the first of a frame's warnings, unless that would hide an error. */
static void show_warning(Viewer *viewer, const Play *play) {
    /* The status line already gives the residual. */
    const uint32_t warnings = play->stats.warnings & ~(uint32_t)FLUE_WARN_UNCONVERGED;
    const bool shows_error = viewer->notice.status != 0 && seconds_now() <= viewer->notice_until;
    if (warnings && !shows_error) {
        const uint32_t lowest_bit = warnings & -warnings;
        const Problem message = describe_warning(play, lowest_bit, play->stats.held_tap);
        viewer_notify(viewer, "%s", message.text);
    }
}

void step_one_frame(Viewer *viewer) {
    brush_keep_flowing(viewer);
    drag_tow(viewer);
    const bool ok = session_step(&viewer->session, &viewer->notice);
    viewer_finish_action(viewer, ok);
    if (!ok) {
        viewer->is_paused = true;
    }
    const Play *play = selected_play(&viewer->session);
    metrics_add_step(&viewer->metrics, play);
    show_warning(viewer, play);
}

double step_due_frames(Viewer *viewer, double due_at) {
    const Metrics *metrics = &viewer->metrics;
    const double start = seconds_now();
    const double frame_seconds = viewer->session.run->scene.frame_seconds;
    if (viewer->is_paused || viewer->is_hidden) {
        return start;
    }
    while (due_at <= start && !viewer->is_paused) {
        step_one_frame(viewer);
        due_at += frame_seconds;
        const double seconds_with_another_frame =
            seconds_now() - start + metrics->step_seconds + metrics->draw_seconds;
        if (seconds_with_another_frame > MAX_SECONDS_BETWEEN_PICTURES) {
            return MAX(due_at, start); /* Time that is still owed is dropped. */
        }
    }
    /* A scene that has just been opened may have shorter frames than the one before it. */
    return MIN(due_at, start + frame_seconds);
}
