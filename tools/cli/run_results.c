/* What a run says at its end: its figures, and how to go on if it stopped early. */
#include "tools/cli/progress.h"
#include "tools/cli/run.h"
#include "tools/lib/support/cluster.h"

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

bool report_results(Run *run, Problem *problem) {
    const RunOptions *options = &run->options;
    if (cluster) {
        run->report.ranks = gather_rank_records(&run->play, run->report.traffic, problem);
        CHECK(run->report.ranks);
    }
    if (!is_first_rank()) {
        if (options->prints_json) {
            report_json(&run->report); /* prints nothing here, but its hash takes all ranks */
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
