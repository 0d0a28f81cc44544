#include "tools/lib/system/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 }; /* bytes */

void *allocate_aligned(size_t *size) {
#ifdef __linux__
    const size_t alignment = *size > HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
#else
    const size_t alignment = CACHE_LINE;
#endif
    *size = (*size + alignment - 1) / alignment * alignment;
    void *block = aligned_alloc(alignment, *size);
#ifdef __linux__
    if (block && alignment == HUGE_PAGE) {
        madvise(block, *size, MADV_HUGEPAGE);
    }
#endif
    return block;
}

void free_aligned(void *block) {
    free(block);
}

void *map_zeros(size_t size) {
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED) {
        return NULL;
    }
#ifdef __linux__
    madvise(block, size, MADV_NOHUGEPAGE); /* or one row would bring in many planes */
#endif
    return block;
}

void unmap_zeros(void *block, size_t size) {
    munmap(block, size);
}

void keep_freed_blocks(bool of_any_size) {
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, of_any_size ? -1 : 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    if (of_any_size) {
        mallopt(M_MMAP_MAX, 0);
    }
#else
    (void)of_any_size;
#endif
}

void return_freed_blocks(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* Only Linux has the file. getrusage would not do, since its maximum includes that of the program
 * that started this one. */
uint64_t peak_resident_bytes(void) {
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) {
        return 0;
    }
    uint64_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, label, strlen(label)) == 0) {
            kibibytes = strtoull(line + strlen(label), NULL, 10);
        }
    }
    fclose(status);
    return kibibytes * 1024;
}
