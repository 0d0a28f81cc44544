/* Benchmarks are C. adapter.cpp runs them under Google Benchmark. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "tools/lib/support/problem.h"

/* What one iteration does. The counters that are zero are left out. */
typedef struct Work {
    double cells; /* or points */
    double bytes, flops;
    int team;
    double divergence, iterations, serial_share, synchronisations;
} Work;

typedef struct Case Case;

typedef struct Method {
    void *(*set_up)(const Case *self, Problem *problem); /* afresh at each entry; NULL on failure */
    void (*run)(void *state);
    Work (*tear_down)(void *state);
} Method;

struct Case {
    char name[96]; /* without the thread count */
    const Method *method;
    int threads;
    int iterations; /* 0 leaves it to the harness; a case whose state moves on fixes it */
    int dim, size, variant, pin;
};

typedef struct Result {
    const Case *of;
    double seconds; /* per iteration */
    Work work;
} Result;

/* Takes Google Benchmark's own flags. `report` gets each result as it comes. */
bool run_cases(const Case *cases, size_t count, char **flags,
               void report(void *context, const Result *result), void *context, Problem *problem);

#endif
