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

typedef struct Liquids {
    Domain *domain;
    const Objects *objects;
    const flue_settings *settings;

    int count; /* of materials; 0 in a simulation without liquids */
    flue_liquid material[FLUE_MAX_LIQUIDS];
    Particles particles;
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

/* Until something moves the air or puts smoke in it, it is not simulated at all. */
static inline bool air_is_simulated(const Liquids *liquids) {
    return liquids->count == 0 || has_field(liquids->domain, FIELD_LIQUID_VELOCITY);
}

/* The first of the fields that hold the liquids' velocity on the grid. */
static inline int liquid_velocity_field(const Liquids *liquids) {
    return air_is_simulated(liquids) ? FIELD_LIQUID_VELOCITY : FIELD_VELOCITY;
}

#endif
