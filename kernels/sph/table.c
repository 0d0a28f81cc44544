/* One build's table of SPH kernels. */
#include "kernels/sph/links.h"

extern const SphKernels BUILT(sph_kernels);
const SphKernels BUILT(sph_kernels) = {EACH_SPH_KERNEL(TABLE_ENTRY)};
