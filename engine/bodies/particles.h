/* The step of tracers, drops and embers. Particles do not interact, so each block goes through all
 * of its substeps while it is in cache. */
#ifndef ENGINE_BODIES_PARTICLES_H
#define ENGINE_BODIES_PARTICLES_H

#include "engine/bodies/bodies.h"

/* Moves, cools and ages a body's particles for dt, and removes those that die. */
void move_particles(Body *body, const Bodies *bodies, int substeps, float dt);

/* Does the same for the particles from `first` on, which have just been put where they were born,
 * for as long as their ages say. */
void move_new_particles(Body *body, const Domain *air, const Objects *objects, int first);

#endif
