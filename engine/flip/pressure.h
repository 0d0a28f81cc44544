/* The two Poisson equations of a step, which share one operator. */
#ifndef ENGINE_FLIP_PRESSURE_H
#define ENGINE_FLIP_PRESSURE_H

#include "engine/flip/substep.h"

/* Borrows the coefficients, and begins the solver's work on them. */
void build_operator(Substep *step);

/* Takes the divergence out of the grid's velocity, and sets FIELD_LIQUID_PRESSURE. It borrows one
 * array besides the solver's. */
void project_liquid(const Substep *step);

/* The same for the divergence that has come since, whose pressure it adds. It borrows two. */
void project_again(const Substep *step);

/* Borrows the drift, returns the density, and ends the solver's work. */
void find_drift(Substep *step);

#endif
