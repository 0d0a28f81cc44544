/* A flue_host.run_tasks that gives each task a thread of its own. */
#ifndef TESTS_ENGINE_TASK_THREADS_H
#define TESTS_ENGINE_TASK_THREADS_H

#include <flue/flue.h>

#include <pthread.h>
#include <stdbool.h>

enum { MOST_TASK_THREADS = 7 };

typedef struct TaskThread {
    flue_task *task;
    void *work;
    int32_t index;
    pthread_t thread;
    bool has_started;
} TaskThread;

static inline void *run_task(void *argument) {
    const TaskThread *self = argument;
    self->task(self->work, self->index);
    return NULL;
}

/* A thread that fails to start shows as one too few in flue_stats.threads. */
static inline void run_tasks_together(void *context, flue_task *task, void *work, int32_t count) {
    TaskThread threads[MOST_TASK_THREADS];
    for (int k = count - 1; k >= 0; k--) {
        TaskThread *next = &threads[k];
        *next = (TaskThread){.task = task, .work = work, .index = k};
        next->has_started = pthread_create(&next->thread, NULL, run_task, next) == 0;
    }
    for (int k = 0; k < count; k++) {
        if (threads[k].has_started) {
            pthread_join(threads[k].thread, NULL);
        }
    }
}

#endif
