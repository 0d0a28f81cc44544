/* Threads, and monitors: a mutex with one condition variable. */
#ifndef TOOLS_LIB_SYSTEM_THREADS_H
#define TOOLS_LIB_SYSTEM_THREADS_H

#ifdef _WIN32
typedef struct Monitor {
    void *mutex, *condition; /* an SRWLOCK and a CONDITION_VARIABLE */
} Monitor;
#define MONITOR_INITIALIZER \
    { 0 }
typedef void *ThreadHandle;
#else
#include <pthread.h>
typedef struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} Monitor;
#define MONITOR_INITIALIZER \
    { .mutex = PTHREAD_MUTEX_INITIALIZER, .condition = PTHREAD_COND_INITIALIZER }
typedef pthread_t ThreadHandle;
#endif

void monitor_lock(Monitor *monitor);
void monitor_unlock(Monitor *monitor);

/* Unlocks it, sleeps, and locks it again. It may wake for no reason. */
void monitor_wait(Monitor *monitor);
void monitor_wake_all(Monitor *monitor);

/* The usual size on Linux. Windows and macOS would give a thread far less. */
enum { THREAD_STACK_BYTES = 8 << 20 };

/* It must not move while its thread runs. */
typedef struct Thread {
    void (*run)(void *context);
    void *context;
    ThreadHandle handle;
} Thread;

/* Returns 0 or an errno. In a browser it always fails. */
int thread_start(Thread *thread, void run(void *context), void *context);

/* One of these follows each start: the first waits for the thread's end, and the second lets it run
 * on alone. */
void thread_join(Thread *thread);
void thread_detach(Thread *thread);

/* Offers the core to another thread. */
void thread_yield(void);

#endif
