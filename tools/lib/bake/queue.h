/* A thread that writes files while the simulation runs on. It holds few jobs, which bounds memory.
 */
#ifndef TOOLS_LIB_BAKE_QUEUE_H
#define TOOLS_LIB_BAKE_QUEUE_H

#include "tools/lib/support/problem.h"

#include <pthread.h>

enum { QUEUE_LENGTH = 3 };

/* Frees its data, and first does its work unless `problem` is NULL. */
typedef bool Job(void *data, Problem *problem);

typedef struct Queue {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Job *jobs[QUEUE_LENGTH];
    void *data[QUEUE_LENGTH];
    size_t added, done;
    bool is_running, is_closing, has_failed;
    Problem failure;
} Queue;

bool queue_start(Queue *queue, Problem *problem);

/* Waits for room. It takes the job in any case, and is false if an earlier one has failed. */
bool queue_add(Queue *queue, Job *job, void *data, Problem *problem);

/* Waits until all jobs are done. */
bool queue_drain(Queue *queue, Problem *problem);
void queue_stop(Queue *queue);

#endif
