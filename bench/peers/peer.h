/* What the peers' Poisson solvers share. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "tools/lib/formats/npy.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 9 };

static inline Array read_right_side(const char *path) {
    Array array;
    Problem problem;
    if (!npy_read(path, &array, &problem)) {
        fprintf(stderr, "%s\n", problem.text);
        exit(problem.status);
    }
    return array;
}

static inline int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void print_outcome(double seconds[RUNS], double residual) {
    qsort(seconds, RUNS, sizeof *seconds, by_size);
    printf("RESULT {\"seconds\": %g, \"divergence\": %g}\n", seconds[RUNS / 2], residual);
}

#endif
