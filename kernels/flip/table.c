/* One build's table of FLIP's kernels. */
#include "kernels/flip/family.h"

extern const FlipKernels BUILT(flip_kernels);
const FlipKernels BUILT(flip_kernels) = {EACH_FLIP_KERNEL(TABLE_ENTRY)};
