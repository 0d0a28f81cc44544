/* What the programs that time other libraries' Poisson solvers share. Each solves a right-hand side
 * from `flue-bench --dump` in a closed box, and prints a line of JSON for run.py. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "tools/lib/formats/npy.h"

#include <stdio.h>
#include <stdlib.h>

enum { TIMED_SOLVES = 9 }; /* odd, so that the median is one of them */

/* Ends the program with a message, unless `condition` holds. */
static inline void require(bool condition, int exit_status, const char *message) {
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(exit_status);
    }
}

/* Ends the program if the file cannot be read. */
static inline Array read_right_hand_side(const char *path) {
    Array array;
    Problem problem = {0};
    const bool ok = npy_read(path, &array, &problem);
    require(ok, problem.status, problem.text);
    return array;
}

/* Returns the place in an array's values of the cell at x, y and z. */
static inline ptrdiff_t cell_index(const Array *array, const int cell[3]) {
    return ((ptrdiff_t)cell[2] * array->count[1] + cell[1]) * array->count[0] + cell[0];
}

static inline int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Prints the median time, and the residual's norm as a fraction of the right-hand side's. */
static inline void print_result(double seconds[TIMED_SOLVES], double residual) {
    qsort(seconds, TIMED_SOLVES, sizeof *seconds, compare_doubles);
    printf("RESULT {\"seconds\": %g, \"divergence\": %g}\n", seconds[TIMED_SOLVES / 2], residual);
}

#endif
