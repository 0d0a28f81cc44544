#include "tools/cli/report.h"

#include "tools/cli/json.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/volumes.h"
#include "tools/lib/playback/warnings.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/lib/support/clock.h"
#include "tools/lib/support/words.h"

#include <inttypes.h>
#include <unistd.h>

/* Seconds between updates of the progress. A terminal redraws one bar, but a log keeps them all. */
#define TERMINAL_INTERVAL 0.1
#define LOG_INTERVAL 5.0

#define MIN_SECONDS 1e-9 /* avoids a division by zero after a run of no frames */

enum { BAR_WIDTH = 20 }; /* characters */

Report report_start(const Play *play, int last_frame) {
    const double now = seconds_now();
    return (Report){.play = play,
                    .first_frame = play->frame,
                    .last_frame = last_frame,
                    .start_time = now,
                    .last_progress_time = now};
}

/* The amount of work done: the number of cells times the number of steps. */
static double cell_steps(const Report *report) {
    const flue_info info = info_of(report->play->sim);
    return (double)info.cells[0] * info.cells[1] * info.cells[2] * report->total.substeps;
}

static double cells_per_second(const Report *report) {
    return cell_steps(report) / MAX(report->total.seconds, MIN_SECONDS);
}

void report_clear(Report *report) {
    if (report->is_bar_visible) {
        fputs("\r\033[K", stderr); /* go to the start of the line, and erase it */
        report->is_bar_visible = false;
    }
}

static void print_bar(int frame, int last_frame) {
    const int filled = (int)((double)BAR_WIDTH * frame / last_frame);
    char bar[BAR_WIDTH + 1] = "";
    for (int k = 0; k < BAR_WIDTH; k++) {
        bar[k] = k < filled ? '#' : ' ';
    }
    fprintf(stderr, "[%s] ", bar);
}

static void show_progress(Report *report) {
    const bool is_terminal = isatty(STDERR_FILENO);
    const double now = seconds_now();
    const int frame = report->play->frame;
    if (now - report->last_progress_time < (is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL)) {
        return;
    }
    const double rate = (frame - report->first_frame) / (now - report->start_time);
    const long seconds_left = (long)((report->last_frame - frame) / rate + 0.5);
    report_clear(report);
    if (is_terminal) {
        print_bar(frame, report->last_frame);
    }
    fprintf(stderr, "frame %d of %d, %.3g a second, %ld:%02ld left%s", frame, report->last_frame,
            rate, seconds_left / 60, seconds_left % 60, is_terminal ? "" : "\n");
    report->is_bar_visible = is_terminal;
    report->last_progress_time = now;
}

void report_frame(Report *report) {
    const flue_stats *stats = &report->play->stats;
    flue_stats *total = &report->total;
    const uint32_t new_warnings = stats->warnings & ~total->warnings;
    for (int bit = 0; bit < WARNING_BITS; bit++) {
        if (new_warnings & (1u << bit)) {
            const Problem message = describe_warning(report->play, 1u << bit, stats->held_tap);
            report->held_taps[bit] = stats->held_tap;
            report_clear(report);
            fprintf(stderr, "warning: frame %d: %s\n", report->play->frame, message.text);
        }
    }
    if (stats->warnings & FLUE_WARN_UNCONVERGED) {
        report->unconverged_frames++;
    }
    add_stats(total, stats);
    show_progress(report);
}

static void summarize_liquids(const Report *report) {
    const Play *play = report->play;
    const int count = liquid_view_of(play->sim).count;
    LiquidAmount amounts[FLUE_MAX_LIQUIDS];
    measure_liquids(play->sim, amounts);
    fprintf(stderr, "%d particle%s: ", count, plural(count));
    for (int liquid = 0; liquid < play->scene->liquid_count; liquid++) {
        fprintf(stderr, "%s%.4g m%s of %.60s", liquid ? ", " : "", amounts[liquid].volume,
                play->scene->dim == 3 ? "³" : "²", liquid_name(play->scene, liquid));
    }
    if (report->total.compression > 0) {
        fprintf(stderr, "; compressed by up to %.2g%%", 100 * report->total.compression);
    }
    fputc('\n', stderr);
}

void report_summary(const Report *report) {
    const flue_info info = info_of(report->play->sim);
    const int frames = report->play->frame - report->first_frame;
    char isa[MAX_ISA_NAME];
    isa_name(info.isa, isa);
    fprintf(stderr, "%d frame%s in %.2f s; the solver ran at %.1f Mcells/s (%s, %d thread%s) and ",
            frames, plural(frames), seconds_now() - report->start_time,
            cells_per_second(report) / 1e6, isa, info.threads, plural(info.threads));
    if (report->play->scene->has_waves) {
        fprintf(stderr, "took %d step%s\n", report->total.liquid_steps,
                plural(report->total.liquid_steps));
    } else {
        fprintf(stderr, "left a divergence of up to %.2g\n", report->total.divergence);
    }
    if (report->play->scene->liquid_count > 0) {
        summarize_liquids(report);
    }
}

void report_profile(const Report *report) {
    const flue_stats *total = &report->total;
    const double steps = MAX(total->substeps, 1);
    const double seconds = MAX(total->seconds, MIN_SECONDS);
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

static void print_liquids_json(const Report *report) {
    const Play *play = report->play;
    LiquidAmount amounts[FLUE_MAX_LIQUIDS];
    measure_liquids(play->sim, amounts);
    printf(", \"particles\": %d", liquid_view_of(play->sim).count);
    printf(", \"compression\": %.6g", report->total.compression);
    fputs(", \"liquids\": [", stdout);
    for (int liquid = 0; liquid < play->scene->liquid_count; liquid++) {
        printf("%s{\"name\": ", liquid ? ", " : "");
        print_json_string(liquid_name(play->scene, liquid));
        printf(", \"particles\": %d, \"volume\": %.9g}", amounts[liquid].particles,
               amounts[liquid].volume);
    }
    putchar(']');
}

void report_json(const Report *report) {
    const flue_stats *total = &report->total;
    const flue_info info = info_of(report->play->sim);
    char isa[MAX_ISA_NAME];
    uint64_t hash = 0;
    isa_name(info.isa, isa);
    flue_state_hash(report->play->sim, &hash);
    printf("{\"frames\": %d", report->play->frame);
    printf(", \"steps\": %" PRIu64, info.steps);
    printf(", \"time\": %.12g", info.time);
    printf(", \"seconds\": %.6f", seconds_now() - report->start_time);
    printf(", \"threads\": %d", total->threads > 1 ? total->threads : info.threads);
    printf(", \"isa\": \"%s\"", isa);
    printf(", \"state_hash\": \"%016" PRIx64 "\"", hash);
    printf(", \"step_seconds\": %.6f", total->seconds);
    printf(", \"cells_per_second\": %.6g", cells_per_second(report));
    printf(", \"iterations\": %d", total->iterations);
    printf(", \"divergence\": %.6g", total->divergence);
    printf(", \"unconverged_frames\": %d", report->unconverged_frames);
    printf(", \"cfl\": %.6g", total->cfl);
    printf(", \"fuel_burnt\": %.9g", total->fuel_burnt);
    printf(", \"liquid_steps\": %d", total->liquid_steps);
    if (report->play->scene->liquid_count > 0) {
        print_liquids_json(report);
    }
    fputs(", \"stage_seconds\": {", stdout);
    for (int stage = 0; stage < NUM_STAGES; stage++) {
        printf("%s\"%s\": %.6f", stage ? ", " : "", stage_names[stage],
               total->stage_seconds[stage]);
    }
    fputs("}, \"warnings\": [", stdout);
    const char *separator = "";
    for (int bit = 0; bit < WARNING_BITS; bit++) {
        if (total->warnings & (1u << bit)) {
            const Problem message =
                describe_warning(report->play, 1u << bit, report->held_taps[bit]);
            fputs(separator, stdout);
            print_json_string(message.text);
            separator = ", ";
        }
    }
    puts("]}");
}
