/* The particles of all liquids, as one structure of arrays. FLIP and SPH both work on them, so a
 * simulation can change from one to the other between any two steps. Their values and their order
 * are all that a checkpoint holds of them. */
#ifndef ENGINE_LIQUID_PARTICLES_H
#define ENGINE_LIQUID_PARTICLES_H

#include "engine/core/memory.h"

#include <stdbool.h>

/* A full cell has this many particles along each axis. */
enum { PARTICLES_PER_AXIS = 2 };

/* Each array has this many floats past its capacity, so that a kernel may load whole vectors. */
enum { PARTICLE_PADDING = 32 };

/* A particle whose x is this has left. The next sort drops it. */
#define PARTICLE_REMOVED (-1e30f)

/* The arrays. Each is zero for a new particle, unless it is given a value. Checkpoints use these
 * numbers, so a new array goes last. */
enum {
    PARTICLE_POSITION,                         /* m; add the axis, here and for the velocity */
    PARTICLE_VELOCITY = PARTICLE_POSITION + 3, /* m/s */
    PARTICLE_FOAM = PARTICLE_VELOCITY + 3,     /* from 0 to 1 */
    PARTICLE_LIQUID,                           /* its number; only with several liquids */
    PARTICLE_STRAIN,                           /* xx, yy, xy, zz, xz and yz; only with elasticity */
    PARTICLE_PRESSURE = PARTICLE_STRAIN + 6,   /* with which SPH starts its next solve */
    PARTICLE_ARRAY_COUNT
};

/* A bit for each array. */
typedef uint32_t ParticleArrays;
#define PARTICLE_BITS(first, count) ((((ParticleArrays)1 << (count)) - 1) << (first))

typedef struct Particles {
    int count, capacity;
    float *array[PARTICLE_ARRAY_COUNT]; /* NULL where there is no need of one */
    float *spare; /* like the others, and free between stages; a stage may swap it with one */
} Particles;

static inline int particles_per_cell(int dim) {
    return PARTICLES_PER_AXIS * PARTICLES_PER_AXIS * (dim == 3 ? PARTICLES_PER_AXIS : 1);
}

static inline bool is_removed(const Particles *particles, int particle) {
    return particles->array[PARTICLE_POSITION][particle] == PARTICLE_REMOVED;
}

ParticleArrays present_arrays(const Particles *particles);

/* Makes room for `capacity` particles in the arrays that there are and in those that are wanted.
 * New arrays are zero, and any may move. A failure loses nothing. */
flue_status particles_reserve(Particles *particles, ParticleArrays wanted, int capacity,
                              Memory *memory);
void particles_free(Particles *particles, Memory *memory);

/* The position is in m, and the velocity in m/s. There must be room for it. */
void particles_append(Particles *particles, const float position[3], const float velocity[3],
                      int liquid);

/* Drops those that are marked as removed, and keeps the order of the rest. */
void particles_compact(Particles *particles);

uint64_t particles_hash(const Particles *particles);

#endif
