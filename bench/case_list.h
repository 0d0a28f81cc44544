/* Which benchmark cases there are: their names, sizes and thread counts. */
#ifndef BENCH_CASE_LIST_H
#define BENCH_CASE_LIST_H

#include "bench/harness.h"

#include <flue/flue.h>

enum { MAX_BENCH_THREADS = 256 }; /* the most that the library accepts */

/* The thread counts to run each case on. */
typedef struct ThreadCounts {
    int values[64];
    int count;
    /* Unless the user chose them, only the SMT cases use more threads than there are cores. */
    bool is_from_user;
} ThreadCounts;

typedef struct CaseList {
    Case *cases; /* to free() */
    size_t count;
} CaseList;

/* Adds to an empty list every case that this machine can run, once for each thread count. The
 * plumes of the scaling/ cases have about `scaling_cells` cells, or are the standard ones if that
 * is 0. */
bool list_cases(CaseList *list, const ThreadCounts *threads, const flue_machine *machine,
                int scaling_cells, Problem *problem);

#endif
