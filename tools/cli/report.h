/* What `flue run` tells about a run, while it lasts and after. */
#ifndef TOOLS_CLI_REPORT_H
#define TOOLS_CLI_REPORT_H

#include "tools/lib/playback/play.h"

typedef struct Report {
    const Play *play;
    int first_frame, last_frame;
    double started, last_shown;
    bool has_bar;
    flue_stats total;
    int unconverged_frames;
} Report;

Report report_start(const Play *play, int last_frame);

/* Counts the frame just done, and shows progress and any new warning. */
void report_frame(Report *report);

/* Takes the progress bar off the terminal. */
void report_clear(Report *report);

void report_summary(const Report *report);
void report_profile(const Report *report);
void report_json(const Report *report);

#endif
