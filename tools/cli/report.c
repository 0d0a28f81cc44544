#include "tools/cli/report.h"

#include "tools/lib/playback/launch.h"
#include "tools/lib/support/words.h"

#include <inttypes.h>
#include <unistd.h>

Report report_start(const Play *play, int last_frame) {
    const double now = seconds_now();
    return (Report){.play = play,
                    .first_frame = play->frame,
                    .last_frame = last_frame,
                    .started = now,
                    .last_shown = now};
}

static double cell_steps(const Report *report) {
    const flue_info info = info_of(report->play->sim);
    return (double)info.cells[0] * info.cells[1] * info.cells[2] * report->total.substeps;
}

static double cells_per_second(const Report *report) {
    return cell_steps(report) / MAX(report->total.seconds, 1e-9);
}

void report_clear(Report *report) {
    if (report->has_bar) {
        fputs("\r\033[K", stderr);
        report->has_bar = false;
    }
}

/* A bar on a terminal, and a line every few seconds in a log. */
static void show_progress(Report *report) {
    const bool is_terminal = isatty(STDERR_FILENO);
    const double now = seconds_now();
    const int frame = report->play->frame;
    if (now - report->last_shown < (is_terminal ? 0.1 : 5)) {
        return;
    }
    const double rate = (frame - report->first_frame) / (now - report->started);
    const long left = (long)((report->last_frame - frame) / rate + 0.5);
    const int filled = (int)(20.0 * frame / report->last_frame);
    report_clear(report);
    if (is_terminal) {
        fprintf(stderr, "[%.*s%*s] ", filled, "####################", 20 - filled, "");
    }
    fprintf(stderr, "frame %d of %d, %.3g a second, %ld:%02ld left%s", frame, report->last_frame,
            rate, left / 60, left % 60, is_terminal ? "" : "\n");
    report->has_bar = is_terminal;
    report->last_shown = now;
}

void report_frame(Report *report) {
    const flue_stats *stats = &report->play->stats;
    flue_stats *total = &report->total;
    for (uint32_t fresh = stats->warnings & ~total->warnings; fresh; fresh &= fresh - 1) {
        report_clear(report);
        fprintf(stderr, "warning: frame %d: %s\n", report->play->frame,
                warning_text(fresh & -fresh));
    }
    report->unconverged_frames += (stats->warnings & FLUE_WARN_UNCONVERGED) != 0;
    add_stats(total, stats);
    show_progress(report);
}

void report_summary(const Report *report) {
    const flue_info info = info_of(report->play->sim);
    const int frames = report->play->frame - report->first_frame;
    char isa[16];
    isa_name(info.isa, isa);
    fprintf(stderr,
            "%d frame%s in %.2f s; the solver ran at %.1f Mcells/s (%s, %d thread%s) and left a "
            "divergence of up to %.2g\n",
            frames, plural(frames), seconds_now() - report->started, cells_per_second(report) / 1e6,
            isa, info.threads, plural(info.threads), report->total.divergence);
}

void report_profile(const Report *report) {
    const flue_stats *total = &report->total;
    const double steps = MAX(total->substeps, 1), seconds = MAX(total->seconds, 1e-9);
    fprintf(stderr, "\n%-10s %10s %10s %7s\n", "stage", "ms/step", "ns/cell", "share");
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        const double spent = total->stage_seconds[stage];
        if (spent > 0) {
            fprintf(stderr, "%-10s %10.3f %10.3f %6.1f%%\n", stage_names[stage],
                    1e3 * spent / steps, 1e9 * spent / cell_steps(report), 100 * spent / seconds);
        }
    }
    fprintf(stderr, "per step: %.2f solver iterations, %.1f synchronisations, %.1f%% serial\n",
            total->iterations / steps, total->syncs / steps, 100 * total->serial_seconds / seconds);
}

void report_json(const Report *report) {
    const flue_stats *total = &report->total;
    const flue_info info = info_of(report->play->sim);
    char isa[16];
    uint64_t hash = 0;
    isa_name(info.isa, isa);
    flue_state_hash(report->play->sim, &hash);
    printf("{\"frames\": %d, \"steps\": %" PRIu64
           ", \"time\": %.12g, \"seconds\": %.6f, \"threads\": %d, \"isa\": \"%s\", "
           "\"state_hash\": \"%016" PRIx64
           "\", \"step_seconds\": %.6f, \"cells_per_second\": %.6g, \"iterations\": %d, "
           "\"divergence\": %.6g, \"unconverged_frames\": %d, \"cfl\": %.6g, \"fuel_burnt\": %.9g, "
           "\"stage_seconds\": {",
           report->play->frame, info.steps, info.time, seconds_now() - report->started,
           total->threads > 1 ? total->threads : info.threads, isa, hash, total->seconds,
           cells_per_second(report), total->iterations, total->divergence,
           report->unconverged_frames, total->cfl, total->fuel_burnt);
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        printf("%s\"%s\": %.6f", stage ? ", " : "", stage_names[stage],
               total->stage_seconds[stage]);
    }
    fputs("}, \"warnings\": [", stdout);
    for (uint32_t rest = total->warnings; rest; rest &= rest - 1) {
        fputs(rest == total->warnings ? "" : ", ", stdout);
        put_json_string(stdout, warning_text(rest & -rest));
    }
    puts("]}");
}
