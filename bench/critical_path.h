/* How long a pass would take on many workers, from the times that its pieces took on one. */
#ifndef BENCH_CRITICAL_PATH_H
#define BENCH_CRITICAL_PATH_H

#include "engine/core/team.h"

/* Returns the seconds until the last of `workers` is done, if all start at once and take blocks as
 * a team does. There must be from 1 to MAX_THREADS workers, and at most MAX_BLOCKS blocks. */
double critical_path(const BlockTime *times, int blocks, int workers);

#endif
