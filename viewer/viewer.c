#include "viewer/viewer.h"

#include <stdarg.h>

Canvas side_canvas(const Viewer *viewer, int side) {
    Canvas canvas = viewer->window.picture;
    canvas.width /= play_count(&viewer->session);
    canvas.pixels += (ptrdiff_t)4 * side * canvas.width;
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

void complain_unless(Viewer *viewer, bool ok) {
    if (!ok) {
        fprintf(stderr, "flue-view: %s\n", viewer->notice.text);
        viewer->notice_until = seconds_now() + 20;
    }
    viewer->is_stale = true;
}

void tell(Viewer *viewer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(viewer->notice.text, sizeof viewer->notice.text, format, values);
    va_end(values);
    viewer->notice.status = 0;
    viewer->notice_until = seconds_now() + 3;
    viewer->is_touched = true;
}

void open_scene(Viewer *viewer, const char *name) {
    const bool ok = session_open(&viewer->session, name, &viewer->notice);
    complain_unless(viewer, ok);
    if (ok) {
        viewer->notice_until = 0;
        viewer->pointer.gesture = IDLE;
        viewer->figures.energy_count = 0;
    }
}

static void follow(double *smoothed, double value) {
    *smoothed += (value - *smoothed) * (*smoothed == 0 ? 1 : 0.08);
}

static void note_energy(Figures *figures, flue_sim *sim) {
    double total = 0;
    bool has_any = false;
    FOR_BODY_IDS (id, sim) {
        double energy = 0;
        if (body_of(sim, id).kind >= FLUE_BODY_BALLS) {
            flue_body_energy(sim, id, &energy);
            total += energy;
            has_any = true;
        }
    }
    figures->energy[figures->energy_count % ENERGY_SAMPLES] = (float)total;
    figures->energy_count += has_any;
}

void step_once(Viewer *viewer) {
    Figures *figures = &viewer->figures;
    pointer_rest(viewer);
    const bool ok = session_step(&viewer->session, &viewer->notice);
    complain_unless(viewer, ok);
    viewer->is_paused |= !ok;
    const Play *play = &viewer->session.run->plays[viewer->session.side];
    follow(&figures->step_seconds, play->stats.seconds);
    follow(&figures->substeps, play->stats.substeps);
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        follow(&figures->stage_seconds[stage], play->stats.stage_seconds[stage]);
    }
    note_energy(figures, play->sim);
    const uint32_t warnings =
        play->stats.warnings & ~(uint32_t)FLUE_WARN_UNCONVERGED; /* that is on show */
    if (warnings && (viewer->notice.status == 0 || seconds_now() > viewer->notice_until)) {
        tell(viewer, "%s", warning_text(warnings & -warnings));
    }
}
