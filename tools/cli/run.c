/* flue run: simulates a scene, writes its frames, and saves and resumes checkpoints. */
#include "tools/cli/run.h"

#include "tools/cli/commands.h"
#include "tools/cli/interrupts.h"
#include "tools/cli/progress.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/system/clock.h"

#include <stdlib.h>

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

/* Runs to the last frame, to the end of the step in which a signal asks for a stop, or until the
 * memory runs short. */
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
