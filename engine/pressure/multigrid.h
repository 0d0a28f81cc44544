/* Sweeps and cycles for L x = b, on split rows. */
#ifndef ENGINE_PRESSURE_MULTIGRID_H
#define ENGINE_PRESSURE_MULTIGRID_H

#include "engine/sim.h"

/* Zeroes x, ghosts included. */
void clear_solution(flue_sim *sim, const Level *level, float *x);

/* Relaxes the red cells and then the black. In place that is Gauss-Seidel, and otherwise Jacobi. */
void sweep(flue_sim *sim, const Level *level, float *out, const float *x, const float *b,
           float omega);

/* Improves x by one V-cycle from this level down. */
void v_cycle(flue_sim *sim, const Level *level, float *x, const float *b);

#endif
