/* Solves L x = b on the finest level, with the method that the settings name. */
#ifndef ENGINE_PRESSURE_POISSON_H
#define ENGINE_PRESSURE_POISSON_H

#include "engine/sim.h"

/* The scratch roles that hold x and b, as split rows. A solve may overwrite b. */
enum { POISSON_X = SCRATCH, POISSON_B };

typedef struct Solve {
    double scale;    /* the norm that the tolerance is relative to; 0 to take it from ROW_SQUARES */
    double residual; /* the norm left */
    int iterations;
    bool stalled; /* at the limit of single precision */
} Solve;

/* Starts from x = 0, and adds to solve->iterations. */
void poisson_solve(flue_sim *sim, Solve *solve);

bool poisson_converged(const flue_sim *sim, const Solve *solve);

#endif
