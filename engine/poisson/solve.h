/* Solves L x = b, for an operator and a right-hand side.
 *
 * Multigrid reaches 1e-6 in about ten cycles, also where the coefficients jump a thousandfold. A
 * wall thinner than a coarse cell takes two or three times as many. One that cuts through such a
 * jump can take more than a hundred. */
#ifndef ENGINE_POISSON_SOLVE_H
#define ENGINE_POISSON_SOLVE_H

#include "engine/poisson/operator.h"

typedef struct PoissonOptions {
    int32_t method;          /* a FLUE_PRESSURE_ */
    float tolerance;         /* the residual to leave, as a fraction of the reference norm */
    int max_iterations;      /* sweeps or cycles */
    bool tries_short_finish; /* near the tolerance, multigrid does less than a full cycle */

    /* The reference is the norm of b, unless this gives the squares of another norm, row by row.
     * Stages in the chain may still be computing them, so the solve need not wait for those. */
    const float *reference_squares;
    double least_reference;
} PoissonOptions;

/* Start it at zero. A solve that gets it again keeps its reference, and adds to its iterations. */
typedef struct PoissonProgress {
    double reference, residual; /* Euclidean norms */
    int iterations;
    bool converged;
    bool stalled; /* at the limit of single precision */
} PoissonProgress;

/* How many scratch arrays a solve borrows. `has_terms` is false for the plain Laplacian. */
int poisson_scratch_count(int32_t method, bool has_terms);

/* Solves from x = 0, and may overwrite b. Both have split rows, and b is zero in their padding.
 * Wherever a region of cells touches no zero side, b must add up to zero. */
void poisson_solve(const PoissonOperator *op, float *x, float *b, const PoissonOptions *options,
                   PoissonProgress *progress);

#endif
