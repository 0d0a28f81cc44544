/* The internal forces of a soft body. A spring of length d has the tension
 *
 *     share (stiffness (d - rest length) + damping d') + attraction / d^2
 *
 * The gas inside the faces obeys Boyle's law: its pressure times its volume is constant. */
#ifndef ENGINE_BODIES_SPRINGS_H
#define ENGINE_BODIES_SPRINGS_H

#include "engine/bodies/body.h"

/* Adds the accelerations that the springs and the gas cause in the state `y`. */
void add_spring_accelerations(const Body *body, int dim, const StateVector *y,
                              const StateVector *derivative);

/* The potential energy of the springs and the gas, in joules. */
double spring_energy(const Body *body, int dim, const StateVector *y);

/* The volume inside the faces, in m^3, or in m^2 in 2D. It is negative if they face inwards. */
float enclosed_volume(const Body *body, int dim, const StateVector *y);

#endif
