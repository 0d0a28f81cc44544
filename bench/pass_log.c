#include "bench/pass_log.h"

#include "bench/critical_path.h"

#include <math.h>
#include <stdlib.h>

static bool append_pass(PassLog *log, int blocks, Problem *problem) {
    CHECK(grow_array(&log->passes, log->count, sizeof *log->passes, problem));
    BlockTime *times = allocate((size_t)blocks, sizeof *times, problem);
    CHECK(times);
    for (int block = 0; block < blocks; block++) {
        times[block] = (BlockTime){.seconds = INFINITY, .seam_seconds = INFINITY};
    }
    log->passes[log->count++] =
        (LoggedPass){.serial_seconds = INFINITY, .blocks = blocks, .times = times};
    return true;
}

bool pass_log_add(PassLog *log, double serial_seconds, const BlockTime *times, int blocks,
                  Problem *problem) {
    if (log->next == log->count) {
        CHECK(append_pass(log, blocks, problem));
    }
    LoggedPass *pass = &log->passes[log->next++];
    if (pass->blocks != blocks) {
        return FAIL(problem, "pass %zu had %d blocks, and %d when its step was repeated", log->next,
                    pass->blocks, blocks);
    }
    pass->serial_seconds = fmin(pass->serial_seconds, serial_seconds);
    for (int block = 0; block < blocks; block++) {
        BlockTime *shortest = &pass->times[block];
        shortest->seconds = fmin(shortest->seconds, times[block].seconds);
        shortest->seam_seconds = fmin(shortest->seam_seconds, times[block].seam_seconds);
    }
    return true;
}

void pass_log_free(PassLog *log) {
    for (size_t k = 0; k < log->count; k++) {
        free(log->passes[k].times);
    }
    free(log->passes);
    *log = (PassLog){0};
}

PassTotals pass_log_totals(const PassLog *log, int workers) {
    PassTotals totals = {0};
    for (size_t k = 0; k < log->count; k++) {
        const LoggedPass *pass = &log->passes[k];
        const double seconds = critical_path(pass->times, pass->blocks, workers);
        totals.serial_seconds += pass->serial_seconds;
        if (pass->blocks > 1) {
            totals.shared_seconds += seconds;
            totals.shared_passes++;
        } else {
            totals.serial_seconds += seconds;
        }
    }
    return totals;
}
