/* What the grid does to the particles.
 *
 *   move_particles  x += dt u(x + dt u(x) / 2), the midpoint rule in the grid's velocity
 *   pick_up         v = kept v + the value on the faces, and the foam that this change makes
 *
 * Spray is too thin for the grid to see, so a particle above the surface flies by itself. */
#include "kernels/flip/sampling.h"
#include "kernels/liquid/foam.h"

/* Cells above the surface, between which a particle comes free of the grid. Any lower would free
 * some that belong to a rough surface, and any higher would let spray hover over it. */
#define HELD_LEVEL 0.25f
#define FREE_LEVEL 0.5f

/* Cells under the surface at which no more foam forms. */
#define FOAMING_DEPTH 2.5f

/* Cells, summed over the axes. The grid's velocity is known only this far beyond the nodes round a
 * particle, so a midpoint goes no further. */
#define FURTHEST_MIDPOINT 2.5f

INLINE vfloat freedom_at(vfloat level) {
    return vclamp((level - HELD_LEVEL) * (1 / (FREE_LEVEL - HELD_LEVEL)), 0, 1);
}

INLINE void move_vector(const MoveArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    const Sampling *from = &a->sampling;
    vfloat point[DIM], velocity[DIM];
    const Located start = locate_particles(from, s, i, point);
    const vfloat freedom = freedom_at(sample_level(from, s, &start));
    sample_faces(from, s, &start, velocity);

    vfloat speeds = splat(TINY_VALUE);
    FOR_AXES (axis) {
        speeds += vabs(velocity[axis]);
    }
    const vfloat cells_per_speed =
        vmin(FURTHEST_MIDPOINT / speeds, splat(a->dt / 2 * from->cells_per_metre));
    FOR_AXES (axis) {
        point[axis] += cells_per_speed * velocity[axis];
    }
    const Located midpoint = locate(from, s, point);
    sample_faces(from, s, &midpoint, velocity);
    FOR_AXES (axis) {
        const vfloat own = lerp(velocity[axis], load(from->velocity[axis] + i), freedom);
        store(from->position[axis] + i, load(from->position[axis] + i) + a->dt * own, n);
    }
}

KERNEL(move_particles, MoveArgs) {
    FOR_VECTORS (0, i, n) {
        move_vector(a, s, i, n);
    }
}

INLINE void pick_up_vector(const PickUpArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n) {
    const Sampling *from = &a->sampling;
    vfloat point[DIM], given[DIM];
    const Located at = locate_particles(from, s, i, point);
    const vfloat level = sample_level(from, s, &at);
    const vfloat freedom = freedom_at(level);
    sample_faces(from, s, &at, given);

    vfloat squared_change = splat(0);
    FOR_AXES (axis) {
        const vfloat old = load(from->velocity[axis] + i);
        const vfloat in_flight = axis == 1 ? old + a->fall : old;
        const vfloat blended = lerp(a->kept * old + given[axis], in_flight, freedom);
        const vfloat velocity = zero_if_tiny(vclamp(blended, -a->speed_limit, a->speed_limit));
        const vfloat change = zero_if_tiny(velocity - old);
        squared_change += change * change;
        store(from->velocity[axis] + i, velocity, n);
    }
    const vfloat exposure = vclamp(1.0f + level * (1 / FOAMING_DEPTH), 0, 1);
    store(a->foam + i, next_foam(&a->foam_rule, load(a->foam + i), squared_change, exposure), n);
}

KERNEL(pick_up, PickUpArgs) {
    FOR_VECTORS (0, i, n) {
        pick_up_vector(a, s, i, n);
    }
}
