/* One build's table of the kernels of forces. */
#include "kernels/forces/family.h"

extern const ForceKernels BUILT(force_kernels);
const ForceKernels BUILT(force_kernels) = {EACH_FORCE_KERNEL(TABLE_ENTRY)};
