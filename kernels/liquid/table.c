/* One build's table of the liquids' kernels. */
#include "kernels/liquid/nodes.h"

extern const LiquidKernels BUILT(liquid_kernels);
const LiquidKernels BUILT(liquid_kernels) = {EACH_LIQUID_KERNEL(TABLE_ENTRY)};
