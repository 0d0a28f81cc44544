/* The step of balls. In each substep the integrator moves them as if they were free, and the
 * contact solver then corrects those that touch. The balls of all bodies collide together. */
#ifndef ENGINE_BODIES_BALLS_H
#define ENGINE_BODIES_BALLS_H

#include "engine/bodies/bodies.h"

/* Advances all balls by a frame. */
void move_balls(Bodies *bodies);

#endif
