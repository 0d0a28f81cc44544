/* The state of `flue run`, which its start, its loop in run.c and its results share. */
#ifndef TOOLS_CLI_RUN_H
#define TOOLS_CLI_RUN_H

#include "tools/cli/report.h"
#include "tools/cli/run_options.h"
#include "tools/cli/timeline.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/bake/checkpoint.h"
#include "tools/lib/bake/lock.h"
#include "tools/lib/bake/probe_file.h"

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

static inline bool is_complete(const Run *run) {
    return run->play.frame == run->options.plan.frames && !play_is_running_up(&run->play);
}

/* Creates or resumes the simulation that the options ask for, and opens its outputs. */
bool start_run(Run *run, Problem *problem);

/* Writes the trace and prints the results. A run that was interrupted then counts as a failure. */
bool report_results(Run *run, Problem *problem);

#endif
