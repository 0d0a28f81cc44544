/* New particles. They appear in the body's source shape, or in the flames if it has none. Their
 * random numbers are hashed from the body's seed, its id and the number spawned so far, so a
 * checkpoint needs no other generator state. */
#ifndef ENGINE_BODIES_SPAWNING_H
#define ENGINE_BODIES_SPAWNING_H

#include "engine/bodies/body.h"
#include "engine/domain/domain.h"

/* Tries to add `count` particles at this time. Those that fall in a solid or outside the lattice
 * are dropped. Returns FLUE_WARN_PARTICLE_CAP if the body lacks the room, and otherwise 0. */
uint32_t spawn_particles(Body *body, const Domain *air, double time, int count);

/* The same for the particles that the body's rate gives in a frame that ends at `time`. */
uint32_t spawn_at_rate(Body *body, const Domain *air, double time, float frame_dt);

#endif
