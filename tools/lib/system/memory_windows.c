#include "tools/lib/system/memory.h"

#define PSAPI_VERSION 2 /* which is in KERNEL32 */
#include "tools/lib/system/win32.h"

#include <malloc.h>
#include <psapi.h>

enum { CACHE_LINE = 64 }; /* bytes */

void *allocate_aligned(size_t *size) {
    *size = (*size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return _aligned_malloc(*size, CACHE_LINE);
}

void free_aligned(void *block) {
    _aligned_free(block);
}

void *map_zeros(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void unmap_zeros(void *block, size_t size) {
    (void)size;
    VirtualFree(block, 0, MEM_RELEASE);
}

void keep_freed_blocks(bool of_any_size) {
    (void)of_any_size;
}

void return_freed_blocks(void) {
}

uint64_t peak_resident_bytes(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
}
