/* Sizes in bytes that may not fit in a size_t, which has only 32 bits in WebAssembly. */
#ifndef ENGINE_CORE_SIZES_H
#define ENGINE_CORE_SIZES_H

#include <stddef.h>
#include <stdint.h>

/* A size that wrapped round would be allocated, and overrun. SIZE_MAX is refused as too large. */
static inline size_t saturated_size(uint64_t bytes) {
    return bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

#endif
