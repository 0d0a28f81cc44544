/* A flow that stretches the liquid one way packs its particles into lines, with gaps between them
 * that no smooth drift can close. So a particle that is too near one of the next in order, which
 * are mostly in its own cell, takes a small step in a random direction. */
#ifndef KERNELS_FLIP_SIDESTEP_H
#define KERNELS_FLIP_SIDESTEP_H

#include "kernels/flip/family.h"

/* Cells. Poured particles are 0.5 apart, and must stay as they are in a gentle flow. */
#define LEAST_GAP 0.3f

/* Cells along each axis, at most. It is a random walk, so a particle that moves less than a cell
 * takes this times the root of how far it moves. */
#define LONGEST_SIDESTEP 0.3f

/* Random numbers from -1 to 1, from the bits of a particle's place. */
INLINE void random_direction(const MoveArgs *a, ptrdiff_t k, vfloat direction[DIM]) {
    vuint bits = (vuint)load(a->start[0] + k) + ((vuint)load(a->start[1] + k) << 7);
    bits *= 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    FOR_AXES (axis) {
        direction[axis] = to_float((vint)(bits << 10 * axis)) * 0x1p-31f;
    }
}

/* From 1 for the span's particles k and up if they touch one of the next, to 0 at the least gap. */
INLINE vfloat nearness_to_next(const MoveArgs *a, ptrdiff_t k, ptrdiff_t n) {
    vfloat nearness = splat(0);
#pragma GCC unroll 2
    for (int ahead = 1; ahead < DIM; ahead++) {
        vfloat room = splat(1);
        FOR_AXES (axis) {
            const vfloat gap = load(a->start[axis] + k + ahead) - load(a->start[axis] + k);
            const vfloat relative = gap * (a->sampling.cells_per_metre / LEAST_GAP);
            room -= relative * relative;
        }
        nearness = vmax(keep_first(room, n - ahead), nearness);
    }
    return nearness;
}

/* Adds it to a move in m. Particles near the surface take none, which would roughen it. */
INLINE void add_sidestep(const MoveArgs *a, ptrdiff_t k, ptrdiff_t n, vfloat level,
                         vfloat move[DIM]) {
    const vfloat nearness = nearness_to_next(a, k, n);
    const vmask steps_aside = positive(nearness) & less(level, splat(-BLURRED_DEPTH));
    if (!any_of_first(steps_aside, n)) {
        return;
    }
    vfloat moved = splat(0), direction[DIM];
    FOR_AXES (axis) {
        moved += vabs(move[axis]) * a->sampling.cells_per_metre;
    }
    const vfloat length =
        nearness * vsqrt(vmin(moved, splat(1))) * (LONGEST_SIDESTEP / a->sampling.cells_per_metre);
    random_direction(a, k, direction);
    FOR_AXES (axis) {
        move[axis] = choose(steps_aside, move[axis] + length * direction[axis], move[axis]);
    }
}

#endif
