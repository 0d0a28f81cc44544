#include "kernels/free_surface/operator.h"

extern const FreeSurfaceKernels BUILT(free_surface_kernels);
const FreeSurfaceKernels BUILT(free_surface_kernels) = {EACH_FREE_SURFACE_KERNEL(TABLE_ENTRY)};
