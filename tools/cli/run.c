/* flue run */
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/cli/timeline.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/scene_file/advice.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const Option run_options[] = {
    {"frames", "N", "how many, in all; by default the scene's"},
    {"out", "DIR", "where files go; by default out"},
    {"write", "LIST", "png (the default), png16, npy, vdb, vti, mp4, gif, flipbook, or none"},
    {"every", "K", "write frames K, 2K, and so on"},
    {"half", NULL, "store VDB grids as half floats"},
    {"overwrite", NULL, "delete an earlier bake's files, rather than set them aside"},
    {"checkpoint", "FILE", "save after the last frame, at intervals, and on a signal"},
    {"checkpoint-every", "SECONDS", "the interval; by default 60"},
    {"resume", "FILE", "go on from a checkpoint of the same scene"},
    {"json", NULL, "print the results as one JSON object"},
    {"profile", NULL, "print the time in each stage"},
    {"trace", "FILE", "write each thread's work as a trace for Perfetto"},
    LAUNCH_OPTIONS,
    {NULL, NULL, NULL}};

typedef struct Run {
    Launch launch;
    BakePlan plan;
    const char *checkpoint, *resume, *trace;
    double interval;
    bool as_json, profiles;

    Scene scene;
    Identity identity;
    int saved_frame;
    Timeline *timeline;
    Play play;
    Bake bake;
    Report report;
} Run;

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = 1;
}

/* Adds to an earlier --write, unless either says none. */
static bool parse_formats(const char *text, unsigned *formats, Problem *problem) {
    char list[200];
    unsigned named = 0;
    snprintf(list, sizeof list, "%s", text);
    for (char *rest = list; rest;) {
        int format = 0;
        CHECK(parse_choice(trim(strsep(&rest, ",")), FORMAT_NAMES, &format, problem));
        named |= 1u << format;
    }
    CHECK(!(named & WRITE_NONE) || named == WRITE_NONE ||
          REJECT(problem, "none goes with no other format"));
    *formats = (*formats | named) & WRITE_NONE ? named : *formats | named;
    return !(*formats & WRITE_PNG) || !(*formats & WRITE_PNG16) ||
           REJECT(problem, "png and png16 would write the same files");
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    Run *run = context;
    const struct {
        const char *name, **text;
        bool *flag;
    } plain[] = {{"out", &run->plan.folder, NULL},     {"checkpoint", &run->checkpoint, NULL},
                 {"resume", &run->resume, NULL},       {"trace", &run->trace, NULL},
                 {"half", NULL, &run->plan.as_halves}, {"overwrite", NULL, &run->plan.overwrites},
                 {"json", NULL, &run->as_json},        {"profile", NULL, &run->profiles}};
    for (int k = 0; name && k < COUNT_OF(plain); k++) {
        if (strcmp(name, plain[k].name) == 0) {
            if (plain[k].text) {
                *plain[k].text = value;
            } else if (plain[k].flag) {
                *plain[k].flag = true;
            }
            return true;
        }
    }
    return !name                         ? take_launch_option(&run->launch, name, value, problem)
           : strcmp(name, "frames") == 0 ? parse_integer(value, 0, 1e9, &run->plan.frames, problem)
           : strcmp(name, "every") == 0  ? parse_integer(value, 1, 1e9, &run->plan.every, problem)
           : strcmp(name, "write") == 0  ? parse_formats(value, &run->plan.formats, problem)
           : strcmp(name, "checkpoint-every") == 0
               ? parse_number(value, 0, 1e9, &run->interval, problem)
               : take_launch_option(&run->launch, name, value, problem);
}

static int usual_frames(const Run *run) {
    const double needed = run->plan.formats & WRITE_FLIPBOOK
                              ? flipbook_frames(&run->scene.flipbook, run->plan.every)
                              : 0;
    return (int)CLAMP(needed, run->scene.frames, 1e9);
}

static bool prepare(Run *run, char **words, Problem *problem) {
    Launch *launch = &run->launch;
    CHECK(parse_options(words, run_options, take_option, run, problem));
    run->plan.formats = run->plan.formats ? run->plan.formats & ~(unsigned)WRITE_NONE : WRITE_PNG;
    CHECK(launch->scene ||
          REJECT(problem, "run needs a scene: a file, or one that `flue scenes` lists"));
    CHECK(scene_load(&run->scene, launch->scene, launch->overrides, problem));
    run->plan.frames = run->plan.frames < 0 ? usual_frames(run) : run->plan.frames;
    CHECK(!run->trace || (run->timeline = timeline_create(&launch->host, problem)));
    CHECK(!(run->checkpoint || run->resume) ||
          (run->identity.scene = scene_identity(&run->scene, problem)));
    run->identity.vdb_every = run->plan.formats & WRITE_VDB ? run->plan.every : 0;
    CHECK(run->resume ? checkpoint_resume(&run->play, &run->scene, &run->identity, &launch->host,
                                          run->resume, problem)
                      : play_start(&run->play, &run->scene, &launch->host, problem));
    if (run->play.frame > run->plan.frames) {
        return REJECT(problem,
                      "the checkpoint is at frame %d, past --frames %d, which is the total",
                      run->play.frame, run->plan.frames);
    }
    advise(&run->scene);
    return true;
}

/* The checkpoint and the trace may go in the folder, so that comes first. */
static bool check_outputs(const Run *run, Problem *problem) {
    CHECK(!run->plan.formats || make_folder(run->plan.folder, problem));
    CHECK(!run->checkpoint || check_output(&run->scene, run->checkpoint, problem));
    if (run->checkpoint && !run->resume && access(run->checkpoint, F_OK) == 0) {
        fprintf(stderr, "note: this run will replace %s; --resume would go on from it\n",
                run->checkpoint);
    }
    return !run->trace || check_output(&run->scene, run->trace, problem);
}

/* The frames go to disk first, so that a checkpoint is never ahead of them. */
static bool save(Run *run, Problem *problem) {
    run->saved_frame = run->play.frame;
    return !run->checkpoint ||
           (queue_drain(&run->bake.queue, problem) &&
            checkpoint_save(&run->play, &run->identity, run->checkpoint, problem));
}

static bool simulate(Run *run, Problem *problem) {
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    for (double saved = seconds_now(); run->play.frame < run->plan.frames && !is_interrupted;) {
        const int frame = run->play.frame;
        const bool is_last_chance = !bake_can_resume(&run->bake, frame + 1);
        if (bake_can_resume(&run->bake, frame) &&
            (is_last_chance || seconds_now() - saved >= run->interval)) {
            CHECK(save(run, problem));
            saved = seconds_now();
        }
        CHECK(play_frame(&run->play, problem) && bake_frame(&run->bake, problem));
        report_frame(&run->report);
    }
    const bool is_over = run->play.frame == run->plan.frames;
    return !(is_over || bake_can_resume(&run->bake, run->play.frame)) || save(run, problem);
}

static bool conclude(const Run *run, Problem *problem) {
    CHECK(!run->trace || timeline_write(run->timeline, run->trace, problem));
    report_summary(&run->report);
    if (run->bake.written > 0) {
        fprintf(stderr, "The files are in %s\n", run->plan.folder);
    }
    if (run->profiles) {
        report_profile(&run->report);
    }
    if (run->as_json) {
        report_json(&run->report);
    }
    if (run->play.frame == run->plan.frames) {
        return true;
    }
    return run->checkpoint
               ? FAIL(problem,
                      "stopped after frame %d; to go on from frame %d, repeat the command with "
                      "--resume %s",
                      run->play.frame, run->saved_frame, run->checkpoint)
               : FAIL(problem, "stopped after frame %d; with --checkpoint FILE a run can resume",
                      run->play.frame);
}

bool command_run(char **words, Problem *problem) {
    Run run = {.plan = {.folder = "out", .every = 1, .frames = -1}, .interval = 60};
    flue_host_init(&run.launch.host);
    bool ok = prepare(&run, words, problem) && check_outputs(&run, problem) &&
              bake_start(&run.bake, &run.plan, &run.play, problem);
    run.report = report_start(&run.play, run.plan.frames);
    ok = ok && simulate(&run, problem);
    report_clear(&run.report);
    ok = bake_finish(&run.bake, ok, problem) && conclude(&run, problem);
    play_stop(&run.play);
    scene_free(&run.scene);
    free(run.identity.scene);
    free(run.timeline);
    free(run.launch.overrides.list);
    return ok;
}
