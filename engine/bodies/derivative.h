/* The equation of motion that all bodies share, with u the velocity of the air:
 *
 *     x' = v,  v' = gravity + (drag + quadratic_drag |u - v|) (u - v) + spring forces / mass
 *
 * A tracer has no mass, and obeys x' = u. Collisions are not part of the equation: each kind of
 * body corrects its points after a substep. */
#ifndef ENGINE_BODIES_DERIVATIVE_H
#define ENGINE_BODIES_DERIVATIVE_H

#include "engine/bodies/body.h"
#include "engine/liquid/liquids.h"

/* Advances one block of a body's points by one substep. Unless `liquids` is NULL, they lift and
 * drag the points too. */
void integrate_block(const Body *body, const Domain *air, const Liquids *liquids, int block);

/* Advances one particle by a step of its own length. */
void integrate_particle(const Body *body, const Domain *air, int k, float dt);

/* If a point is grabbed, gives it the velocity that reaches its target in this many seconds. */
void steer_grabbed_point(const Body *body, int dim, float time_left);

/* Kinetic and potential energy in joules, with heights from y = 0. */
double body_energy(const Body *body, int dim);

#endif
