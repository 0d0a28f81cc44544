#include "engine/core/memory.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/system.h"

#include <string.h>

/* Bytes before a block that hold its size. A whole cache line keeps it aligned. */
enum { HEADER = CACHE_LINE_BYTES };

typedef struct Header {
    size_t bytes;        /* that count as used */
    size_t mapped_bytes; /* of a sparse block, with the header; otherwise 0 */
} Header;

static Header *header_of(void *block) {
    return (Header *)((char *)block - HEADER);
}

static double gigabytes_with(const Memory *memory, size_t bytes) {
    return ((double)memory->used + (double)bytes) * 1e-9;
}

static flue_status check_room(const Memory *memory, size_t bytes) {
    if (bytes > memory->limit || memory->used + bytes > memory->limit) {
        return report(memory->error, FLUE_ERROR_LIMIT,
                      "too large for memory: it needs %.3g GB, and this process may use %.3g GB",
                      gigabytes_with(memory, bytes), (double)memory->limit * 1e-9);
    }
    return FLUE_OK;
}

static void hand_out(Memory *memory, char *start, Header header, void *pointer) {
    memcpy(start, &header, sizeof header);
    memory->used += header.bytes;
    start += HEADER;
    memcpy(pointer, &start, sizeof start);
}

flue_status memory_get(Memory *memory, size_t bytes, void *pointer) {
    TRY(check_room(memory, bytes));
    const flue_host *host = memory->host;
    char *block = host->allocate ? host->allocate(host->context, bytes + HEADER, HEADER)
                                 : system_allocate(bytes + HEADER);
    if (!block) {
        return report(memory->error, FLUE_ERROR_MEMORY, "out of memory at %.3g GB",
                      gigabytes_with(memory, bytes));
    }
    hand_out(memory, block, (Header){.bytes = bytes}, pointer);
    return FLUE_OK;
}

flue_status memory_get_sparse(Memory *memory, size_t bytes, size_t held, void *pointer) {
    TRY(check_room(memory, held));
    const Header header = {.bytes = held, .mapped_bytes = bytes + HEADER};
    char *block = system_map_zeros(header.mapped_bytes);
    if (!block) {
        return report(
            memory->error, FLUE_ERROR_MEMORY,
            "out of memory: the system refused %.3g GB of addresses, for %.3g GB of data; "
            "see ulimit -v and vm.overcommit_memory",
            (double)bytes * 1e-9, (double)held * 1e-9);
    }
    hand_out(memory, block, header, pointer);
    return FLUE_OK;
}

flue_status memory_count_held(Memory *memory, void *block, size_t held) {
    Header *header = header_of(block);
    TRY(held > header->bytes ? check_room(memory, held - header->bytes) : FLUE_OK);
    memory->used = memory->used - header->bytes + held;
    header->bytes = held;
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
    Header header;
    memcpy(&header, start, sizeof header);
    memory->used -= header.bytes;
    if (header.mapped_bytes > 0) {
        system_unmap(start, header.mapped_bytes);
    } else if (host->release) {
        host->release(host->context, start);
    } else {
        system_release(start);
    }
}
