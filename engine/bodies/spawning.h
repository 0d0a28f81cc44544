/* New particles. They appear in the body's source shape, or in the flames if it has none. Their
 * random numbers are hashed from the body's seed, its id and the number spawned so far, so a
 * checkpoint needs no other generator state. */
#ifndef ENGINE_BODIES_SPAWNING_H
#define ENGINE_BODIES_SPAWNING_H

#include "engine/bodies/body.h"
#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Adds the body's burst at this time, which must fit. Particles that fall in a solid or outside the
 * lattice are dropped. */
void spawn_burst(Body *body, const Domain *air, const Objects *objects, double time);

/* The same for the particles that the body's rate gives in a step. Each is put where it was born,
 * with the age that it has at the step's end. Returns FLUE_WARN_PARTICLE_CAP if the body lacks the
 * room, and otherwise 0. */
uint32_t spawn_at_rate(Body *body, const Domain *air, const Objects *objects, const BodyStep *step);

#endif
