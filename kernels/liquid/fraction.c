/* From the particles' weights at centres to a level and a filled fraction. No ghosts are read.
 *
 *   find_level   Poured particles lie in layers half a cell apart, and the four layers round a
 *                centre have 1/8, 3/8, 3/8 and 1/8 of its weight. Inverting that sum gives the
 *                height of a flat surface exactly.
 *   close_holes  Stretching leaves chance gaps among the particles. As air, they would have no
 *                pressure, and the liquid would rush into them.
 *   sharpen      The weights blur a surface over two cells. Across each face on the surface, the
 *                fuller cell takes back what it lacks, which leaves the total as it was. */
#include "kernels/liquid/nodes.h"

KERNEL(find_level, LevelArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat density = load(a->weight + i) * (1.0f / CORNERS);
            store(a->density + i, density, n);
            store(a->level + i, level_of_density(density), n);
        }
    }
}

/* A cell is liquid if the block of cells round it is this full. Its level then falls by one for
 * each further fifth, which is too slowly to change that of a flat surface. */
#define SURROUNDED_DENSITY 0.65f
#define LEVELS_PER_DENSITY 5.0f

/* The mean of three cells along each axis. One that is unknown counts as the middle one. */
INLINE vfloat block_mean(const HoleArgs *a, const Span *s, int row, ptrdiff_t i, ptrdiff_t n) {
    const vfloat own = load(a->density + i);
    vfloat sum = splat(0);
    for (int z = DIM == 3 ? -1 : 0; z <= (DIM == 3); z++) {
        const ptrdiff_t plane = z == 0 ? i : i + offset_in(&a->range, s, row, 2, z > 0);
#pragma GCC unroll 3
        for (int y = -1; y <= 1; y++) {
            const ptrdiff_t middle =
                y == 0 ? plane : plane + offset_in(&a->range, s, row, 1, y > 0);
            const vfloat line[3] = {neighbour_in(&a->range, s, row, middle, n, a->density, 0, 0),
                                    load(a->density + middle),
                                    neighbour_in(&a->range, s, row, middle, n, a->density, 0, 1)};
            sum += known_or(line[0], own) + known_or(line[1], own) + known_or(line[2], own);
        }
    }
    return sum * (DIM == 3 ? 1.0f / 27 : 1.0f / 9);
}

KERNEL(close_holes, HoleArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat level = load(a->level + i);
            const vfloat lack = SURROUNDED_DENSITY - block_mean(a, s, row, i, n);
            const vfloat lowered = vmin(vmax(lack * LEVELS_PER_DENSITY, splat(-1)), level);
            store(a->level + i, choose(is_known(level), lowered, level), n);
        }
    }
}

INLINE vmask is_mostly_full(vfloat density) {
    return less(splat(HALF_FULL), density);
}

/* Whether the surface lies between a cell and its neighbour. */
INLINE vmask is_across_surface(vfloat density, vfloat beyond) {
    return (is_mostly_full(density) ^ is_mostly_full(beyond)) & is_known(beyond);
}

/* A cell with no face on the surface gets an unknown share. */
KERNEL(find_shares, SharpenArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat density = load(a->density + i);
            vfloat faces = splat(0);
            FOR_AXES (axis) {
                FOR_SIDES(up) {
                    const vfloat beyond =
                        neighbour_in(&a->range, s, row, i, n, a->density, axis, up);
                    faces += choose(is_across_surface(density, beyond), splat(1), splat(0));
                }
            }
            const vfloat amount = vmax(vmin(density, 1.0f - density), splat(0));
            const vfloat share = amount / vmax(faces, splat(1));
            store(a->share + i, choose(positive(faces), share, splat(UNKNOWN_VALUE)), n);
        }
    }
}

/* A cell under the surface is full, however its particles happen to lie. */
KERNEL(sharpen, SharpenArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat density = load(a->density + i);
            const vfloat share = load(a->share + i);
            vfloat moved = splat(0);
            if (any_of_first(is_known(share), n)) {
                FOR_AXES (axis) {
                    FOR_SIDES(up) {
                        const vfloat beyond =
                            neighbour_in(&a->range, s, row, i, n, a->density, axis, up);
                        const vfloat other =
                            neighbour_in(&a->range, s, row, i, n, a->share, axis, up);
                        moved += choose(is_across_surface(density, beyond), vmin(share, other),
                                        splat(0));
                    }
                }
            }
            const vfloat if_full = choose(is_known(share), density + moved, splat(1));
            const vfloat if_shallow = choose(is_mostly_full(density), if_full, density - moved);
            const vmask is_deep = less(load(a->level_set + i), splat(-BLURRED_DEPTH));
            const vfloat fraction = choose(is_deep, splat(1), if_shallow);
            store(a->fraction + i, choose(is_known(density), vclamp(fraction, 0, 1), splat(0)), n);
        }
    }
}
