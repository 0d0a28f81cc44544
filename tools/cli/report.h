/* The progress, warnings and results that `flue run` prints. Only the JSON goes to standard output;
 * everything else goes to standard error. */
#ifndef TOOLS_CLI_REPORT_H
#define TOOLS_CLI_REPORT_H

#include "tools/cli/rank_report.h"
#include "tools/lib/playback/play.h"

enum { WARNING_BITS = 32 };

/* What the window of a grid that follows the smoke did in this run. */
typedef struct WindowRecord {
    flue_info latest, largest;
    uint64_t most_bytes;
    int moves;
    double seconds; /* spent fitting it */
} WindowRecord;

typedef struct Report {
    const Play *play;
    int first_frame;   /* the number of frames done before this run, if it resumed */
    int last_frame;    /* the frame at which it is to end */
    double start_time; /* s, from seconds_now */
    double last_progress_time;
    int64_t first_step;     /* the number of steps done before this run */
    double run_up_end_time; /* from which the rate of frames is measured */
    bool is_bar_visible;
    flue_stats total;  /* over this run's frames */
    double cell_steps; /* the cells that were simulated, summed over the substeps */
    WindowRecord window;
    int unconverged_frames;
    flue_id
        held_taps[WARNING_BITS]; /* for each warning, the tap that was held when it first came */
    Traffic traffic;             /* of this rank, during the steps */
    RankRecord *ranks;           /* from gather_rank_records, at the end of a run of flue-mpi */
} Report;

/* Starts the clock for a run from the play's current frame to `last_frame`. */
Report report_start(const Play *play, int last_frame);

/* Counts the step of the take that was just done, and shows any new kind of warning. */
void report_step(Report *report);

/* Shows how far the run-up or the frames have come, if it is time to. */
void report_progress(Report *report);

/* Takes the progress bar off the terminal, so that something else can be printed. */
void report_clear(Report *report);

/* Prints one line with the run's length, speed and worst divergence, and one about its liquids or
 * its window. */
void report_summary(const Report *report);

/* Prints a table of the time in each stage of a step. */
void report_profile(const Report *report);

/* Prints the results as one JSON object. All ranks must call it, for the state's hash. */
void report_json(const Report *report);

#endif
