/* What a run of flue-mpi reports about each of its ranks. */
#ifndef TOOLS_CLI_RANK_REPORT_H
#define TOOLS_CLI_RANK_REPORT_H

#include "tools/lib/playback/play.h"
#include "tools/lib/support/cluster.h"

typedef struct RankRecord {
    int64_t threads;
    uint64_t peak_bytes; /* resident, over the whole run */
    Traffic traffic;     /* during the steps */
} RankRecord;

/* All zero in one process. */
Traffic traffic_so_far(void);
void add_traffic_since(Traffic *total, Traffic before);

/* All ranks must call this, and free the list. Only the first rank's is filled in. */
RankRecord *gather_rank_records(const Play *play, Traffic traffic, Problem *problem);

/* Prints such as "4 ranks of 8 threads", within a line on standard error. */
void summarize_ranks(const RankRecord *records);

/* Prints further members of a JSON object. */
void print_ranks_json(const RankRecord *records);

#endif
