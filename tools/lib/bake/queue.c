#include "tools/lib/bake/queue.h"

#include <string.h>

static void run_jobs(void *context) {
    Queue *queue = context;
    monitor_lock(&queue->lock);
    while (queue->done < queue->added || !queue->is_closing) {
        if (queue->done == queue->added) {
            monitor_wait(&queue->lock);
            continue;
        }
        const Job job = queue->jobs[queue->done % QUEUE_LENGTH];
        const bool is_skipped = queue->has_failed;
        monitor_unlock(&queue->lock);
        const bool ok = !is_skipped && job.run(job.data, &queue->failure);
        job.free_data(job.data);
        monitor_lock(&queue->lock);
        queue->has_failed |= !ok;
        queue->done++;
        monitor_wake_all(&queue->lock);
    }
    monitor_unlock(&queue->lock);
}

bool queue_start(Queue *queue, Problem *problem) {
    *queue = (Queue){.lock = MONITOR_INITIALIZER};
    const int error = thread_start(&queue->thread, run_jobs, queue);
    queue->is_running = error == 0;
    return queue->is_running || FAIL(problem, "cannot start a thread: %s", strerror(error));
}

/* The caller holds the lock. */
static void wait_for_backlog(Queue *queue, size_t max_unfinished) {
    while (queue->added - queue->done > max_unfinished) {
        monitor_wait(&queue->lock);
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
    monitor_lock(&queue->lock);
    wait_for_backlog(queue, QUEUE_LENGTH - 1);
    queue->jobs[queue->added % QUEUE_LENGTH] = job;
    queue->added++;
    monitor_wake_all(&queue->lock);
    const bool ok = check_no_failure(queue, problem);
    monitor_unlock(&queue->lock);
    return ok;
}

bool queue_drain(Queue *queue, Problem *problem) {
    if (!queue->is_running) {
        return true;
    }
    monitor_lock(&queue->lock);
    wait_for_backlog(queue, 0);
    const bool ok = check_no_failure(queue, problem);
    monitor_unlock(&queue->lock);
    return ok;
}

void queue_stop(Queue *queue) {
    if (queue->is_running) {
        monitor_lock(&queue->lock);
        queue->is_closing = true;
        monitor_wake_all(&queue->lock);
        monitor_unlock(&queue->lock);
        thread_join(&queue->thread);
        queue->is_running = false;
    }
}
