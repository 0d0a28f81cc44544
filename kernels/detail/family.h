/* What the kernels of detail share: their declarations, and interpolation from a coarser grid. */
#ifndef KERNELS_DETAIL_FAMILY_H
#define KERNELS_DETAIL_FAMILY_H

#include "kernels/build.h"
#include "kernels/detail/kernels.h"

EACH_DETAIL_KERNEL(DECLARE_KERNEL)

void BUILT(find_motion)(const MotionArgs *args, const FineTile *tile);
void BUILT(total_rows)(const RowTotalsArgs *args);
void BUILT(erode)(const ErosionArgs *args, const FineTile *tile);
void BUILT(kindle)(const KindleArgs *args, const FineTile *tile);
void BUILT(find_burnable)(const FineFireArgs *args, const FineTile *tile);
void BUILT(burn_flame)(const FineFireArgs *args, const FineTile *tile);
unsigned BUILT(sweep_tile)(const FineSweepArgs *args, const FineTile *tile,
                           const LineCopies *copies, unsigned fields);
bool BUILT(correct_tile)(const CorrectionArgs *args, const FineTile *tile);

INLINE vfloat zero_if_below(vfloat value, float negligible) {
    return choose(less(vabs(value), splat(negligible)), splat(0), value);
}

INLINE bool any_is_set(vint bits) {
    return lane_bits(has_bits(bits, ~0)) != 0;
}

/* Interpolates a coarser array at a vector of nodes in each of a tile's rows, from `x` within it.
 * All that a vector needs of a coarser row lies within one vector of that row. */
INLINE void upsample_rows(const Upsampling *map, const float *source, const FineTile *tile, int x,
                          vfloat out[BLOCK_SIDE]) {
    const int along = tile->row_axis;
    const int across = 3 - along;
    const int first_x = map->below[0][tile->x + x];
    const vint below_x = load_int(map->below[0] + tile->x + x) - first_x;
    const vint above_x = load_int(map->above[0] + tile->x + x) - first_x;
    const vfloat fraction_x = load(map->fraction[0] + tile->x + x);
    const int32_t *below = map->below[along] + tile->row;
    const int32_t *above = map->above[along] + tile->row;
    const float *fraction = map->fraction[along] + tile->row;
    const float *near = source + first_x + map->below[across][tile->layer] * map->stride[across];
    const float *far = source + first_x + map->above[across][tile->layer] * map->stride[across];
    const vfloat depth = splat(map->fraction[across][tile->layer]);

    vfloat lines[BLOCK_SIDE + 1];
    const int first = below[0];
    for (int row = first; row <= above[BLOCK_SIDE - 1]; row++) {
        const ptrdiff_t i = row * map->stride[along];
        float nodes[LANES];
        store_all(nodes, DIM == 3 ? lerp(load(near + i), load(far + i), depth) : load(near + i));
        lines[row - first] =
            lerp(pick_lanes(nodes, below_x), pick_lanes(nodes, above_x), fraction_x);
    }
#pragma GCC unroll 8
    for (int row = 0; row < BLOCK_SIDE; row++) {
        out[row] = lerp(lines[below[row] - first], lines[above[row] - first], splat(fraction[row]));
    }
}

/* Blends the corners that fetch_pairs or gather_pairs gave, by each axis's fraction. */
INLINE vfloat blend_corners(vfloat corners[CORNERS], const vfloat fraction[3]) {
    FOR_AXES (axis) {
#pragma GCC unroll 4
        for (int k = 0; k < CORNERS >> (axis + 1); k++) {
            corners[k] = lerp(corners[2 * k], corners[2 * k + 1], fraction[axis]);
        }
    }
    return corners[0];
}

#endif
