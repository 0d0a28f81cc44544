/* One build's table of the kernels of the physical model. */
#include "kernels/fire/family.h"

extern const FireKernels BUILT(fire_kernels);
const FireKernels BUILT(fire_kernels) = {EACH_FIRE_KERNEL(TABLE_ENTRY)};
