/* Threads, clocks and memory, in the engine's layer and in the programs'. */
#include "engine/core/system.h"
#include "tests/system/expect.h"
#include "tools/lib/system/clock.h"
#include "tools/lib/system/memory.h"
#include "tools/lib/system/threads.h"

#include <stdatomic.h>

#ifdef _WIN32
#include <windows.h>

#include <tlhelp32.h>
#endif

enum { TASKS = 4, TURNS = 200, MEGABYTE = 1 << 20 };

/* Only a test that fails waits this long. */
#define PATIENCE_SECONDS 60

static void count_call(void *calls, int32_t index) {
    atomic_fetch_add((atomic_int *)calls + index, 1);
}

static void each_task_runs_once(void) {
    atomic_int calls[TASKS] = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        system_run_tasks(count_call, calls, TASKS);
    }
    for (int k = 0; k < TASKS; k++) {
        EXPECT(calls[k] == TURNS);
    }
}

#ifdef _WIN32
static void many_calls_leave_few_threads(void) {
    each_task_runs_once();
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &thread); more;
         more = Thread32Next(snapshot, &thread)) {
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    }
    CloseHandle(snapshot);
    EXPECT(count >= 2 && count <= 4 * TASKS);
}
#endif

static void wait_for_the_other(void *context, int32_t index) {
    (void)index;
    atomic_int *arrivals = context;
    atomic_fetch_add(arrivals, 1);
    const double start = monotonic_seconds();
    while (atomic_load(arrivals) < 2) {
        EXPECT(monotonic_seconds() - start < PATIENCE_SECONDS);
        system_yield();
    }
}

static void the_systems_pool_runs_tasks_at_once(void) {
    atomic_int arrivals = 0;
    if (system_has_thread_pool() && system_processors() > 1) {
        system_run_tasks(wait_for_the_other, &arrivals, 2);
    }
}

typedef struct Turns {
    Monitor monitor;
    int taken;
} Turns;

static void take_turns(Turns *turns, int player) {
    monitor_lock(&turns->monitor);
    for (int turn = 0; turn < TURNS; turn++) {
        while (turns->taken % 2 != player) {
            monitor_wait(&turns->monitor);
        }
        turns->taken++;
        monitor_wake_all(&turns->monitor);
    }
    monitor_unlock(&turns->monitor);
}

/* Its frame is more than Windows or macOS give a thread by default. */
static void play_on_a_deep_stack(void *turns) {
    volatile char frame[3 * MEGABYTE];
    frame[0] = 1;
    take_turns(turns, frame[0]);
}

static void two_threads_take_turns(void) {
    Turns turns = {.monitor = MONITOR_INITIALIZER};
    Thread thread;
    EXPECT(thread_start(&thread, play_on_a_deep_stack, &turns) == 0);
    take_turns(&turns, 0);
    thread_join(&thread);
    EXPECT(turns.taken == 2 * TURNS);
}

static void both_clocks_count_alike(void) {
    const double start = monotonic_seconds();
    const double inner_start = seconds_now();
    while (seconds_now() < inner_start + 0.01) {
        thread_yield();
    }
    const double seconds = monotonic_seconds() - start;
    EXPECT(seconds > 0.0099 && seconds < PATIENCE_SECONDS);
}

static void blocks_are_aligned_and_mapped_ones_are_zero(void) {
    for (size_t wanted = 1; wanted < (size_t)8 * MEGABYTE; wanted *= 9) {
        size_t size = wanted;
        char *aligned[] = {system_allocate(wanted), allocate_aligned(&size)};
        char *mapped[] = {system_map_zeros(wanted), map_zeros(wanted)};
        EXPECT(size >= wanted);
        for (int k = 0; k < 2; k++) {
            EXPECT(aligned[k] && (uintptr_t)aligned[k] % CACHE_LINE_BYTES == 0);
            EXPECT(mapped[k] && mapped[k][wanted - 1] == 0);
            aligned[k][wanted - 1] = mapped[k][wanted - 1] = 1;
        }
        system_release(aligned[0]);
        free_aligned(aligned[1]);
        system_unmap(mapped[0], wanted);
        unmap_zeros(mapped[1], wanted);
    }
}

static void the_limit_on_memory_counts_what_the_process_has(void) {
    const uint64_t all = system_memory();
    EXPECT(all > (uint64_t)64 * MEGABYTE && all < SIZE_MAX / 4);
    EXPECT(system_memory_for(0) < all && system_memory_for(all) == all);
    EXPECT(peak_resident_bytes() > MEGABYTE / 4 && peak_resident_bytes() < all);
}

int main(void) {
#ifdef _WIN32
    many_calls_leave_few_threads();
#endif
    each_task_runs_once();
    the_systems_pool_runs_tasks_at_once();
    two_threads_take_turns();
    both_clocks_count_alike();
    blocks_are_aligned_and_mapped_ones_are_zero();
    the_limit_on_memory_counts_what_the_process_has();
    return 0;
}
