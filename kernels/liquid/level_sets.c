/* The level sets of several liquids, at centres. No neighbours are read.
 *
 *   find_own_levels      from each liquid's share of the particles' weight to its level
 *   project_level_sets   removes overlaps and gaps
 *
 * The projection is that of Losasso et al. (2006): it subtracts the mean of the two least values
 * from all, which leaves those two equal and opposite. The air counts as one more phase, but one
 * whose surface does not move. */
#include "kernels/liquid/level_sets.h"

/* Cells. A node on the border of two liquids is put this far inside the first. */
#define TIE_BREAK 1e-6f

INLINE void project(const LevelSetArgs *a, vfloat surface, vfloat distance[]) {
    const NearestTwo nearest = nearest_two(&a->sets, distance);
    const vmask is_border = less(nearest.second, -surface); /* of two liquids, and not of the air */
    const vfloat mean = choose(is_border, 0.5f * (nearest.first + nearest.second), splat(0));
    const vfloat inside = choose(is_border, vmin(nearest.first - mean, splat(-TIE_BREAK)), surface);
    vfloat unclaimed = nearest.first;
    FOR_LIQUIDS (&a->sets, k) {
        const vmask is_outside = less(unclaimed, distance[k]);
        const vfloat outside = vmax(distance[k] - mean, vmax(surface, splat(0)));
        distance[k] = vclamp(choose(is_outside, outside, vmax(inside, surface)), -a->band, a->band);
        unclaimed = choose(is_outside, unclaimed, splat(-HUGE_FLOAT));
    }
}

/* A node with no particle near it has no level under the surface, which is so in a solid. */
KERNEL(find_own_levels, LevelSetArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat total = load(a->total_weight + i);
            const vfloat surface = load(a->sets.surface + i);
            vfloat level[MAX_LEVEL_SETS];
            vfloat rest = splat(1);
            FOR_LIQUIDS (&a->sets, k) {
                const vfloat weight = load(a->sets.distance[k] + i);
                const vfloat share =
                    k + 1 < a->sets.count ? weight / vmax(total, splat(LEAST_WEIGHT)) : rest;
                level[k] = level_of_density(share);
                rest -= share;
            }
            project(a, surface, level);
            const vmask has_particles = less(splat(LEAST_WEIGHT), total);
            const vfloat if_none = choose(is_negative(surface), splat(UNKNOWN_VALUE), surface);
            FOR_LIQUIDS (&a->sets, k) {
                store(a->sets.distance[k] + i, choose(has_particles, level[k], if_none), n);
            }
        }
    }
}

KERNEL(project_level_sets, LevelSetArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat distance[MAX_LEVEL_SETS];
            FOR_LIQUIDS (&a->sets, k) {
                distance[k] = vmin(load(a->sets.distance[k] + i), splat(a->band));
            }
            project(a, load(a->sets.surface + i), distance);
            FOR_LIQUIDS (&a->sets, k) {
                store(a->sets.distance[k] + i, distance[k], n);
            }
        }
    }
}
