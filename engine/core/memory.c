#include "engine/core/memory.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HEADER = 64, /* bytes before a block that hold its size; a whole cache line keeps it aligned */
    HUGE_PAGE = 2 << 20 /* larger blocks ask for huge pages, which spare the TLB on a 3D grid */
};

static void *system_allocate(size_t bytes) {
    const size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : HEADER;
    void *block = NULL;
    if (posix_memalign(&block, alignment, bytes) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE) {
        madvise(block, bytes, MADV_HUGEPAGE);
    }
#endif
    return block;
}

flue_status memory_get(Memory *memory, size_t bytes, void *pointer) {
    const double gigabytes = ((double)memory->used + (double)bytes) * 1e-9;
    if (bytes > memory->limit || memory->used + bytes > memory->limit) {
        return report(memory->error, FLUE_ERROR_LIMIT,
                      "too large for memory: it needs %.3g GB, and this process may use %.3g GB",
                      gigabytes, (double)memory->limit * 1e-9);
    }
    const flue_host *host = memory->host;
    char *block = host->allocate ? host->allocate(host->context, bytes + HEADER, HEADER)
                                 : system_allocate(bytes + HEADER);
    if (!block) {
        return report(memory->error, FLUE_ERROR_MEMORY, "out of memory at %.3g GB", gigabytes);
    }
    memcpy(block, &bytes, sizeof bytes);
    memory->used += bytes;
    block += HEADER;
    memcpy(pointer, &block, sizeof block);
    return FLUE_OK;
}

static void *block_at(const void *pointer) {
    void *block = NULL;
    memcpy(&block, pointer, sizeof block);
    return block;
}

flue_status memory_get_zeroed(Memory *memory, size_t bytes, void *pointer) {
    TRY(memory_get(memory, bytes, pointer));
    memset(block_at(pointer), 0, bytes);
    return FLUE_OK;
}

flue_status memory_grow(Memory *memory, size_t item_size, int wanted, int *capacity,
                        void *pointer) {
    if (wanted <= *capacity) {
        return FLUE_OK;
    }
    void *old = block_at(pointer);
    const int larger = MAX(wanted, 2 * *capacity);
    TRY(memory_get_zeroed(memory, item_size * (size_t)larger, pointer));
    if (old) {
        memcpy(block_at(pointer), old, item_size * (size_t)*capacity);
        memory_release(memory, old);
    }
    *capacity = larger;
    return FLUE_OK;
}

void memory_touch(void *start, size_t bytes) {
    volatile char *memory = start;
    for (size_t k = 0; k < bytes; k += PAGE_BYTES) {
        memory[k] = memory[k];
    }
}

void memory_release(Memory *memory, void *block) {
    if (!block) {
        return;
    }
    const flue_host *host = memory->host;
    char *start = (char *)block - HEADER;
    size_t bytes = 0;
    memcpy(&bytes, start, sizeof bytes);
    memory->used -= bytes;
    if (host->release) {
        host->release(host->context, start);
    } else {
        free(start);
    }
}
