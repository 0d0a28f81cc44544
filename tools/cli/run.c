/* flue run: simulates a scene, writes its frames, and saves and resumes checkpoints. */
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/cli/timeline.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/bake/lock.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/support/clock.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/lib/support/words.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_FRAMES 1e9                 /* the limit of the key time.frames */
#define DEFAULT_CHECKPOINT_INTERVAL 60 /* s */

const Option run_options[] = {
    {.name = "frames", .argument = "N", .help = "how many, in all; by default the scene's"},
    {.name = "out", .argument = "DIR", .help = "where files go; by default out"},
    {.name = "write",
     .argument = "LIST",
     .help =
         "png (the default), png16, rgba, exr, npy, vdb, mesh, vti, mp4, gif, flipbook, or none"},
    {.name = "every", .argument = "K", .help = "write frames K, 2K, and so on"},
    {.name = "half", .help = "store VDB grids as half floats"},
    {.name = "overwrite", .help = "delete an earlier bake's files, rather than set them aside"},
    {.name = "checkpoint",
     .argument = "FILE",
     .help = "save after the last frame, at intervals, and on a signal"},
    {.name = "checkpoint-every", .argument = "SECONDS", .help = "the interval; by default 60"},
    {.name = "resume", .argument = "FILE", .help = "go on from a checkpoint of the same scene"},
    {.name = "max-memory",
     .argument = "SIZE",
     .help = "the most that the simulation may take, such as 1.5G"},
    {.name = "json", .help = "print the results as one JSON object"},
    {.name = "profile", .help = "print the time in each stage"},
    {.name = "trace",
     .argument = "FILE",
     .help = "write each thread's work as a trace for Perfetto"},
    LAUNCH_OPTIONS,
    {0},
};

typedef struct Run {
    /* From the command line. A path is NULL if its option was not given. */
    Launch launch;
    BakePlan plan; /* its frames are -1, and its formats 0, until they are given or defaulted */
    const char *checkpoint_path, *resume_path, *trace_path;
    double checkpoint_interval; /* s of wall time */
    bool prints_json, prints_profile;

    Lock folder_lock, checkpoint_lock;
    Scene scene;
    CheckpointIdentity identity;
    int checkpoint_frame;               /* the frame of the latest checkpoint */
    char own_checkpoint_path[MAX_PATH]; /* of one that nobody asked for */
    Problem shortage;                   /* of memory, if that is what stopped the run */
    Timeline *timeline;
    Play play;
    Bake bake;
    Report report;
} Run;

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = 1;
}

/* Sets a WRITE_ bit for each word of a list such as "png,vdb". */
static bool parse_format_list(const char *text, unsigned *named, Problem *problem) {
    char *list = strdup(text);
    CHECK(list || FAIL(problem, "out of memory"));
    bool ok = true;
    for (char *rest = list; ok && rest;) {
        int format = 0;
        ok = parse_choice(trim(strsep(&rest, ",")), FORMAT_NAMES, &format, problem);
        *named |= 1u << format;
    }
    free(list);
    return ok;
}

/* Adds a list to the WRITE_ bits of any earlier --write. If either of the two is `none`, the later
 * one replaces the earlier. */
static bool parse_formats(const char *text, unsigned *formats, Problem *problem) {
    unsigned named = 0;
    CHECK(parse_format_list(text, &named, problem));
    if ((named & WRITE_NONE) && named != WRITE_NONE) {
        return REJECT(problem, "none goes with no other format");
    }
    if ((*formats | named) & WRITE_NONE) {
        *formats = named;
    } else {
        *formats |= named;
    }
    if ((*formats & WRITE_PNG) && (*formats & WRITE_PNG16)) {
        return REJECT(problem, "png and png16 would write the same files");
    }
    return true;
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    Run *run = context;
    if (!name) {
        return take_launch_option(&run->launch, NULL, value, problem);
    }
    if (strcmp(name, "frames") == 0) {
        CHECK(parse_integer(value, 0, MAX_FRAMES, &run->plan.frames, problem));
    } else if (strcmp(name, "out") == 0) {
        run->plan.folder = value;
    } else if (strcmp(name, "write") == 0) {
        CHECK(parse_formats(value, &run->plan.formats, problem));
    } else if (strcmp(name, "every") == 0) {
        CHECK(parse_integer(value, 1, MAX_FRAMES, &run->plan.every, problem));
    } else if (strcmp(name, "half") == 0) {
        run->plan.half_floats = true;
    } else if (strcmp(name, "overwrite") == 0) {
        run->plan.overwrites = true;
    } else if (strcmp(name, "checkpoint") == 0) {
        run->checkpoint_path = value;
    } else if (strcmp(name, "checkpoint-every") == 0) {
        CHECK(parse_number(value, 0, 1e9, &run->checkpoint_interval, problem));
    } else if (strcmp(name, "resume") == 0) {
        run->resume_path = value;
    } else if (strcmp(name, "max-memory") == 0) {
        CHECK(parse_bytes(value, &run->launch.host.max_bytes, problem));
    } else if (strcmp(name, "json") == 0) {
        run->prints_json = true;
    } else if (strcmp(name, "profile") == 0) {
        run->prints_profile = true;
    } else if (strcmp(name, "trace") == 0) {
        run->trace_path = value;
    } else {
        CHECK(take_launch_option(&run->launch, name, value, problem));
    }
    return true;
}

/* Without --frames a run has the scene's length, or more if a flipbook needs more to fill it. */
static int default_frames(const Run *run) {
    double needed = 0;
    if (run->plan.formats & WRITE_FLIPBOOK) {
        needed = flipbook_frames(&run->scene.flipbook, run->plan.every);
    }
    return (int)CLAMP(needed, run->scene.frames, MAX_FRAMES);
}

static bool read_options(Run *run, char **words, Problem *problem) {
    CHECK(parse_options(words, run_options, take_option, run, problem));
    if (!run->plan.formats) {
        run->plan.formats = WRITE_PNG;
    }
    run->plan.formats &= ~(unsigned)WRITE_NONE;
    if (!run->launch.scene) {
        return REJECT(problem, "run needs a scene: a file, or one that `flue scenes` lists");
    }
    return true;
}

static bool start_from_scene(Run *run, Problem *problem) {
    CHECK(scene_load(&run->scene, run->launch.scene, run->launch.overrides, problem));
    if (run->checkpoint_path || run->scene.grid.follow) {
        run->identity.scene = scene_identity(&run->scene, problem);
        CHECK(run->identity.scene);
    }
    return play_start(&run->play, &run->scene, &run->launch.host, problem);
}

/* Reads the scene, and creates its simulation or loads that from a checkpoint. */
static bool start_simulation(Run *run, Problem *problem) {
    if (run->trace_path) {
        run->timeline = timeline_create(&run->launch.host, problem);
        CHECK(run->timeline);
    }
    run->identity.vdb_every = run->plan.formats & (WRITE_VDB | WRITE_MESH) ? run->plan.every : 0;
    if (run->resume_path) {
        CHECK(checkpoint_resume(&run->play, &run->scene, &run->identity, &run->launch,
                                run->resume_path, problem));
    } else {
        CHECK(start_from_scene(run, problem));
    }
    if (run->plan.frames < 0) {
        run->plan.frames = default_frames(run);
    }
    if (run->play.frame > run->plan.frames) {
        return REJECT(problem,
                      "the checkpoint is at frame %d, past --frames %d, which is the total",
                      run->play.frame, run->plan.frames);
    }
    return print_notes(&run->play, problem);
}

/* Refuses to share the folder or the checkpoint with another run. This is called before anything
 * is read or created, and again for the locks that had no folder to be in. */
static bool lock_outputs(Run *run, Problem *problem) {
    if (run->plan.formats) {
        CHECK(lock_folder(&run->folder_lock, run->plan.folder, problem));
    }
    return !run->checkpoint_path || lock_file(&run->checkpoint_lock, run->checkpoint_path, problem);
}

static void note_if_unlocked(const Lock *lock, const char *path) {
    if (lock->error != 0) {
        fprintf(stderr, "note: cannot lock %s, so another run could write there too: %s\n", path,
                strerror(lock->error));
    }
}

/* Checks before the first step that the outputs can be written. The folder is created first,
 * because the checkpoint and the trace may go in it. */
static bool check_outputs(Run *run, Problem *problem) {
    if (run->plan.formats) {
        CHECK(make_folder(run->plan.folder, problem));
    }
    CHECK(lock_outputs(run, problem));
    if (run->checkpoint_path) {
        CHECK(check_output(&run->scene, run->checkpoint_path, problem));
        if (!run->resume_path && access(run->checkpoint_path, F_OK) == 0) {
            fprintf(stderr, "note: this run will replace %s; --resume would go on from it\n",
                    run->checkpoint_path);
        }
    }
    if (run->trace_path) {
        CHECK(check_output(&run->scene, run->trace_path, problem));
    }
    return true;
}

static bool start_run(Run *run, Problem *problem) {
    CHECK(lock_outputs(run, problem));
    CHECK(start_simulation(run, problem));
    CHECK(check_outputs(run, problem));
    CHECK(bake_start(&run->bake, &run->plan, &run->play, problem));
    note_if_unlocked(&run->folder_lock, run->plan.folder);
    note_if_unlocked(&run->checkpoint_lock, run->checkpoint_path);
    return true;
}

/* Saves a checkpoint, if one was asked for. The queued frames are written first, so that a run that
 * resumes from it leaves no gap in the sequence. */
static bool save_checkpoint(Run *run, Problem *problem) {
    if (!run->checkpoint_path) {
        return true;
    }
    run->checkpoint_frame = run->play.frame;
    CHECK(queue_drain(&run->bake.queue, problem));
    CHECK(checkpoint_save(&run->play, &run->identity, run->checkpoint_path, problem));
    run->bake.has_checkpointed_frames = run->bake.last_written_frame > 0;
    return true;
}

/* A run cannot resume from the middle of a flipbook. So no checkpoint is saved there, and one is
 * saved just before the flipbook starts, even if the interval has not passed. */
static bool is_checkpoint_due(const Run *run, double last_save_time) {
    const int frame = run->play.frame;
    if (!bake_can_resume(&run->bake, frame)) {
        return false;
    }
    return !bake_can_resume(&run->bake, frame + 1) ||
           seconds_now() - last_save_time >= run->checkpoint_interval;
}

/* Saves a run that has no memory for its next frame, even if no checkpoint was asked for. One from
 * before a flipbook is kept, since only that can finish the flipbook. */
static bool save_for_more_memory(Run *run, Problem *problem) {
    if (run->checkpoint_path && !bake_can_resume(&run->bake, run->play.frame)) {
        return true;
    }
    bool ok = true;
    if (!run->checkpoint_path) {
        run->checkpoint_path = run->own_checkpoint_path;
        ok = make_folder(run->plan.folder, problem) &&
             unused_checkpoint_path(run->own_checkpoint_path, run->plan.folder, problem);
    }
    return (ok && save_checkpoint(run, problem)) ||
           WITHIN(problem, "%s; and the checkpoint failed", run->shortage.text);
}

/* Runs to the last frame, to the end of the frame in which SIGINT or SIGTERM arrives, or until the
 * window outgrows the memory. */
static bool simulate(Run *run, Problem *problem) {
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    double last_save_time = seconds_now();
    while (run->play.frame < run->plan.frames && !is_interrupted) {
        if (is_checkpoint_due(run, last_save_time)) {
            CHECK(save_checkpoint(run, problem));
            last_save_time = seconds_now();
        }
        if (!play_frame(&run->play, problem)) {
            run->shortage = *problem;
            return run->play.is_short_of_memory && save_for_more_memory(run, problem);
        }
        CHECK(bake_frame(&run->bake, problem));
        report_frame(&run->report);
    }
    if (run->play.frame == run->plan.frames || bake_can_resume(&run->bake, run->play.frame)) {
        CHECK(save_checkpoint(run, problem));
    }
    return true;
}

/* Writes the trace and prints the results. A run that was interrupted then counts as a failure. */
static bool report_results(const Run *run, Problem *problem) {
    if (run->trace_path) {
        CHECK(timeline_write(run->timeline, run->trace_path, problem));
    }
    report_summary(&run->report);
    if (run->bake.last_written_frame > 0) {
        fprintf(stderr, "The files are in %s\n", run->plan.folder);
    }
    if (run->prints_profile) {
        report_profile(&run->report);
    }
    if (run->prints_json) {
        report_json(&run->report);
    }
    if (run->play.frame == run->plan.frames) {
        return true;
    }
    if (run->play.is_short_of_memory) {
        return FAIL(problem,
                    "stopped after frame %d: %s. To go on from frame %d, repeat the command with "
                    "--resume %s and more memory (--max-memory)%s",
                    run->play.frame, run->shortage.text, run->checkpoint_frame,
                    run->checkpoint_path,
                    bake_can_resume(&run->bake, run->checkpoint_frame)
                        ? ""
                        : ", but without the flipbook, which must start again");
    }
    if (!run->checkpoint_path) {
        return FAIL(problem, "stopped after frame %d; with --checkpoint FILE a run can resume",
                    run->play.frame);
    }
    return FAIL(problem,
                "stopped after frame %d; to go on from frame %d, repeat the command with "
                "--resume %s",
                run->play.frame, run->checkpoint_frame, run->checkpoint_path);
}

bool command_run(char **words, Problem *problem) {
    Run run = {
        .plan = {.folder = "out", .every = 1, .frames = -1, .max_queued_bytes = MAX_QUEUED_BYTES},
        .checkpoint_interval = DEFAULT_CHECKPOINT_INTERVAL};
    run.launch.host = program_host();
    bool ok = read_options(&run, words, problem) && start_run(&run, problem);
    run.report = report_start(&run.play, run.plan.frames);
    ok = ok && simulate(&run, problem);
    report_clear(&run.report);
    ok = bake_finish(&run.bake, ok, problem) && report_results(&run, problem);
    lock_release(&run.checkpoint_lock);
    lock_release(&run.folder_lock);
    play_stop(&run.play);
    scene_free(&run.scene);
    free(run.identity.scene);
    free(run.timeline);
    free(run.launch.overrides.list);
    return ok;
}
