/* Foam forms where liquid near the surface changes its velocity much faster than gravity could make
 * it, and then fades. The gain is in proportion to that change, so an impact makes as much in one
 * long step as in several short ones. */
#ifndef KERNELS_LIQUID_FOAM_H
#define KERNELS_LIQUID_FOAM_H

#include "kernels/build.h"
#include "kernels/liquid/kernels.h"

/* `squared_change` is of the velocity in this step. `exposure` is 1 at the surface, and falls to 0
 * a few cells under it. */
INLINE vfloat next_foam(const FoamRule *rule, vfloat foam, vfloat squared_change, vfloat exposure) {
    const vfloat violence = vmax(vsqrt(squared_change) - rule->calm_change, splat(0));
    return zero_if_tiny(
        vmin(foam * rule->decay_factor + rule->gain * violence * exposure, splat(1)));
}

#endif
