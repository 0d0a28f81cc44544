/* What the flame front and the flames behind it share. */
#ifndef KERNELS_BURNING_H
#define KERNELS_BURNING_H

#include "kernels/build.h"
#include "kernels/combustion.h"

/* Turns `burnt` of the fuel into soot, and dilutes what the expansion spreads out. The caller sees
 * to the heat and the flame. */
INLINE void consume_fuel(const Fire *fire, ptrdiff_t i, ptrdiff_t n, vfloat fuel, vfloat burnt) {
    const vfloat soot = burnt * fire->soot;
    const vfloat dilution =
        fire->expansion > 0 ? 1.0f / (1.0f + burnt * fire->expansion) : splat(1);
    store(fire->fuel + i, zero_if_tiny((fuel - burnt) * dilution), n);
    store(fire->density + i, (load(fire->density + i) + soot) * dilution, n);
    for (int c = 0; c < 3 && fire->color[0]; c++) {
        store(fire->color[c] + i,
              (load(fire->color[c] + i) + soot * fire->soot_color[c]) * dilution, n);
    }
}

#endif
