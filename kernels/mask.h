/* The weight that a mask of smoke or heat gives a force. */
#ifndef KERNELS_MASK_H
#define KERNELS_MASK_H

#include "kernels/build.h"

INLINE vfloat mask_weight(const ForceMask *mask, ptrdiff_t i) {
    if (!mask->field[0]) {
        return splat(1);
    }
    const vfloat weight =
        vmax(load(mask->field[0] + i) * mask->scale[0], load(mask->field[1] + i) * mask->scale[1]);
    return zero_if_tiny(vclamp(weight, 0, 1));
}

#endif
