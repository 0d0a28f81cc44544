/* What flue-mpi checks before it creates a simulation. */
#ifndef TOOLS_CLI_RANK_CHECKS_H
#define TOOLS_CLI_RANK_CHECKS_H

#include "tools/cli/run_options.h"

/* Refuses a scene that cannot be cut among ranks, and options or files that are not those of the
 * first rank. All ranks must call it. */
bool check_run_on_ranks(const RunOptions *options, Problem *problem);

#endif
