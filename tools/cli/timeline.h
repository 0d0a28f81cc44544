/* What each thread did when, in the trace format that Perfetto opens. */
#ifndef TOOLS_CLI_TIMELINE_H
#define TOOLS_CLI_TIMELINE_H

#include "tools/lib/support/problem.h"

#include <flue/flue.h>

typedef struct Timeline Timeline;

/* Hooks it into `host`. Free it with free(). It keeps the last million pieces of work. */
Timeline *timeline_create(flue_host *host, Problem *problem);

bool timeline_write(const Timeline *timeline, const char *path, Problem *problem);

#endif
