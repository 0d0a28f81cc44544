/* Memory that malloc does not give. */
#ifndef TOOLS_LIB_SYSTEM_MEMORY_H
#define TOOLS_LIB_SYSTEM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* At least `*size` bytes that start on a cache line, or NULL. It sets `*size` to how many there
 * are. A large block has huge pages where the system gives them. */
void *allocate_aligned(size_t *size);
void free_aligned(void *block);

/* Addresses for zeros, whose small pages take memory only once they are touched; or NULL. */
void *map_zeros(size_t size);
void unmap_zeros(void *block, size_t size);

/* Hints to malloc, which only glibc takes: to keep freed blocks for reuse, up to 32 MB each or of
 * any size; and to give those that it has back to the system. */
void keep_freed_blocks(bool of_any_size);
void return_freed_blocks(void);

/* The most that this process has had in memory, or 0 if the system does not say. */
uint64_t peak_resident_bytes(void);

#endif
