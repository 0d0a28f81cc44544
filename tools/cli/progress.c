#include "tools/cli/progress.h"

#include "tools/lib/system/clock.h"

#include <inttypes.h>

static void begin_event(const char *name) {
    printf("{\"event\": \"%s\"", name);
}

static void end_event(const Report *report) {
    printf(", \"seconds\": %.3f}\n", seconds_now() - report->start_time);
    fflush(stdout);
}

static void print_counts(const Report *report) {
    printf(", \"done\": %d, \"frames\": %d", report->play->frame, report->last_frame);
}

static void print_frame_number(const char *name, const Scene *scene, int frame) {
    if (frame > 0) {
        printf(", \"%s\": %d", name, frame_number(scene, frame));
    } else {
        printf(", \"%s\": null", name);
    }
}

static void print_frames(const Report *report, int written) {
    print_frame_number("frame", report->play->scene, report->play->frame);
    print_counts(report);
    print_frame_number("written", report->play->scene, written);
}

void print_start_event(const Report *report) {
    const Scene *scene = report->play->scene;
    begin_event("start");
    printf(", \"first_frame\": %d", scene->first_frame);
    print_counts(report);
    printf(", \"run_up_steps\": %d", scene->run_up_steps);
    end_event(report);
}

void print_run_up_event(const Report *report) {
    const Play *play = report->play;
    begin_event("run_up");
    printf(", \"step\": %" PRId64 ", \"steps\": %d", play->steps, play->scene->run_up_steps);
    end_event(report);
}

void print_frame_event(const Report *report, int written) {
    begin_event("frame");
    print_frames(report, written);
    printf(", \"time\": %.12g, \"take_time\": %.7g", play_film_time(report->play),
           play_shown_time(report->play));
    end_event(report);
}

void print_end_event(const Report *report, int written, bool is_complete) {
    begin_event("end");
    print_frames(report, written);
    printf(", \"complete\": %s", is_complete ? "true" : "false");
    end_event(report);
}
