/* One build's table of the kernels of detail. */
#include "kernels/detail/family.h"

extern const DetailKernels BUILT(detail_kernels);
const DetailKernels BUILT(detail_kernels) = {.find_motion = BUILT(find_motion),
                                             .total_rows = BUILT(total_rows),
                                             .erode = BUILT(erode),
                                             .kindle = BUILT(kindle),
                                             .find_burnable = BUILT(find_burnable),
                                             .burn_flame = BUILT(burn_flame),
                                             .sweep_tile = BUILT(sweep_tile),
                                             .correct_tile = BUILT(correct_tile),
                                             EACH_DETAIL_KERNEL(TABLE_ENTRY)};
