/* One build's table of kernels. */
#include "kernels/build.h"
#include "kernels/detail/kernels.h"
#include "kernels/fire/kernels.h"
#include "kernels/flip/kernels.h"
#include "kernels/forces/kernels.h"
#include "kernels/free_surface/kernels.h"
#include "kernels/liquid/kernels.h"
#include "kernels/sph/kernels.h"
#include "kernels/waves/kernels.h"

extern const FreeSurfaceKernels BUILT(free_surface_kernels);
extern const FlipKernels BUILT(flip_kernels);
extern const LiquidKernels BUILT(liquid_kernels);
extern const SphKernels BUILT(sph_kernels);
extern const WaveKernels BUILT(wave_kernels);
extern const DetailKernels BUILT(detail_kernels);
extern const ForceKernels BUILT(force_kernels);
extern const FireKernels BUILT(fire_kernels);

extern const Kernels BUILT(kernels);
const Kernels BUILT(kernels) = {.free_surface = &BUILT(free_surface_kernels),
                                .liquid = &BUILT(liquid_kernels),
                                .sph = &BUILT(sph_kernels),
                                .flip = &BUILT(flip_kernels),
                                .waves = &BUILT(wave_kernels),
                                .detail = &BUILT(detail_kernels),
                                .forces = &BUILT(force_kernels),
                                .fire = &BUILT(fire_kernels),
                                EACH_KERNEL(TABLE_ENTRY)};
