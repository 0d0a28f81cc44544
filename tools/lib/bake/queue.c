#include "tools/lib/bake/queue.h"

#include <string.h>

static void *serve(void *context) {
    Queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->done < queue->added || !queue->is_closing) {
        if (queue->done == queue->added) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const size_t slot = queue->done % QUEUE_LENGTH;
        Problem *problem = queue->has_failed ? NULL : &queue->failure;
        pthread_mutex_unlock(&queue->lock);
        const bool ok = queue->jobs[slot](queue->data[slot], problem);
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
    const int cause = pthread_create(&queue->thread, NULL, serve, queue);
    queue->is_running = cause == 0;
    return queue->is_running || FAIL(problem, "cannot start a thread: %s", strerror(cause));
}

static bool wait_and_add(Queue *queue, size_t most_waiting, Job *job, void *data,
                         Problem *problem) {
    pthread_mutex_lock(&queue->lock);
    while (queue->added - queue->done > most_waiting) {
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    if (job) {
        queue->jobs[queue->added % QUEUE_LENGTH] = job;
        queue->data[queue->added++ % QUEUE_LENGTH] = data;
        pthread_cond_broadcast(&queue->changed);
    }
    const bool has_failed = queue->has_failed;
    pthread_mutex_unlock(&queue->lock);
    if (has_failed) {
        *problem = queue->failure;
    }
    return !has_failed;
}

bool queue_add(Queue *queue, Job *job, void *data, Problem *problem) {
    return wait_and_add(queue, QUEUE_LENGTH - 1, job, data, problem);
}

bool queue_drain(Queue *queue, Problem *problem) {
    return !queue->is_running || wait_and_add(queue, 0, NULL, NULL, problem);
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
