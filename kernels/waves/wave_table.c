/* One build's table of the kernels of shallow water, which is empty in 3D. */
#include "kernels/waves/pond.h"

extern const WaveKernels BUILT(wave_kernels);
#if DIM == 2
const WaveKernels BUILT(wave_kernels) = {EACH_WAVE_KERNEL(TABLE_ENTRY)};
#else
const WaveKernels BUILT(wave_kernels) = {0};
#endif
