/* A host that gives Flue its own thread pool and its own allocator. */
#include <flue/flue.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 3 };

typedef struct Host {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    flue_task *task;
    void *work;
    int waiting;    /* tasks that no worker has taken yet */
    int unfinished; /* tasks that have not returned yet */
    bool is_closing;
    int blocks; /* of memory that Flue holds */
} Host;

/* A worker: runs tasks until the pool closes. */
static void *serve(void *context) {
    Host *host = context;
    pthread_mutex_lock(&host->lock);
    while (!host->is_closing) {
        if (host->waiting == 0) {
            pthread_cond_wait(&host->changed, &host->lock);
            continue;
        }
        const int index = --host->waiting;
        pthread_mutex_unlock(&host->lock);
        host->task(host->work, index);
        pthread_mutex_lock(&host->lock);
        host->unfinished--;
        pthread_cond_broadcast(&host->changed);
    }
    pthread_mutex_unlock(&host->lock);
    return NULL;
}

/* Flue calls this once in a step. It must return only when all of the tasks have. */
static void run_tasks(void *context, flue_task *task, void *work, int32_t count) {
    Host *host = context;
    pthread_mutex_lock(&host->lock);
    host->task = task;
    host->work = work;
    host->waiting = count;
    host->unfinished = count;
    pthread_cond_broadcast(&host->changed);
    while (host->unfinished > 0) {
        pthread_cond_wait(&host->changed, &host->lock);
    }
    pthread_mutex_unlock(&host->lock);
}

static void *allocate(void *context, size_t bytes, size_t alignment) {
    ((Host *)context)->blocks++;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release(void *context, void *memory) {
    ((Host *)context)->blocks--;
    free(memory);
}

/* Steps a simulation once on the pool. Returns true if all of its workers took part. */
static bool simulate(Host *own) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = 256;
    grid.cells[1] = 256;

    flue_host host;
    flue_host_init(&host);
    host.context = own;
    host.threads = WORKERS;
    host.run_tasks = run_tasks;
    host.allocate = allocate;
    host.release = release;

    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&grid, NULL, &host, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "cannot create the simulation: %s\n", error.message);
        return false;
    }
    flue_stats stats;
    flue_stats_init(&stats);
    if (flue_step(sim, 0.02, &stats) == FLUE_OK) {
        printf("%d of our threads stepped it, in %d of our blocks\n", stats.threads, own->blocks);
    } else {
        fprintf(stderr, "the step failed: %s\n", flue_message(sim));
    }
    flue_destroy(sim);
    return stats.threads == WORKERS;
}

int main(void) {
    Host own = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_t workers[WORKERS];
    for (int k = 0; k < WORKERS; k++) {
        if (pthread_create(&workers[k], NULL, serve, &own) != 0) {
            fprintf(stderr, "cannot start a thread\n");
            return EXIT_FAILURE;
        }
    }

    const bool has_run = simulate(&own);

    pthread_mutex_lock(&own.lock);
    own.is_closing = true;
    pthread_cond_broadcast(&own.changed);
    pthread_mutex_unlock(&own.lock);
    for (int k = 0; k < WORKERS; k++) {
        pthread_join(workers[k], NULL);
    }
    return has_run && own.blocks == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
