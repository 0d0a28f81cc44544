/* Prints results as a table, and gathers those of the scaling/ cases into a plot. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "bench/case_list.h"
#include "tools/lib/formats/plot.h"

typedef struct Table {
    flue_machine machine;
    /* The machine's limits by thread count. They are 0 until the machine/ cases have run. */
    double peak_bytes_per_second[MAX_BENCH_THREADS + 1];
    double peak_flops_per_second[MAX_BENCH_THREADS + 1];
    Result baseline; /* the current case's first result, against which speed-up is measured */
    Result latest_growth[MAX_BENCH_THREADS + 1]; /* of a growth/ case, by thread count */
    Result latest_pool_fire[MAX_BENCH_THREADS + 1];
    Plot scaling_plot;
} Table;

/* Prepares a zeroed table. */
void table_start(Table *table);

/* Prints one row. It is a ResultHandler, whose context is a Table. */
void table_add(void *context, const Result *result);

#endif
