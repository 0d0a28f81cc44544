/* What a benchmark case is, and how cases are run. The cases are written in C, and adapter.cpp
 * runs them under Google Benchmark. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "tools/lib/support/problem.h"

/* What a substep takes on one core, and what it would take on many. */
typedef struct Prediction {
    double fused_seconds; /* on one thread */
    double split_seconds; /* on one core, when it is split for many */
    /* On many: the serial code, the critical paths of the shared passes, and synchronisation. */
    double serial_seconds, shared_seconds, waiting_seconds;
    double speed_up; /* the first time over the sum of the last three */
} Prediction;

/* How flue-mpi on ranks of one thread compares with one process that has as many threads. */
typedef struct RankWork {
    double cells_per_second;
    double speed_ratio;
    double memory_ratio;         /* of the largest rank's peak */
    double messages, sent_bytes; /* in a substep, from the rank that sends most */
} RankWork;

/* What one timed iteration does. Counters that are zero are left out of the results. */
typedef struct Work {
    double cells;       /* updated; or points, in a case of bodies */
    double bytes;       /* read and written */
    double flops;       /* floating-point operations */
    int team;           /* threads that took part, which may be fewer than were asked for */
    double divergence;  /* relative, left by the worst pressure solve */
    double compression; /* the mean that SPH left in its worst step */
    double simulated_seconds;
    double substeps;         /* per frame */
    double iterations;       /* of the pressure solver, per substep */
    double serial_share;     /* the fraction of the time that more threads would not shorten */
    double synchronisations; /* of the threads, per substep */
    Prediction prediction;
    RankWork on_ranks;
    bool has_failed; /* the timing is void, and the problem given to set_up says why */
} Work;

typedef struct Case Case;

/* The code of a case. Only `run` is timed. Google Benchmark may go through all three several times,
 * while it finds how many iterations it needs. */
typedef struct Method {
    /* Returns the state for the other two, or NULL on failure. `problem` outlives the state. */
    void *(*set_up)(const Case *self, Problem *problem);
    /* Does one iteration. */
    void (*run)(void *state);
    /* Frees the state, and returns what an average iteration did. */
    Work (*tear_down)(void *state);
} Method;

struct Case {
    char name[96]; /* without the thread count */
    const Method *method;
    int threads;
    /* 0 lets Google Benchmark choose. A case whose simulation advances sets it, so that every run
     * times the same frames. */
    int iterations;
    int dim;                          /* 2 or 3 */
    int size;                         /* cells along a side, or the number of bodies */
    int variant;                      /* its meaning depends on the method; see cases.h */
    const struct BuiltinScene *scene; /* of an effect */
    int pin;                          /* one of FLUE_PIN_ */
};

typedef struct Result {
    const Case *bench_case;
    double seconds; /* of wall-clock time per iteration */
    Work work;
} Result;

/* What must follow the seconds in --benchmark_min_time. Google Benchmark wants "s" from version 1.8
 * on, and refuses it before. */
const char *min_time_unit(void);

typedef void ResultHandler(void *context, const Result *result);

/* Runs the cases, and gives each result to `handle` as it comes. `flags` is a command line for
 * Google Benchmark, which ends with NULL and may be rearranged. It fails if a flag is unknown, no
 * case matches the filter, or a case fails. */
bool run_cases(const Case *cases, size_t count, char **flags, ResultHandler *handle, void *context,
               Problem *problem);

#endif
