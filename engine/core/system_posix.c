/* Memory, time and threads on Linux, macOS and Emscripten. */
#include "engine/core/system.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <dispatch/dispatch.h>
#endif

#ifdef __linux__

enum { HUGE_PAGE = 2 << 20 };

/* Large blocks ask for huge pages, which spare the TLB on a 3D grid. */
void *system_allocate(size_t bytes) {
    const size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE_BYTES;
    void *block = NULL;
    if (posix_memalign(&block, alignment, bytes) != 0) {
        return NULL;
    }
    if (alignment == HUGE_PAGE) {
        madvise(block, bytes, MADV_HUGEPAGE);
    }
    return block;
}

/* Each end goes to the nearest huge page's, so that on the mean no memory is wasted. */
void system_prefer_huge_pages(void *start, size_t bytes) {
    char *middle = (char *)start + HUGE_PAGE / 2;
    char *from = middle - (uintptr_t)middle % HUGE_PAGE;
    char *to = middle + bytes - (uintptr_t)(middle + bytes) % HUGE_PAGE;
    madvise(from, (size_t)(to - from), MADV_HUGEPAGE);
}

void system_discard_pages(void *start, size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = (page - (uintptr_t)start % page) % page;
    if (bytes > lead) {
        madvise((char *)start + lead, (bytes - lead) / page * page, MADV_DONTNEED);
    }
}

int system_processors(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

#else

void *system_allocate(size_t bytes) {
    void *block = NULL;
    return posix_memalign(&block, CACHE_LINE_BYTES, bytes) == 0 ? block : NULL;
}

void system_prefer_huge_pages(void *start, size_t bytes) {
    (void)start;
    (void)bytes;
}

void system_discard_pages(void *start, size_t bytes) {
    (void)start;
    (void)bytes;
}

int system_processors(void) {
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

#endif

void system_release(void *block) {
    free(block);
}

void *system_map_zeros(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED) {
        return NULL;
    }
#ifdef __linux__
    madvise(block, bytes, MADV_NOHUGEPAGE);
#endif
    return block;
}

void system_unmap(void *block, size_t bytes) {
    munmap(block, bytes);
}

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void system_yield(void) {
    sched_yield();
}

#ifdef __APPLE__

typedef struct Tasks {
    flue_task *task;
    void *work;
} Tasks;

static void run_task(void *context, size_t index) {
    const Tasks *tasks = context;
    tasks->task(tasks->work, (int32_t)index);
}

bool system_has_thread_pool(void) {
    return true;
}

void system_run_tasks(flue_task *task, void *work, int32_t count) {
    Tasks tasks = {.task = task, .work = work};
    dispatch_queue_t pool = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    dispatch_apply_f((size_t)count, pool, &tasks, run_task);
}

#else

bool system_has_thread_pool(void) {
    return false;
}

void system_run_tasks(flue_task *task, void *work, int32_t count) {
    for (int32_t index = 0; index < count; index++) {
        task(work, index);
    }
}

#endif
