#include "tools/lib/support/thread_pool.h"

#include "tools/lib/support/macros.h"
#include "tools/lib/system/clock.h"
#include "tools/lib/system/threads.h"

#include <stdatomic.h>
#include <stdbool.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { MAX_WORKERS = 255 }; /* with the caller, the most threads that the library takes */

/* How long an idle worker stays awake. That spans the gaps between the passes of a frame, so they
 * need not wait for it to wake. */
#define AWAKE_SECONDS 1e-3

typedef enum WorkerState { IDLE, OFFERED, RUNNING } WorkerState;

/* Worker k is always offered task k + 1, so that it keeps to the same part of a grid. */
typedef struct Worker {
    _Alignas(64) _Atomic WorkerState state;
    Thread thread;
} Worker;

/* Its threads last as long as the process. */
static struct {
    atomic_bool is_in_use;
    flue_task *task;
    void *work;
    Monitor lock; /* on which idle workers sleep */
    int worker_count;
    Worker workers[MAX_WORKERS];
} pool = {.lock = MONITOR_INITIALIZER};

/* The worker and the caller both try this, and whichever is first runs the task. */
static bool take_offer(Worker *worker, WorkerState next) {
    WorkerState expected = OFFERED;
    return atomic_compare_exchange_strong(&worker->state, &expected, next);
}

static void wait_for_offer(Worker *worker) {
    const double bedtime = seconds_now() + AWAKE_SECONDS;
    while (seconds_now() < bedtime) {
        if (atomic_load(&worker->state) == OFFERED) {
            return;
        }
        thread_yield();
    }
    monitor_lock(&pool.lock);
    if (atomic_load(&worker->state) != OFFERED) {
        monitor_wait(&pool.lock);
    }
    monitor_unlock(&pool.lock);
}

static void serve(void *argument) {
    Worker *worker = argument;
    for (;;) {
        wait_for_offer(worker);
        if (take_offer(worker, RUNNING)) {
            pool.task(pool.work, (int32_t)(worker - pool.workers) + 1);
            atomic_store(&worker->state, IDLE);
        }
    }
}

/* Returns how many of the wanted workers there are, since the system may refuse a thread. */
static int start_workers(int wanted) {
    while (pool.worker_count < MIN(wanted, MAX_WORKERS)) {
        Worker *worker = &pool.workers[pool.worker_count];
        if (thread_start(&worker->thread, serve, worker) != 0) {
            break;
        }
        thread_detach(&worker->thread);
        pool.worker_count++;
    }
    return MIN(wanted, pool.worker_count);
}

static void run_on_pool(flue_task *task, void *work, int32_t count) {
    const int workers = start_workers(count - 1);
    pool.task = task;
    pool.work = work;
    monitor_lock(&pool.lock);
    for (int k = 0; k < workers; k++) {
        atomic_store(&pool.workers[k].state, OFFERED);
    }
    monitor_unlock(&pool.lock);
    monitor_wake_all(&pool.lock);

    task(work, 0);
    for (int k = 0; k < count - 1; k++) {
        if (k >= workers || take_offer(&pool.workers[k], IDLE)) {
            task(work, k + 1);
        }
    }
    for (int k = 0; k < workers; k++) {
        while (atomic_load(&pool.workers[k].state) != IDLE) {
            thread_yield();
        }
    }
}

/* Returns false unless the user has told OpenMP where threads go, or how many there may be. With
 * OMP_PROC_BIND it has pinned the main thread, and the pool's threads would all share that core. */
static bool try_openmp(flue_task *task, void *work, int32_t count) {
#ifdef _OPENMP
    if (omp_get_proc_bind() != omp_proc_bind_false || omp_get_thread_limit() < count) {
#pragma omp parallel for num_threads(count) schedule(static, 1)
        for (int32_t index = 0; index < count; index++) {
            task(work, index);
        }
        return true;
    }
#else
    (void)task;
    (void)work;
    (void)count;
#endif
    return false;
}

void run_in_parallel(flue_task *task, void *work, int32_t count) {
    if (count > 1 && try_openmp(task, work, count)) {
        return;
    }
    if (count > 1 && !atomic_exchange(&pool.is_in_use, true)) {
        run_on_pool(task, work, count);
        atomic_store(&pool.is_in_use, false);
        return;
    }
    for (int32_t index = 0; index < count; index++) {
        task(work, index);
    }
}

void forget_pool_threads(void) {
    for (int k = 0; k < MAX_WORKERS; k++) {
        atomic_store(&pool.workers[k].state, IDLE);
    }
    pool.worker_count = 0;
    pool.lock = (Monitor)MONITOR_INITIALIZER; /* a thread that is gone may have held it */
    atomic_store(&pool.is_in_use, false);
}
