/* What the grid does to the particles.
 *
 *   move_particles  x += dt times the value on the faces
 *   pick_up         v = kept v + the value on the faces, and the foam that this change makes
 *
 * Spray is too thin for the grid to see, so a particle above the surface flies by itself. */
#include "kernels/flip/sampling.h"
#include "kernels/flip/sidestep.h"
#include "kernels/liquid/foam.h"

/* Cells above the surface, between which a particle comes free of the grid. Any lower would free
 * some that belong to a rough surface, and any higher would let spray hover over it. */
#define HELD_LEVEL 0.25f
#define FREE_LEVEL 0.5f

/* Cells under the surface at which no more foam forms. */
#define FOAMING_DEPTH 2.0f

/* A particle counts as no more than this many cells above the lowest level round it. Otherwise the
 * air behind a thin wall would put the liquid that touches it in the air. */
#define MOST_ABOVE_CORNER 0.75f

/* Cells by which a thick liquid holds its particles further out. A thread a few cells wide has many
 * outside its surface, and would otherwise shed them. */
#define CLINGING 0.75f

INLINE vfloat freedom_at(vfloat level, vfloat thickness) {
    return vclamp((level - (HELD_LEVEL + CLINGING * thickness)) * (1 / (FREE_LEVEL - HELD_LEVEL)),
                  0, 1);
}

/* Cells above the surface. Most particles are in a deep cell, and simply take its level. */
INLINE vfloat sample_level(const Sampling *from, const Span *s, const Located *at) {
    const vfloat own = sample_cell(from->level_set, s, at);
    const vmask is_shallow = less(splat(-FOAMING_DEPTH), own);
    if (lane_bits(is_shallow) == 0) {
        return own;
    }
    vfloat corner[CORNERS];
    load_corners(from->level_set, s, at, CENTERS, corner);
    vfloat lowest = corner[0];
    FOR_CORNERS (c) {
        lowest = vmin(corner[c], lowest);
    }
    const vfloat level = vmin(merge_corners(at, CENTERS, corner), lowest + MOST_ABOVE_CORNER);
    return choose(is_shallow, level, own);
}

/* What the grid holds at a vector of particles. */
typedef struct Sampled {
    vfloat level, on_faces[DIM];
} Sampled;

/* From a particle's position to its new values is too long a chain for a core to overlap with the
 * next vector's. So a group of vectors is first sampled, and then updated. */
enum { GROUP_VECTORS = 8, GROUP_PARTICLES = GROUP_VECTORS * LANES };

/* Samples the group that starts at particle i, of n that are left. Returns its number of vectors.
 */
static int sample_group(const Sampling *from, const Span *s, ptrdiff_t i, ptrdiff_t n,
                        Sampled sampled[GROUP_VECTORS]) {
    const int vectors = n < GROUP_PARTICLES ? (int)(n + LANES - 1) / LANES : GROUP_VECTORS;
    for (int k = 0; k < vectors; k++) {
        const Located at = locate_particles(from, s, i + k * LANES);
        sampled[k].level = sample_level(from, s, &at);
        sample_faces(from->on_faces, s, &at, sampled[k].on_faces);
    }
    return vectors;
}

/* Calls `update` on each vector of the span's particles, with its samples. */
#define UPDATE_FROM_SAMPLES(update) \
    for (ptrdiff_t i = s->start, n = s->width; n > 0;) { \
        Sampled sampled[GROUP_VECTORS]; \
        const int vectors = sample_group(&a->sampling, s, i, n, sampled); \
        for (int k = 0; k < vectors; k++, i += LANES, n -= LANES) { \
            update(a, s, i, n, &sampled[k]); \
        } \
    }

INLINE void move_vector(const MoveArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                        const Sampled *grid) {
    const Sampling *from = &a->sampling;
    const vfloat freedom = freedom_at(grid->level, of_own_liquid(&from->thickness, i));
    const bool any_is_free = lane_bits(positive(freedom));
    vfloat move[DIM];
    FOR_AXES (axis) {
        move[axis] = grid->on_faces[axis];
        if (any_is_free) { /* otherwise their own velocities need not be fetched from memory */
            const vfloat own = lerp(move[axis], load(from->velocity[axis] + i), freedom);
            move[axis] = choose(positive(freedom), own, move[axis]);
        }
        move[axis] *= a->dt;
    }
    if (a->takes_sidesteps) {
        add_sidestep(a, i - s->start, n, grid->level, move);
    }
    FOR_AXES (axis) {
        store(from->position[axis] + i, load(from->position[axis] + i) + move[axis], n);
    }
}

KERNEL(move_particles, MoveArgs){UPDATE_FROM_SAMPLES(move_vector)}

INLINE void pick_up_vector(const PickUpArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t n,
                           const Sampled *grid) {
    (void)s;
    const Sampling *from = &a->sampling;
    const vfloat thickness = of_own_liquid(&from->thickness, i);
    const vfloat freedom = freedom_at(grid->level, thickness);

    vfloat squared_change = splat(0);
    FOR_AXES (axis) {
        fetch_ahead(from->velocity[axis] + i);
        const vfloat old = load(from->velocity[axis] + i);
        const vfloat in_flight = axis == 1 ? old + a->fall : old;
        const vfloat blended = lerp(a->kept * old + grid->on_faces[axis], in_flight, freedom);
        const vfloat velocity = zero_if_tiny(vclamp(blended, -a->speed_limit, a->speed_limit));
        const vfloat change = zero_if_tiny(velocity - old);
        squared_change += change * change;
        store(from->velocity[axis] + i, velocity, n);
    }
    fetch_ahead(a->foam + i);
    const vfloat exposure =
        vclamp(1.0f + grid->level * (1 / FOAMING_DEPTH), 0, 1) * (1.0f - thickness);
    store(a->foam + i, next_foam(&a->foam_rule, load(a->foam + i), squared_change, exposure), n);
}

KERNEL(pick_up, PickUpArgs) {
    UPDATE_FROM_SAMPLES(pick_up_vector)
}
