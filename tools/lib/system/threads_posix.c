#include "tools/lib/system/threads.h"

#include <sched.h>

void monitor_lock(Monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_unlock(Monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wait(Monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void monitor_wake_all(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

static void *run_thread(void *argument) {
    const Thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

int thread_start(Thread *thread, void run(void *context), void *context) {
    thread->run = run;
    thread->context = context;
#if defined(__GLIBC__) || defined(__EMSCRIPTEN__) /* glibc follows ulimit -s */
    return pthread_create(&thread->handle, NULL, run_thread, thread);
#else
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    const int error = pthread_create(&thread->handle, &attributes, run_thread, thread);
    pthread_attr_destroy(&attributes);
    return error;
#endif
}

void thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
}

void thread_detach(Thread *thread) {
    pthread_detach(thread->handle);
}

void thread_yield(void) {
    sched_yield();
}
