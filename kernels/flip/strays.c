/* Moves the particles that lie inside another liquid than their own. Reads the level sets' ghosts.
 *
 * Such a stray is a droplet too small for the grid, whose velocity would carry it along for ever.
 * So it rises or sinks through its host, and it goes down the slope of its own level set. */
#include "kernels/flip/sampling.h"
#include "kernels/liquid/level_sets.h"

/* Cells outside its own liquid, and under the surface, from which on a particle begins to stray,
 * and over how many more. One that is nearer belongs to a rough border, or to a film on top. */
#define STRAY_LEVEL 0.25f
#define STRAY_RAMP 0.25f

INLINE vmask is_liquid(vfloat number, int k) {
    return less(vabs(number - (float)k), splat(0.5f));
}

/* Each particle's own level set, at the centres round it. */
INLINE void load_own_corners(const StrayArgs *a, const Span *s, const Located *at, vfloat number,
                             ptrdiff_t n, vfloat own[CORNERS]) {
    FOR_LIQUIDS (&a->sets, k) {
        if (any_of_first(is_liquid(number, k), n)) {
            vfloat corner[CORNERS];
            load_corners(a->sets.distance[k], s, at, CENTERS, corner);
            FOR_CORNERS (c) {
                own[c] = choose(is_liquid(number, k), corner[c], own[c]);
            }
        }
    }
}

/* In m upwards. */
INLINE vfloat rise_through_host(const StrayArgs *a, const Span *s, const Located *at,
                                vfloat number) {
    vfloat nearest = splat(HUGE_FLOAT);
    vfloat rise = splat(0);
    FOR_LIQUIDS (&a->sets, host) {
        const vfloat distance = sample_centers(a->sets.distance[host], s, at);
        FOR_LIQUIDS (&a->sets, k) {
            rise = choose(less(distance, nearest) & is_liquid(number, k), splat(a->rise[k][host]),
                          rise);
        }
        nearest = vmin(distance, nearest);
    }
    return rise;
}

INLINE vfloat strayness_at(vfloat level) {
    return vclamp((level - STRAY_LEVEL) * (1 / STRAY_RAMP), 0, 1);
}

INLINE void move_strays_vector(const StrayArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    vfloat own[CORNERS] = {{0}}, slope[DIM] = {{0}};
    const Located at = locate_particles(&a->sampling, s, i);
    const vfloat number = load(a->number + i);
    load_own_corners(a, s, &at, number, n, own);
    FOR_CORNERS (c) {
        FOR_AXES (axis) {
            slope[axis] += own[c] * (c >> axis & 1 ? 2.0f / CORNERS : -2.0f / CORNERS);
        }
    }
    const vfloat outside = merge_corners(&at, CENTERS, own);
    if (!any_of_first(less(splat(STRAY_LEVEL), outside), n)) {
        return;
    }
    const vfloat depth = -sample_centers(a->sets.surface, s, &at);
    const vfloat strayness = strayness_at(vmin(outside, depth));
    const vfloat rise =
        vmin(rise_through_host(a, s, &at, number), depth / a->sampling.cells_per_metre);
    FOR_AXES (axis) {
        float *position = a->sampling.position[axis] + i;
        const vfloat move = (axis == 1 ? rise : splat(0)) - a->homing * slope[axis];
        store(position,
              choose(positive(strayness), load(position) + strayness * move, load(position)), n);
    }
}

KERNEL(move_strays, StrayArgs) {
    FOR_VECTORS (0, i, n) {
        move_strays_vector(a, s, i, n);
    }
}
