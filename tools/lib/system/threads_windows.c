#include "tools/lib/system/threads.h"

#include "tools/lib/system/win32.h"

#include <errno.h>
#include <process.h>

_Static_assert(sizeof(SRWLOCK) == sizeof(void *) && sizeof(CONDITION_VARIABLE) == sizeof(void *),
               "a Monitor has room for each");

void monitor_lock(Monitor *monitor) {
    AcquireSRWLockExclusive((SRWLOCK *)&monitor->mutex);
}

void monitor_unlock(Monitor *monitor) {
    ReleaseSRWLockExclusive((SRWLOCK *)&monitor->mutex);
}

void monitor_wait(Monitor *monitor) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&monitor->condition, (SRWLOCK *)&monitor->mutex,
                              INFINITE, 0);
}

void monitor_wake_all(Monitor *monitor) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)&monitor->condition);
}

static unsigned __stdcall run_thread(void *argument) {
    const Thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

int thread_start(Thread *thread, void run(void *context), void *context) {
    thread->run = run;
    thread->context = context;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime's way to return a handle
    thread->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle ? 0 : EAGAIN;
}

void thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void thread_detach(Thread *thread) {
    CloseHandle(thread->handle);
}

void thread_yield(void) {
    SwitchToThread();
}
