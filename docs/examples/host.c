/* A host that gives Flue its own thread pool and its own allocator. */
#include <flue/flue.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 3 };

typedef struct Host {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    flue_task *task;
    void *work;
    int waiting, unfinished, is_closing;
    int blocks;
} Host;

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

static void run_tasks(void *context, flue_task *task, void *work, int32_t count) {
    Host *host = context;
    pthread_mutex_lock(&host->lock);
    host->task = task, host->work = work, host->waiting = host->unfinished = count;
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

int main(void) {
    Host own = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_t workers[WORKERS];
    for (int k = 0; k < WORKERS; k++) {
        pthread_create(&workers[k], NULL, serve, &own);
    }

    flue_grid grid;
    flue_host host;
    flue_stats stats;
    flue_grid_init(&grid), flue_host_init(&host), flue_stats_init(&stats);
    grid.cells[0] = grid.cells[1] = 256;
    host.context = &own, host.threads = WORKERS;
    host.run_tasks = run_tasks, host.allocate = allocate, host.release = release;
    flue_sim *sim = NULL;
    const int failed = flue_create(&grid, NULL, &host, &sim, NULL) || flue_step(sim, 0.02, &stats);
    printf("%d of our threads stepped it, in %d of our blocks\n", stats.threads, own.blocks);
    flue_destroy(sim);

    pthread_mutex_lock(&own.lock);
    own.is_closing = 1;
    pthread_cond_broadcast(&own.changed);
    pthread_mutex_unlock(&own.lock);
    for (int k = 0; k < WORKERS; k++) {
        pthread_join(workers[k], NULL);
    }
    return failed || own.blocks != 0 || stats.threads != WORKERS;
}
