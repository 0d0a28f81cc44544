/* What FLIP and SPH share: the liquids' materials and particles, and the domain that they lie in.
 *
 * Liquids use the air's domain, with its solids and its scratch arrays. No side of it is periodic
 * or an inflow. Between steps, the particles are inside the grid and outside the solids, and the
 * fields of the surface describe them. */
#ifndef ENGINE_LIQUID_LIQUIDS_H
#define ENGINE_LIQUID_LIQUIDS_H

#include "engine/domain/domain.h"
#include "engine/liquid/particles.h"
#include "engine/objects/objects.h"

/* Where the latest sort left the particles; see bins.h. */
typedef struct Bins {
    /* Those of cell c = x + nx (y + ny z) are the ones from start[c] up to start[c + 1]. */
    int32_t *start;
    Box box; /* the least box of cells round them all */

    int capacity; /* of particles, in the sort's own two arrays */
    struct NodeRange *chunk_bounds;
    int32_t *source;
} Bins;

typedef struct Liquids {
    Domain *domain;
    const Objects *objects;
    const flue_settings *settings;

    int count; /* of materials; 0 in a simulation without liquids */
    flue_liquid material[FLUE_MAX_LIQUIDS];
    Particles particles;
    Bins bins;
    Box surface_cells; /* outside these, the fields of the surface have their initial values */

    struct Shore *shores;    /* of each cell; see shores.h */
    uint64_t shores_version; /* one more than the solids_version that they are for */
} Liquids;

/* A substep of the simulation. The objects and the solids are already where they are at its end. */
typedef struct LiquidStep {
    double time;     /* s, at its start */
    float dt;        /* s */
    bool needs_grid; /* something will read the liquids' fields before the next substep */
} LiquidStep;

static inline int liquids_dim(const Liquids *liquids) {
    return liquids->domain->grid.dim;
}

/* In m. */
static inline float particle_spacing(const Liquids *liquids) {
    return liquids->domain->cell_size / PARTICLES_PER_AXIS;
}

/* Where a particle is, in cells. In 2D its z is 0. */
static inline void particle_in_cells(const Liquids *liquids, int particle, float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const float *position = liquids->particles.array[PARTICLE_POSITION + axis];
        point[axis] = position ? position[particle] / liquids->domain->cell_size : 0;
    }
}

/* Until something moves the air or puts smoke in it, it is not simulated at all. */
static inline bool air_is_simulated(const Liquids *liquids) {
    return liquids->count == 0 || has_field(liquids->domain, FIELD_LIQUID_VELOCITY);
}

/* The first of the fields that hold the liquids' velocity on the grid. */
static inline int liquid_velocity_field(const Liquids *liquids) {
    return air_is_simulated(liquids) ? FIELD_LIQUID_VELOCITY : FIELD_VELOCITY;
}

/* The fields that describe the liquids, apart from their velocity. */
FieldSet liquid_fields(const Liquids *liquids);

/* Taps stop at this many particles: max_particles, or those of a full grid if that is less. */
int tap_particle_limit(const Liquids *liquids);

/* Makes room for `capacity` particles, and for all that the methods share but liquid_fields. */
flue_status liquids_reserve(Liquids *liquids, int capacity);
void liquids_free(Liquids *liquids, Memory *memory);

/* Sorts the particles and builds their surface, after something outside a step has changed them. */
void liquids_catch_up(Liquids *liquids);

#endif
