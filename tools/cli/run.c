/* flue run: simulates a scene, writes its frames, and saves and resumes checkpoints. */
#include "tools/cli/commands.h"
#include "tools/cli/interrupts.h"
#include "tools/cli/progress.h"
#include "tools/cli/rank_checks.h"
#include "tools/cli/report.h"
#include "tools/cli/run_options.h"
#include "tools/cli/timeline.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/bake/lock.h"
#include "tools/lib/bake/probe_file.h"
#include "tools/lib/playback/measuring.h"
#include "tools/lib/playback/notes.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/clock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Run {
    RunOptions options;
    Lock folder_lock, checkpoint_lock;
    Scene scene;
    CheckpointIdentity identity;
    int checkpoint_frame;               /* the frame of the latest checkpoint */
    char own_checkpoint_path[MAX_PATH]; /* of one that nobody asked for */
    Problem shortage;                   /* of memory, if that is what stopped the run */
    Timeline *timeline;
    Play play;
    Bake bake;
    bool is_bake_finished;
    ProbeFile probe_file;
    Report report;
} Run;

static bool start_from_scene(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    CHECK(scene_load(&run->scene, options->launch.scene, options->launch.overrides, problem));
    if (options->checkpoint_path || run->scene.grid.follow || needs_look_ahead(&run->scene)) {
        run->identity.scene = scene_identity(&run->scene, problem);
        CHECK(run->identity.scene);
    }
    return play_start(&run->play, &run->scene, &options->launch.host, problem);
}

/* Reads the scene, and creates its simulation or loads that from a checkpoint. */
static bool start_simulation(Run *run, Problem *problem) {
    RunOptions *options = &run->options;
    if (cluster) {
        CHECK(check_run_on_ranks(options, problem));
        cluster->fit_host(&options->launch.host);
    }
    if (options->trace_path) {
        run->timeline = timeline_create(&options->launch.host, problem);
        CHECK(run->timeline);
    }
    run->identity.vdb_every =
        options->plan.formats & (WRITE_VDB | WRITE_MESH) ? options->plan.every : 0;
    if (options->resume_path) {
        CHECK(checkpoint_resume(&run->play, &run->scene, &run->identity, &options->launch,
                                options->resume_path, problem));
    } else {
        CHECK(start_from_scene(run, problem));
    }
    options->plan.is_renumbered = run->identity.is_renumbered;
    if (options->plan.frames < 0) {
        options->plan.frames = default_frames(options, &run->scene);
    }
    if (run->play.frame > options->plan.frames) {
        return REJECT(problem,
                      "the checkpoint is %d frames in, past --frames %d, which is the total",
                      run->play.frame, options->plan.frames);
    }
    run->scene.frames = MAX(run->scene.frames, options->plan.frames); /* for the notes on times */
    return print_notes(&run->play, problem);
}

/* Probes are written even with --write none. */
static bool uses_folder(const Run *run) {
    return run->options.plan.formats || run->scene.column_count > 0;
}

/* Refuses to share the folder or the checkpoint with another run. This is called before anything
 * is read or created, and again for the locks that had no folder to be in. */
static bool lock_outputs(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    if (!is_first_rank()) {
        return true;
    }
    if (uses_folder(run)) {
        CHECK(lock_folder(&run->folder_lock, options->plan.folder, problem));
    }
    return !options->checkpoint_path ||
           lock_file(&run->checkpoint_lock, options->checkpoint_path, problem);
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
    const RunOptions *options = &run->options;
    if (uses_folder(run)) {
        CHECK(make_folder(options->plan.folder, problem));
    }
    CHECK(lock_outputs(run, problem));
    if (options->checkpoint_path) {
        CHECK(check_output(&run->scene, options->checkpoint_path, problem));
        if (!options->resume_path && access(options->checkpoint_path, F_OK) == 0) {
            fprintf(stderr, "note: this run will replace %s; --resume would go on from it\n",
                    options->checkpoint_path);
        }
    }
    if (options->trace_path) {
        CHECK(check_output(&run->scene, options->trace_path, problem));
    }
    return true;
}

static bool start_run(Run *run, Problem *problem) {
    CHECK(lock_outputs(run, problem));
    CHECK(start_simulation(run, problem));
    wait_for_ranks(); /* so that no file is touched if one of them cannot start */
    CHECK(!is_first_rank() || check_outputs(run, problem));
    CHECK(bake_start(&run->bake, &run->options.plan, &run->play, problem));
    CHECK(start_tally(&run->play, problem));
    CHECK(probe_file_open(&run->probe_file, &run->options.plan, &run->play, problem));
    note_if_unlocked(&run->folder_lock, run->options.plan.folder);
    note_if_unlocked(&run->checkpoint_lock, run->options.checkpoint_path);
    return true;
}

/* Saves a checkpoint, if one was asked for. The queued frames are written first, so that a run that
 * resumes from it leaves no gap in the sequence. */
static bool save_checkpoint(Run *run, Problem *problem) {
    if (!run->options.checkpoint_path) {
        return true;
    }
    run->checkpoint_frame = run->play.frame;
    CHECK(queue_drain(&run->bake.queue, problem));
    CHECK(probe_file_sync(&run->probe_file, problem));
    play_drop_copy(&run->play); /* to make room for the checkpoint's bytes */
    CHECK(checkpoint_save(&run->play, &run->identity, run->options.checkpoint_path, problem));
    run->bake.has_checkpointed_frames = run->bake.last_written_frame > 0;
    return true;
}

/* A run cannot resume from the middle of a flipbook. So no checkpoint is saved there, and one is
 * saved just before the flipbook starts, even if the interval has not passed. */
static bool is_checkpoint_due(const Run *run, Requests requests) {
    const int frame = run->play.frame;
    if (!bake_can_resume(&run->bake, frame)) {
        return false;
    }
    const bool ends_frame = !play_is_running_up(&run->play) && play_steps_due(&run->play) <= 1;
    return (ends_frame && !bake_can_resume(&run->bake, frame + 1)) || requests.save;
}

/* Saves a run that has no memory for its next frame, even if no checkpoint was asked for. One from
 * before a flipbook is kept, since only that can finish the flipbook. */
static bool save_for_more_memory(Run *run, Problem *problem) {
    RunOptions *options = &run->options;
    if (options->checkpoint_path && !bake_can_resume(&run->bake, run->play.frame)) {
        return true;
    }
    bool ok = true;
    if (!options->checkpoint_path) {
        options->checkpoint_path = run->own_checkpoint_path;
        ok = !is_first_rank() ||
             (make_folder(options->plan.folder, problem) &&
              unused_checkpoint_path(run->own_checkpoint_path, options->plan.folder, problem));
    }
    return (ok && save_checkpoint(run, problem)) ||
           WITHIN(problem, "%s; and the checkpoint failed", run->shortage.text);
}

static bool is_complete(const Run *run) {
    return run->play.frame == run->options.plan.frames && !play_is_running_up(&run->play);
}

static bool take_step(Run *run, Problem *problem) {
    const bool is_run_up = play_is_running_up(&run->play);
    const Traffic before = traffic_so_far();
    CHECK(play_step(&run->play, problem));
    add_traffic_since(&run->report.traffic, before);
    report_step(&run->report);
    if (is_run_up) {
        report_progress(&run->report);
    }
    if (is_run_up && run->options.prints_progress && !is_output_stalled()) {
        print_run_up_event(&run->report);
    }
    return true;
}

static bool take_frame(Run *run, Problem *problem) {
    Play *play = &run->play;
    const bool is_used = run->probe_file.has_rows || bake_uses_frame(&run->bake, play->frame + 1);
    CHECK(is_used ? play_frame(play, problem) : play_skip_frame(play, problem));
    CHECK(probe_file_add_row(&run->probe_file, play, problem));
    CHECK(bake_frame(&run->bake, problem));
    report_progress(&run->report);
    if (run->options.prints_progress && !is_output_stalled()) {
        print_frame_event(&run->report, run->bake.last_complete_frame);
    }
    return true;
}

/* Takes at most one step, so that a run-up or a high speed can be stopped, and saved, at any. */
static bool advance(Run *run, Problem *problem) {
    if (play_is_running_up(&run->play)) {
        return take_step(run, problem);
    }
    CHECK(play_steps_due(&run->play) == 0 || take_step(run, problem));
    return play_steps_due(&run->play) > 0 || take_frame(run, problem);
}

/* Runs to the last frame, to the end of the step in which SIGINT or SIGTERM arrives, or until the
 * window outgrows the memory. */
static bool simulate(Run *run, Problem *problem) {
    catch_interrupts();
    double last_save_time = seconds_now();
    if (run->options.prints_progress) {
        print_start_event(&run->report);
    }
    while (!is_complete(run)) {
        const Requests requests = take_requests(last_save_time + run->options.checkpoint_interval);
        if (requests.stop) {
            break;
        }
        if (is_checkpoint_due(run, requests)) {
            CHECK(save_checkpoint(run, problem));
            last_save_time = seconds_now();
        }
        if (!advance(run, problem)) {
            run->shortage = *problem;
            return run->play.is_short_of_memory && save_for_more_memory(run, problem);
        }
    }
    if (is_complete(run) || bake_can_resume(&run->bake, run->play.frame)) {
        CHECK(save_checkpoint(run, problem));
    }
    return true;
}

enum { MAX_MOMENT_TEXT = 32 };

/* Names the moment after a count of frames, for a message. */
static void name_moment(const Run *run, int frame, char text[MAX_MOMENT_TEXT]) {
    if (frame == 0 && run->scene.run_up_steps > 0) {
        snprintf(text, MAX_MOMENT_TEXT, "the run-up");
    } else if (frame == 0 && run->scene.first_frame != 1) {
        snprintf(text, MAX_MOMENT_TEXT, "0 frames");
    } else {
        snprintf(text, MAX_MOMENT_TEXT, "frame %d", frame_number(&run->scene, frame));
    }
}

/* Says where a run stopped before its end, and how to go on. */
static bool explain_stop(const Run *run, Problem *problem) {
    const char *path = run->options.checkpoint_path;
    const char *when = play_is_running_up(&run->play) ? "during" : "after";
    char stop[MAX_MOMENT_TEXT], saved[MAX_MOMENT_TEXT];
    name_moment(run, run->play.frame, stop);
    name_moment(run, run->checkpoint_frame, saved);
    if (run->play.is_short_of_memory) {
        return FAIL(problem,
                    "stopped %s %s: %s. To go on from %s, repeat the command with "
                    "--resume %s and more memory (--max-memory)%s",
                    when, stop, run->shortage.text, saved, path,
                    bake_can_resume(&run->bake, run->checkpoint_frame)
                        ? ""
                        : ", but without the flipbook, which must start again");
    }
    if (!path) {
        return FAIL(problem, "stopped %s %s; with --checkpoint FILE a run can resume", when, stop);
    }
    return FAIL(problem, "stopped %s %s; to go on from %s, repeat the command with --resume %s",
                when, stop, saved, path);
}

/* Writes the trace and prints the results. A run that was interrupted then counts as a failure. */
static bool report_results(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    if (cluster) {
        run->report.ranks = gather_rank_records(&run->play, run->report.traffic, problem);
        CHECK(run->report.ranks);
    }
    if (!is_first_rank()) {
        if (options->prints_json) {
            report_json(&run->report);
        }
        return true;
    }
    if (options->trace_path) {
        CHECK(timeline_write(run->timeline, options->trace_path, problem));
    }
    report_summary(&run->report);
    if (run->bake.last_written_frame > 0 || run->probe_file.stream) {
        fprintf(stderr, "The files are in %s\n", options->plan.folder);
    }
    if (options->prints_profile) {
        report_profile(&run->report);
    }
    if (options->prints_json) {
        report_json(&run->report);
    }
    if (options->prints_progress) {
        print_end_event(&run->report, run->bake.last_complete_frame, is_complete(run));
    }
    return is_complete(run) || explain_stop(run, problem);
}

static void close_outputs(Run *run) {
    probe_file_close(&run->probe_file);
    lock_release(&run->checkpoint_lock);
    lock_release(&run->folder_lock);
}

/* Leaves the files as any failure does, when it is another rank that has failed. */
static void abandon_outputs(void *context) {
    Run *run = context;
    Problem ignored;
    report_clear(&run->report);
    if (!run->is_bake_finished) {
        queue_stop(&run->bake.queue);
        finish_films(&run->bake, false, &ignored);
    }
    if (run->options.checkpoint_path) {
        delete_unfinished_file(run->options.checkpoint_path);
    }
    close_outputs(run);
}

bool command_run(char **words, Problem *problem) {
    Run run = {0};
    if (cluster) {
        cluster->at_failure(abandon_outputs, &run);
    }
    bool ok = read_run_options(&run.options, words, problem) && start_run(&run, problem);
    run.report = report_start(&run.play, run.options.plan.frames);
    ok = ok && simulate(&run, problem);
    report_clear(&run.report);
    ok = bake_finish(&run.bake, ok, problem);
    run.is_bake_finished = true;
    ok = ok && report_results(&run, problem);
    close_outputs(&run);
    if (cluster) {
        cluster->at_failure(NULL, NULL);
    }
    free(run.report.ranks);
    play_stop(&run.play);
    scene_free(&run.scene);
    free(run.identity.scene);
    free(run.timeline);
    free(run.options.launch.overrides.list);
    return ok;
}
