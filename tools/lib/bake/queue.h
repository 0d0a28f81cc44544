/* A queue of jobs for the writer thread, which writes files while the simulation continues. */
#ifndef TOOLS_LIB_BAKE_QUEUE_H
#define TOOLS_LIB_BAKE_QUEUE_H

#include "tools/lib/support/problem.h"
#include "tools/lib/system/threads.h"

/* Each job holds a frame, so this bounds the memory in use when the disk falls behind. */
enum { QUEUE_LENGTH = 3 };

typedef struct Job {
    bool (*run)(void *data, Problem *problem); /* skipped once an earlier job has failed */
    void (*free_data)(void *data);             /* always called */
    void *data;
} Job;

typedef struct Queue {
    Thread thread;
    Monitor lock;           /* which wakes all at every change */
    Job jobs[QUEUE_LENGTH]; /* a ring buffer */
    size_t added, done;     /* jobs since the start */
    bool is_running;        /* the thread exists */
    bool is_closing;        /* it is to exit once every job is done */
    bool has_failed;
    Problem failure; /* of the first job that failed */
} Queue;

/* Starts the thread. */
bool queue_start(Queue *queue, Problem *problem);

/* Waits for room, and adds the job. Returns false if an earlier job has failed, but owns the job's
 * data even then. */
bool queue_add(Queue *queue, Job job, Problem *problem);

/* Waits until every job is done. Returns false if one has failed. */
bool queue_drain(Queue *queue, Problem *problem);

/* Finishes the remaining jobs and ends the thread. It does nothing to a zeroed queue. */
void queue_stop(Queue *queue);

#endif
