/* The threads on which the programs step, draw and copy.
 *
 * OpenMP would serve a program that has the cores to itself. But GCC's waits for every thread at
 * each end of a parallel region, and spins meanwhile without giving up the core. Two small bakes
 * then spend most of their time keeping each other's threads from running. This pool never waits
 * for a thread that has not begun, and a thread that waits offers its core to others. */
#ifndef TOOLS_LIB_SUPPORT_THREAD_POOL_H
#define TOOLS_LIB_SUPPORT_THREAD_POOL_H

#include <flue/flue.h>

/* Calls task(work, i) once for each i below count, and returns when all have returned. They run at
 * once as far as threads are free, and otherwise in turn. Any thread may call it, even a task. */
void run_in_parallel(flue_task *task, void *work, int32_t count);

/* Call it in the child of a fork, which has none of the threads. The pool then starts new ones. */
void forget_pool_threads(void);

static inline void run_tasks_on_pool(void *context, flue_task *task, void *work, int32_t count) {
    (void)context;
    run_in_parallel(task, work, count);
}

/* The default host, but on this pool. */
static inline flue_host program_host(void) {
    flue_host host;
    flue_host_init(&host);
    host.run_tasks = run_tasks_on_pool;
    return host;
}

#endif
