/* One build's table of kernels. */
#include "kernels/build.h"

extern const Kernels BUILT(kernels);
const Kernels BUILT(kernels) = {EACH_KERNEL(TABLE_ENTRY)};
