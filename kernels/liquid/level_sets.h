/* What kernels on several level sets are written with. */
#ifndef KERNELS_LIQUID_LEVEL_SETS_H
#define KERNELS_LIQUID_LEVEL_SETS_H

#include "kernels/liquid/nodes.h"

#define FOR_LIQUIDS(sets, k) for (int k = 0; k < (sets)->count; k++)

/* The two least of the liquids' distances at a node. */
typedef struct NearestTwo {
    vfloat first, second;
} NearestTwo;

INLINE NearestTwo nearest_two(const LevelSets *sets, const vfloat distance[]) {
    NearestTwo nearest = {.first = splat(HUGE_FLOAT), .second = splat(HUGE_FLOAT)};
    FOR_LIQUIDS (sets, k) {
        nearest.second = vmin(nearest.second, vmax(nearest.first, distance[k]));
        nearest.first = vmin(nearest.first, distance[k]);
    }
    return nearest;
}

#endif
