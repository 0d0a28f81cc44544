/* All that the engine asks of the operating system. The files that end in _posix.c answer for
 * Linux, macOS and Emscripten, and system_windows.c for Windows. */
#ifndef ENGINE_CORE_SYSTEM_H
#define ENGINE_CORE_SYSTEM_H

#include <flue/flue.h>
#include <stdbool.h>

/* ---- Memory ---- */

enum { CACHE_LINE_BYTES = 64 };

/* Starts on a cache line. Returns NULL if there is no memory. */
void *system_allocate(size_t bytes);
void system_release(void *block);

/* Addresses for `bytes` of zeros, whose pages take memory only once they are touched; or NULL. */
void *system_map_zeros(size_t bytes);
void system_unmap(void *block, size_t bytes);

/* For a part of a mapped block that will be used throughout. Call it before that is touched. */
void system_prefer_huge_pages(void *start, size_t bytes);

/* Lets the system take back the whole pages of a part of a mapped block, whose values are no longer
 * needed. Only Linux does so, which is where ranks run. */
void system_discard_pages(void *start, size_t bytes);

/* ---- Limits ---- */

/* Bytes: the least of the physical memory, a container's limit and the address space. */
uint64_t system_memory(void);

/* The same, less what the process has already besides `own_bytes`. */
uint64_t system_memory_for(uint64_t own_bytes);

/* The hardware threads on which this process may run. */
int system_processors(void);

/* The processor time that a container allows this process, in cores; or 0 for no limit. */
double system_cpu_quota(void);

/* Not on Windows. The quota in cores of the control group listed in the file `membership`, and of
 * its ancestors, under the folder `root`; or 0. */
double control_group_quota(const char *membership, const char *root);

/* ---- Time and threads ---- */

/* Only the difference between two readings has a meaning. */
double monotonic_seconds(void);

/* Offers the core to another thread. */
void system_yield(void);

/* Windows and macOS have a pool of threads for every process. */
bool system_has_thread_pool(void);

/* Calls task(work, i) once for each i below `count`, at once as far as that pool has threads free,
 * and otherwise in turn. When it returns, no other thread is in the engine's code, so a host may
 * unload the library. */
void system_run_tasks(flue_task *task, void *work, int32_t count);

#endif
