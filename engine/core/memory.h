/* Every allocation goes through here, to the host's allocator if it has one. */
#ifndef ENGINE_CORE_MEMORY_H
#define ENGINE_CORE_MEMORY_H

#include <flue/flue.h>

enum { PAGE_BYTES = 4096 }; /* or a multiple of that */

typedef struct Memory {
    const flue_host *host;
    flue_error *error;
    uint64_t used, limit; /* bytes */
} Memory;

/* Both allocate cache-aligned memory. `pointer` is the address of a pointer of any type, which is
 * set only on success. */
flue_status memory_get(Memory *memory, size_t bytes, void *pointer);
flue_status memory_get_zeroed(Memory *memory, size_t bytes, void *pointer);

/* Reserves addresses for `bytes` of zeros, whose pages take memory only once they are touched. It
 * counts `held` bytes as used. These come from the system, and never from the host. */
flue_status memory_get_sparse(Memory *memory, size_t bytes, size_t held, void *pointer);

/* Changes how much of such a block counts as used. */
flue_status memory_count_held(Memory *memory, void *block, size_t held);

/* Makes room for `wanted` items in a growing array, keeping those that it has. */
flue_status memory_grow(Memory *memory, size_t item_size, int wanted, int *capacity, void *pointer);

/* Makes the system back these bytes with pages, and leaves their values alone. A step that uses
 * them then neither waits for that, nor makes the process grow. */
void memory_touch(void *start, size_t bytes);

void memory_release(Memory *memory, void *block);

#endif
