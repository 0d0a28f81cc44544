/* Records when each thread ran each kernel, for `flue run --trace`. The file is in the Trace Event
 * format, which Perfetto opens. */
#ifndef TOOLS_CLI_TIMELINE_H
#define TOOLS_CLI_TIMELINE_H

#include "tools/lib/support/problem.h"

#include <flue/flue.h>

typedef struct Timeline Timeline;

/* Creates a timeline, which keeps the latest million spans, and installs it as the host's trace
 * callback. Release it with free() after the simulation is destroyed. */
Timeline *timeline_create(flue_host *host, Problem *problem);

/* Writes the spans as JSON. No step may be running. */
bool timeline_write(const Timeline *timeline, const char *path, Problem *problem);

#endif
