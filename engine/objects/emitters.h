/* Smoke, heat, fuel and momentum from emitters and brushes. */
#ifndef ENGINE_OBJECTS_EMITTERS_H
#define ENGINE_OBJECTS_EMITTERS_H

#include "engine/sim.h"

/* Amounts of density, temperature and fuel, in that order, to press into the fields. */
typedef struct Dose {
    float hold[3], add[3];
    float velocity[3];
    float color[3];
    bool erases;
    Noise noise;
    float noise_amount;
} Dose;

/* The arrays that a dose needs. */
Roles dose_roles(const Dose *dose);
Roles emitter_roles(const flue_emitter *emitter);

/* Applies a dose in full `softness` cells inside the shape, fading to nothing at its surface. */
void press(flue_sim *sim, const Shape *shape, float softness, const Dose *dose);

/* Runs every emitter over the latest substep. True if one has just begun to blow. */
bool emit(flue_sim *sim);

#endif
