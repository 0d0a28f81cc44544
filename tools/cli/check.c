/* flue check: builds a scene's simulation and applies all its items, but takes no step. That finds
 * the errors that only the library or the scene's files can show, and the memory that a run takes.
 */
#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/cli/peak_memory.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/support/thread_pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Option check_options[] = {LAUNCH_OPTIONS, JSON_OPTION, {0}};

static bool take_option(void *launch, const char *name, const char *value, Problem *problem) {
    if (name && strcmp(name, "json") == 0) {
        return true;
    }
    return take_launch_option(launch, name, value, problem);
}

static void print_json(const Play *play, PeakMemory peak) {
    const flue_info info = info_of(play->sim);
    printf("{\"dimensions\": %d, \"cells\": [%d, %d, %d], \"cell_size\": %.7g, \"dt\": %.12g, "
           "\"bytes\": %llu",
           info.dimensions, info.box[0], info.box[1], info.box[2], info.cell_size,
           play->scene->frame_seconds, (unsigned long long)peak.simulating);
    if (peak.with_png > 0) {
        printf(", \"bytes_with_png\": %llu", (unsigned long long)peak.with_png);
    }
    if (peak.with_full_window > 0) {
        printf(", \"bytes_with_full_window\": %llu", (unsigned long long)peak.with_full_window);
    }
    if (play->scene->grid.detail > 1) {
        printf(", \"detail\": %d", play->scene->grid.detail);
    }
    puts("}");
}

static void print_cells(const flue_info *info, int factor) {
    for (int axis = 0; axis < info->dimensions; axis++) {
        printf("%s %d", axis ? " x" : "", factor * info->box[axis]);
    }
}

static void print_summary(const Play *play, PeakMemory peak) {
    const flue_info info = info_of(play->sim);
    printf("%s: ok.", play->scene->document.origin);
    print_cells(&info, 1);
    fputs(" cells", stdout);
    if (play->scene->grid.detail > 1) {
        fputs(", with smoke on", stdout);
        print_cells(&info, play->scene->grid.detail);
        putchar(',');
    }
    fputs(" over", stdout);
    for (int axis = 0; axis < info.dimensions; axis++) {
        printf("%s %.4g", axis ? " x" : "", info.cell_size * (float)info.box[axis]);
    }
    printf(" m, %.6g frames a second, %.1f MB", 1 / play->scene->frame_seconds,
           (double)peak.simulating / 1e6);
    if (peak.with_png > 0) {
        printf(", or about %.0f MB with PNG frames", (double)peak.with_png / 1e6);
    }
    if (peak.with_full_window > 0) {
        printf(". That is for the first window; one that filled the box would take about %.0f MB",
               (double)peak.with_full_window / 1e6);
    }
    putchar('\n');
}

static bool check_scene(char **words, Launch *launch, Scene *scene, Play *play, Problem *problem) {
    CHECK(parse_options(words, check_options, take_option, launch, problem));
    if (!launch->scene) {
        return REJECT(problem, "check needs a scene");
    }
    CHECK(scene_load(scene, launch->scene, launch->overrides, problem));
    CHECK(play_start(play, scene, &launch->host, problem));
    /* A run ends before any later item, but those are checked too. */
    CHECK(play_until(play,
                     (ceil(snapped_position(position_of_frame(scene, scene->frames))) - 0.5) *
                         scene->frame_seconds,
                     problem));
    CHECK(play_strongest_values(play, problem));
    CHECK(play_check(play, flue_refit(play->sim, scene->frame_seconds), problem));
    CHECK(!needs_look_ahead(scene) || play_look_ahead(play, 0, problem));
    const PeakMemory peak = predict_peak_memory(play);
    play_drop_copy(play);
    CHECK(play_until(play, INFINITY, problem));
    CHECK(print_notes(play, problem));
    if (has_flag(words, "--json")) {
        print_json(play, peak);
    } else {
        print_summary(play, peak);
    }
    return true;
}

bool command_check(char **words, Problem *problem) {
    Launch launch = {0};
    Scene scene = {0};
    Play play = {0};
    launch.host = program_host();
    const bool ok = check_scene(words, &launch, &scene, &play, problem);
    play_stop(&play);
    scene_free(&scene);
    free(launch.overrides.list);
    return ok;
}
