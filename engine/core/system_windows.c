/* Memory, limits, time and threads on Windows. Every call is in KERNEL32 or the C runtime. */
#include "engine/core/system.h"

#include "engine/core/numbers.h"

#include <malloc.h>
#include <stdatomic.h>

#define WIN32_LEAN_AND_MEAN
#define PSAPI_VERSION 2 /* which is in KERNEL32 */
#include <windows.h>

#include <psapi.h>

void *system_allocate(size_t bytes) {
    return _aligned_malloc(bytes, CACHE_LINE_BYTES);
}

void system_release(void *block) {
    _aligned_free(block);
}

void *system_map_zeros(size_t bytes) {
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void system_unmap(void *block, size_t bytes) {
    (void)bytes;
    VirtualFree(block, 0, MEM_RELEASE);
}

/* Large pages need a privilege that users do not have by default. */
void system_prefer_huge_pages(void *start, size_t bytes) {
    (void)start;
    (void)bytes;
}

void system_discard_pages(void *start, size_t bytes) {
    (void)start;
    (void)bytes;
}

/* A job is what containers and render farms put limits on. */
uint64_t system_memory(void) {
    uint64_t bytes = SIZE_MAX / 4;
    MEMORYSTATUSEX machine = {.dwLength = sizeof machine};
    if (GlobalMemoryStatusEx(&machine)) {
        bytes = MIN(bytes, machine.ullTotalPhys);
    }
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    if (QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job,
                                  NULL)) {
        const DWORD limits = job.BasicLimitInformation.LimitFlags;
        if (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) {
            bytes = MIN(bytes, job.ProcessMemoryLimit);
        }
        if (limits & JOB_OBJECT_LIMIT_JOB_MEMORY) {
            bytes = MIN(bytes, job.JobMemoryLimit);
        }
    }
    return bytes;
}

uint64_t system_memory_for(uint64_t own_bytes) {
    PROCESS_MEMORY_COUNTERS process = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &process, sizeof process);
    const uint64_t taken = MAX(process.WorkingSetSize, own_bytes) - own_bytes;
    const uint64_t limit = system_memory();
    return limit > taken ? limit - taken : 1;
}

/* The mask covers one group of at most 64 processors. It is empty if the process spans several. */
int system_processors(void) {
    DWORD_PTR allowed = 0, present = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed) {
        return __builtin_popcountll(allowed);
    }
    return (int)MAX(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

/* A job's limit on the rate is not read. */
double system_cpu_quota(void) {
    return 0;
}

double monotonic_seconds(void) {
    LARGE_INTEGER ticks, ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

void system_yield(void) {
    SwitchToThread();
}

bool system_has_thread_pool(void) {
    return true;
}

typedef struct Tasks {
    flue_task *task;
    void *work;
    int32_t count;
    _Atomic int32_t next; /* the first that no thread has taken */
} Tasks;

static void take_tasks(Tasks *tasks) {
    for (int32_t index; (index = atomic_fetch_add(&tasks->next, 1)) < tasks->count;) {
        tasks->task(tasks->work, index);
    }
}

static void CALLBACK help(PTP_CALLBACK_INSTANCE instance, void *tasks, PTP_WORK request) {
    (void)instance;
    (void)request;
    take_tasks(tasks);
}

/* The caller takes what the pool has not begun, so a helper that comes late returns at once. Such
 * helpers are not cancelled: under Wine the pool would then gain a thread with most steps. */
void system_run_tasks(flue_task *task, void *work, int32_t count) {
    Tasks tasks = {.task = task, .work = work, .count = count, .next = 1};
    PTP_WORK request = CreateThreadpoolWork(help, &tasks, NULL);
    for (int32_t k = 1; request && k < count; k++) {
        SubmitThreadpoolWork(request);
    }
    if (count > 0) {
        task(work, 0);
    }
    take_tasks(&tasks);
    if (request) {
        WaitForThreadpoolWorkCallbacks(request, FALSE);
        CloseThreadpoolWork(request);
    }
}
