#include "tools/lib/bake/queue.h"

#include <string.h>

static void *run_jobs(void *context) {
    Queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->done < queue->added || !queue->is_closing) {
        if (queue->done == queue->added) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const Job job = queue->jobs[queue->done % QUEUE_LENGTH];
        const bool is_skipped = queue->has_failed;
        pthread_mutex_unlock(&queue->lock);
        const bool ok = !is_skipped && job.run(job.data, &queue->failure);
        job.free_data(job.data);
        pthread_mutex_lock(&queue->lock);
        queue->has_failed |= !ok;
        queue->done++;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool queue_start(Queue *queue, Problem *problem) {
    *queue = (Queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    const int error = pthread_create(&queue->thread, NULL, run_jobs, queue);
    queue->is_running = error == 0;
    return queue->is_running || FAIL(problem, "cannot start a thread: %s", strerror(error));
}

/* The caller holds the lock. */
static void wait_for_backlog(Queue *queue, size_t max_unfinished) {
    while (queue->added - queue->done > max_unfinished) {
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
}

/* Returns false, with its problem, if a job has failed. The caller holds the lock. */
static bool check_no_failure(const Queue *queue, Problem *problem) {
    if (queue->has_failed) {
        *problem = queue->failure;
    }
    return !queue->has_failed;
}

bool queue_add(Queue *queue, Job job, Problem *problem) {
    pthread_mutex_lock(&queue->lock);
    wait_for_backlog(queue, QUEUE_LENGTH - 1);
    queue->jobs[queue->added % QUEUE_LENGTH] = job;
    queue->added++;
    pthread_cond_broadcast(&queue->changed);
    const bool ok = check_no_failure(queue, problem);
    pthread_mutex_unlock(&queue->lock);
    return ok;
}

bool queue_drain(Queue *queue, Problem *problem) {
    if (!queue->is_running) {
        return true;
    }
    pthread_mutex_lock(&queue->lock);
    wait_for_backlog(queue, 0);
    const bool ok = check_no_failure(queue, problem);
    pthread_mutex_unlock(&queue->lock);
    return ok;
}

void queue_stop(Queue *queue) {
    if (queue->is_running) {
        pthread_mutex_lock(&queue->lock);
        queue->is_closing = true;
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
        queue->is_running = false;
    }
}
