/* Limits on the sizes of files. */
#ifndef TOOLS_LIB_SUPPORT_SIZES_H
#define TOOLS_LIB_SUPPORT_SIZES_H

#include "tools/lib/support/macros.h"

#include <stddef.h>
#include <stdint.h>

/* At most a gigabyte in WebAssembly, whose size_t has 32 bits. */
#define GIGABYTES(count) ((size_t)MIN((uint64_t)(count) << 30, SIZE_MAX / 4 + 1))

#endif
