#include "tools/cli/report.h"

#include "tools/cli/json.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/volumes.h"
#include "tools/lib/playback/warnings.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/lib/support/words.h"
#include "tools/lib/system/clock.h"
#include "tools/lib/system/program.h"

#include <inttypes.h>
#include <string.h>

/* Seconds between updates of the progress. A terminal redraws one bar, but a log keeps them all. */
#define TERMINAL_INTERVAL 0.1
#define LOG_INTERVAL 5.0

#define MIN_SECONDS 1e-9 /* avoids a division by zero after a run of no frames */

enum { BAR_WIDTH = 20 }; /* characters */

Report report_start(const Play *play, int last_frame) {
    const double now = seconds_now();
    const flue_info info = info_of(play->sim);
    return (Report){.play = play,
                    .first_frame = play->frame,
                    .last_frame = last_frame,
                    .start_time = now,
                    .first_step = play->steps,
                    .run_up_end_time = now,
                    .last_progress_time = now,
                    .window = {.latest = info, .largest = info, .most_bytes = info.bytes}};
}

static double cell_count(const int32_t cells[3]) {
    return (double)cells[0] * cells[1] * cells[2];
}

static double cells_per_second(const Report *report) {
    return report->cell_steps / MAX(report->total.seconds + report->window.seconds, MIN_SECONDS);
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

/* How far the run-up has come, or else the frames. */
typedef struct Headway {
    const char *unit;
    int done, total;
    int offset;  /* from a count to the number that is shown */
    double rate; /* in a second */
} Headway;

static Headway headway_of(const Report *report, double now) {
    const Play *play = report->play;
    if (play->frame == 0) {
        return (Headway){.unit = "run-up step",
                         .done = (int)play->steps,
                         .total = play->scene->run_up_steps,
                         .rate = (double)(play->steps - report->first_step) /
                                 (now - report->start_time)};
    }
    return (Headway){.unit = "frame",
                     .done = play->frame,
                     .total = report->last_frame,
                     .offset = frame_number(play->scene, 0),
                     .rate = (play->frame - report->first_frame) /
                             MAX(now - report->run_up_end_time, MIN_SECONDS)};
}

void report_progress(Report *report) {
    const bool is_terminal = has_terminal();
    const double now = seconds_now();
    if (report->play->frame == 0) {
        report->run_up_end_time = now;
    }
    const double interval = is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL;
    if (now - report->last_progress_time < interval || !is_first_rank()) {
        return;
    }
    const Headway headway = headway_of(report, now);
    const long seconds_left = (long)((headway.total - headway.done) / headway.rate + 0.5);
    report_clear(report);
    if (is_terminal) {
        print_bar(headway.done, headway.total);
    }
    fprintf(stderr, "%s %d of %d, %.3g a second, %ld:%02ld left%s", headway.unit,
            headway.done + headway.offset, headway.total + headway.offset, headway.rate,
            seconds_left / 60, seconds_left % 60, is_terminal ? "" : "\n");
    report->is_bar_visible = is_terminal;
    report->last_progress_time = now;
}

static void record_window(WindowRecord *window, const Play *play) {
    const flue_info info = info_of(play->sim);
    window->moves += memcmp(info.first, window->latest.first, sizeof info.first) != 0 ||
                     memcmp(info.cells, window->latest.cells, sizeof info.cells) != 0;
    if (cell_count(info.cells) > cell_count(window->largest.cells)) {
        window->largest = info;
    }
    window->latest = info;
    window->most_bytes = MAX(window->most_bytes, info.bytes);
    window->seconds += play->refit_seconds;
}

static void print_warning(const Play *play, const char *text) {
    if (play->steps <= play->scene->run_up_steps) {
        fprintf(stderr, "warning: in the run-up: %s\n", text);
    } else {
        fprintf(stderr, "warning: frame %d: %s\n", frame_number(play->scene, play->frame + 1),
                text);
    }
}

void report_step(Report *report) {
    const flue_stats *stats = &report->play->stats;
    flue_stats *total = &report->total;
    const uint32_t new_warnings = stats->warnings & ~total->warnings;
    for (int bit = 0; bit < WARNING_BITS; bit++) {
        if ((new_warnings & (1u << bit)) && is_first_rank()) {
            const Problem message = describe_warning(report->play, 1u << bit, stats->held_tap);
            report->held_taps[bit] = stats->held_tap;
            report_clear(report);
            print_warning(report->play, message.text);
        }
    }
    if (stats->warnings & FLUE_WARN_UNCONVERGED) {
        report->unconverged_frames++;
    }
    add_stats(total, stats);
    record_window(&report->window, report->play);
    report->cell_steps += cell_count(report->window.latest.cells) * stats->substeps;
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

static void summarize_window(const WindowRecord *window) {
    const flue_info *largest = &window->largest;
    fprintf(stderr, "The window moved %d time%s, and had up to %d", window->moves,
            plural(window->moves), largest->cells[0]);
    for (int axis = 1; axis < largest->dimensions; axis++) {
        fprintf(stderr, " x %d", largest->cells[axis]);
    }
    fprintf(stderr, " cells, %.3g%% of the box, in %.3g GB\n",
            100 * cell_count(largest->cells) / cell_count(largest->box),
            (double)window->most_bytes * 1e-9);
}

void report_summary(const Report *report) {
    const flue_info info = info_of(report->play->sim);
    const int frames = report->play->frame - report->first_frame;
    char isa[MAX_ISA_NAME];
    isa_name(info.isa, isa);
    fprintf(stderr, "%d frame%s in %.2f s; the solver ran at %.1f Mcells/s (%s, ", frames,
            plural(frames), seconds_now() - report->start_time, cells_per_second(report) / 1e6,
            isa);
    if (cluster) {
        summarize_ranks(report->ranks);
    } else {
        fprintf(stderr, "%d thread%s", info.threads, plural(info.threads));
    }
    fputs(") and ", stderr);
    if (report->play->scene->has_waves) {
        fprintf(stderr, "took %d step%s\n", report->total.liquid_steps,
                plural(report->total.liquid_steps));
    } else {
        fprintf(stderr, "kept the relative divergence within %.2g\n", report->total.divergence);
    }
    if (report->play->scene->liquid_count > 0) {
        summarize_liquids(report);
    }
    if (report->play->scene->grid.follow) {
        summarize_window(&report->window);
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
                    1e3 * spent / steps, 1e9 * spent / report->cell_steps, 100 * spent / seconds);
        }
    }
    if (report->window.seconds > 0) {
        fprintf(stderr, "fitting the window took %.3f ms a step more\n",
                1e3 * report->window.seconds / steps);
    }
    if (report->play->look_ahead_seconds > 0) {
        fprintf(stderr, "the copies for slow motion took %.3f ms a frame more\n",
                1e3 * report->play->look_ahead_seconds /
                    MAX(report->play->frame - report->first_frame, 1));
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

static void print_cells_json(const char *name, const int32_t cells[3], int dim) {
    printf("\"%s\": [%d", name, cells[0]);
    for (int axis = 1; axis < dim; axis++) {
        printf(", %d", cells[axis]);
    }
    fputs("], ", stdout);
}

static void print_window_json(const WindowRecord *window) {
    const int dim = window->latest.dimensions;
    fputs(", \"window\": {", stdout);
    print_cells_json("first", window->latest.first, dim);
    print_cells_json("cells", window->latest.cells, dim);
    print_cells_json("largest", window->largest.cells, dim);
    printf("\"bytes\": %" PRIu64 ", \"moves\": %d, \"seconds\": %.6f}", window->most_bytes,
           window->moves, window->seconds);
}

void report_json(const Report *report) {
    const flue_stats *total = &report->total;
    const flue_info info = info_of(report->play->sim);
    char isa[MAX_ISA_NAME];
    uint64_t hash = 0;
    isa_name(info.isa, isa);
    flue_state_hash(report->play->sim, &hash);
    if (!is_first_rank()) {
        return;
    }
    printf("{\"frames\": %d", report->play->frame);
    printf(", \"steps\": %" PRIu64, info.steps);
    printf(", \"time\": %.12g", info.time - library_time(report->play->scene, 0));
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
    printf(", \"heat_released\": %.9g", total->heat_released);
    printf(", \"liquid_steps\": %d", total->liquid_steps);
    if (report->play->scene->liquid_count > 0) {
        print_liquids_json(report);
    }
    if (report->play->scene->grid.follow) {
        print_window_json(&report->window);
    }
    if (cluster) {
        print_ranks_json(report->ranks);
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
