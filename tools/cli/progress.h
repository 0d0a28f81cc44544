/* The lines of JSON that `flue run --progress` prints for a front end. docs/baking.md lists
 * them. Each is flushed at once. */
#ifndef TOOLS_CLI_PROGRESS_H
#define TOOLS_CLI_PROGRESS_H

#include "tools/cli/report.h"

void print_start_event(const Report *report);
void print_run_up_event(const Report *report);

/* `written` counts the frames whose files are complete on disk. */
void print_frame_event(const Report *report, int written);
void print_end_event(const Report *report, int written, bool is_complete);

#endif
