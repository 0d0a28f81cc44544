/* Results, as a table and as a plot of the scaling. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "bench/harness.h"
#include "tools/lib/formats/plot.h"

#include <flue/flue.h>

typedef struct Table {
    flue_machine machine;
    double bandwidth[257], arithmetic[257]; /* by thread count, once measured */
    Result first;                           /* of the case now running, on the fewest threads */
    Plot plot;
} Table;

void table_start(Table *table);
void table_add(void *table, const Result *result);

#endif
