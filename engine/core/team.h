/* All threading. One parallel region lasts a whole step: its first thread to arrive leads, running
 * the step as serial code, and the others claim blocks of each pass that it hands out. Nobody waits
 * for a thread that holds no block, so a busy core or a small team only costs its share. */
#ifndef ENGINE_CORE_TEAM_H
#define ENGINE_CORE_TEAM_H

#include "engine/core/topology.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { MAX_BLOCKS = 4096 };

/* Work that is split into blocks, which may run in any order and at once. */
typedef void Pass(void *context, int block, int worker);

typedef struct BlockTime {
    double seconds;      /* of the block alone */
    double seam_seconds; /* of work that needs both this block and the one before to be done */
} BlockTime;

/* For predicting the speed on more cores than there are. While a team has an observer, its leader
 * runs every block itself, in order, and reports the times after each pass. */
typedef struct PassObserver {
    void (*pass_done)(void *context, const BlockTime *times, int blocks);
    void *context;
    BlockTime times[MAX_BLOCKS]; /* a pass that has seams fills in their seconds */
} PassObserver;

typedef struct Worker {
    _Alignas(64) _Atomic uint32_t unclaimed; /* the range of its own blocks that nobody has taken */
} Worker;

typedef struct Team {
    const flue_host *host;
    int size;
    Placement *placement;
    PassObserver *observer; /* or NULL */

    void (*job)(void *context);
    void *job_context;
    bool shared; /* other threads have been woken for this job */
    int leader;  /* the worker that runs the job */
    Pass *pass;
    void *pass_context;

    int passes;            /* that were shared out, since the team was last led */
    double shared_seconds; /* spent in them */

    _Alignas(64) atomic_uint epoch;     /* counts passes, so that followers see a new one */
    atomic_int arrivals;                /* threads that have joined the job */
    atomic_bool dismissed;              /* the job is over */
    _Alignas(64) atomic_int unfinished; /* blocks of the pass */
    Worker workers[MAX_THREADS];
} Team;

/* Two neighbours start where their blocks meet and work away from each other. The seam between
 * them is then filled early, and not by one while the other waits at the end. */
static inline bool works_upwards(int worker) {
    return worker % 2 == 1;
}

/* With 0 threads, it takes as many as this process may use. */
void team_resize(Team *team, int threads);
void team_free(Team *team);

/* Runs `job` with the team standing by, or alone if it is not worth waking. Every thread is in the
 * engine's floating-point mode meanwhile. */
void team_lead(Team *team, bool worth_waking, void job(void *context), void *context);

/* From within a job: calls `pass` for each block and returns when all are done. */
void team_run(Team *team, Pass *pass, void *context, int blocks);

#endif
