/* Reads the command line of `flue run`. */
#ifndef TOOLS_CLI_RUN_OPTIONS_H
#define TOOLS_CLI_RUN_OPTIONS_H

#include "tools/lib/bake/bake.h"
#include "tools/lib/playback/launch.h"

typedef struct RunOptions {
    Launch launch;
    BakePlan plan; /* its frames are -1 if --frames was not given */
    const char *checkpoint_path, *resume_path, *trace_path; /* each is NULL unless given */
    double checkpoint_interval;                             /* s of wall time */
    bool prints_json, prints_profile, prints_progress;
} RunOptions;

/* Free the launch's list of overrides whether or not this succeeds. */
bool read_run_options(RunOptions *options, char **words, Problem *problem);

/* Without --frames a run has the scene's length, or more if a flipbook needs more to fill it. */
int default_frames(const RunOptions *options, const Scene *scene);

#endif
