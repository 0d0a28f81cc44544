/* The programs' pool of threads. */
#include "tests/support.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/lib/system/clock.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum { MOST_TASKS = 5 };
#define PATIENCE 20.0 /* s, after which a wait counts as endless */

static void count_call(void *work, int32_t index) {
    ((int *)work)[index]++;
}

static void count_calls_within(void *work, int32_t index) {
    run_in_parallel(count_call, (int *)work + index * MOST_TASKS, MOST_TASKS);
}

TEST(each_task_runs_once_even_within_another) {
    for (int round = 0; round < 200; round++) {
        const int count = round % (MOST_TASKS + 1);
        int calls[MOST_TASKS * MOST_TASKS] = {0};
        run_in_parallel(count_calls_within, calls, count);
        for (int k = 0; k < MOST_TASKS * MOST_TASKS; k++) {
            assert_int_equal(calls[k], k < count * MOST_TASKS);
        }
    }
}

/* Returns false if the count never gets there. */
static bool wait_until(atomic_int *count, int wanted) {
    const double deadline = seconds_now() + PATIENCE;
    while (atomic_load(count) < wanted && seconds_now() < deadline) {
        sched_yield();
    }
    return atomic_load(count) >= wanted;
}

typedef struct Meeting {
    atomic_int arrived;
    bool saw_all[MOST_TASKS];
    pthread_t threads[MOST_TASKS];
} Meeting;

static void meet(void *work, int32_t index) {
    Meeting *meeting = work;
    meeting->threads[index] = pthread_self();
    atomic_fetch_add(&meeting->arrived, 1);
    meeting->saw_all[index] = wait_until(&meeting->arrived, MOST_TASKS);
}

TEST(tasks_run_at_once_after_the_workers_have_slept) {
    for (int round = 0; round < 2; round++) {
        Meeting meeting = {0};
        run_in_parallel(meet, &meeting, MOST_TASKS);
        for (int k = 0; k < MOST_TASKS; k++) {
            assert_true(meeting.saw_all[k]);
        }
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
}

static atomic_int is_held, is_released, has_left;

static void hold_thread(int signal_number) {
    (void)signal_number;
    atomic_store(&is_held, 1);
    wait_until(&is_released, 1);
    atomic_store(&has_left, 1);
}

/* A signal's handler stands for another process that has the worker's core. */
TEST(nobody_waits_for_a_worker_that_gets_no_core) {
    Meeting meeting = {0};
    run_in_parallel(meet, &meeting, MOST_TASKS);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = hold_thread}, NULL);
    pthread_kill(meeting.threads[1], SIGUSR1);
    assert_true(wait_until(&is_held, 1));
    int calls[MOST_TASKS] = {0};
    run_in_parallel(count_call, calls, MOST_TASKS);
    assert_false(atomic_load(&has_left));
    assert_int_equal(calls[1], 1);
    atomic_store(&is_released, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_even_within_another),
        cmocka_unit_test(tasks_run_at_once_after_the_workers_have_slept),
        cmocka_unit_test(nobody_waits_for_a_worker_that_gets_no_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
