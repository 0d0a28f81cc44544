/* Smoothing sweeps and V-cycles for L x = b, on split rows. They only add stages to the chain. */
#ifndef ENGINE_POISSON_MULTIGRID_H
#define ENGINE_POISSON_MULTIGRID_H

#include "engine/poisson/operator.h"

/* Zeroes x, ghosts included. */
void clear_solution(const PoissonOperator *op, const Level *level, float *x);

/* Relaxes the red cells and then the black, by the factor omega. If `out` is x, that is a
 * Gauss-Seidel sweep, and otherwise a Jacobi sweep. */
void smooth(const PoissonOperator *op, const Level *level, float *out, const float *x,
            const float *b, float omega);

/* Improves x by one V-cycle from this level down. */
void v_cycle(const PoissonOperator *op, const Level *level, float *x, const float *b);

/* A V-cycle from the finest level, to follow another. That has just smoothed x, so this has no
 * sweeps there on the way down, and as many as are given on the way up. */
void short_cycle(const PoissonOperator *op, float *x, const float *b, int sweeps);

#endif
