/* The step of tracers, drops and embers. Particles do not interact, so each block goes through all
 * of its substeps while it is in cache. */
#ifndef ENGINE_BODIES_PARTICLES_H
#define ENGINE_BODIES_PARTICLES_H

#include "engine/bodies/body.h"
#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Moves, cools and ages a body's particles for a frame, and removes those that die. */
void move_particles(Body *body, const Domain *air, const Objects *objects, int substeps,
                    float frame_dt);

#endif
