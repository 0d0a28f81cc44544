/* The times of every piece of some steps: each block, each seam, and the serial code between
 * passes.
 *
 * One interrupted block would count in full on the critical path, however many workers there are.
 * So the same steps are repeated, and the log keeps each piece's shortest time. */
#ifndef BENCH_PASS_LOG_H
#define BENCH_PASS_LOG_H

#include "engine/core/team.h"
#include "tools/lib/support/problem.h"

typedef struct LoggedPass {
    double serial_seconds; /* since the pass before */
    int blocks;
    BlockTime *times;
} LoggedPass;

/* It starts zeroed. */
typedef struct PassLog {
    LoggedPass *passes;
    size_t count;
    size_t next; /* the pass that the current repeat has come to; set it to 0 to start another */
} PassLog;

/* Adds a pass, or merges it with that of an earlier repeat. A pass of no blocks stands for the
 * serial code at the end of a step. It fails if the repeats are split differently. */
bool pass_log_add(PassLog *log, double serial_seconds, const BlockTime *times, int blocks,
                  Problem *problem);

void pass_log_free(PassLog *log);

typedef struct PassTotals {
    double serial_seconds; /* between passes, and in those of one block */
    double shared_seconds; /* on the critical paths of the other passes */
    int shared_passes;
} PassTotals;

/* Adds up what the logged steps would take on this many workers. */
PassTotals pass_log_totals(const PassLog *log, int workers);

#endif
