/* One build's table of kernels. */
#include "kernels/build.h"
#include "kernels/free_surface/kernels.h"

extern const FreeSurfaceKernels BUILT(free_surface_kernels);

extern const Kernels BUILT(kernels);
const Kernels BUILT(kernels) = {.free_surface = &BUILT(free_surface_kernels),
                                EACH_KERNEL(TABLE_ENTRY)};
