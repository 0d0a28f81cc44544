/* Goo: liquid whose particles remember how they have been strained. */
#ifndef ENGINE_FLIP_ELASTICITY_H
#define ENGINE_FLIP_ELASTICITY_H

#include "engine/flip/materials.h"

enum { ELASTIC_SCRATCH = 3 }; /* that add_elastic_force borrows */

bool is_any_elastic(const Liquids *liquids);

/* In s. It is infinite if no liquid is elastic. */
double longest_elastic_step(const Liquids *liquids);

/* Adds the impulse of the particles' strain to the residual of the viscous system in `force`, on
 * these nodes. `volume` is as in ViscousSetupArgs. It finishes the chain. */
void add_elastic_force(const Substep *step, ElasticForceArgs force, const float *volume, Box nodes);

/* Advances the particles' strain with the grid's projected velocity, if any liquid is elastic. It
 * borrows fewer arrays than apply_stresses does. */
void advance_strain(const Substep *step);

#endif
