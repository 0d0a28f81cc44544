/* One build's table of kernels. */
#include "kernels/build.h"

#define TABLE_ENTRY(name) .name = BUILT(name),

extern const Kernels BUILT(kernels);
const Kernels BUILT(kernels) = {EACH_KERNEL(TABLE_ENTRY)};
