/* Multigrid for a liquid, whose operator changes in every step and covers only part of the grid.
 *
 *   (L x)_i = sum over the faces of cell i of coefficient (x_beyond - x_i) = b_i
 *
 * holds in each liquid cell, and x is zero in all other cells and beyond the grid's sides. So a
 * face's coefficient is its open fraction over its density, and
 *
 *   at the surface     that over the fraction of the way to the air's cell that is liquid
 *   at an open side    twice that, for a zero on the side itself
 *   at a closed side   zero.
 *
 * All arrays are plain arrays of the grid, with rows that are not split. No axis is periodic. */
#ifndef ENGINE_POISSON_FREE_SURFACE_H
#define ENGINE_POISSON_FREE_SURFACE_H

#include "engine/poisson/solve.h"

/* Scratch arrays that are out from begin to end, and during a solve. */
enum { FREE_SURFACE_KEPT = 1, FREE_SURFACE_SCRATCH = 3 };

/* The caller's arrays, which must stay as they are until the end. */
typedef struct FreeSurfaceTerms {
    const float *level_set;      /* negative in liquid cells; its ghosts are not used */
    const float *coefficient[3]; /* on low faces; one that no liquid cell has may hold anything */
} FreeSurfaceTerms;

typedef struct FreeSurfaceOptions {
    float tolerance;          /* the residual to leave, as a fraction of the norm of b */
    double least_reference;   /* stands in for that norm if it is larger */
    double largest_reference; /* and this if it is smaller, unless it is zero */
    int max_iterations;
    bool starts_from_x; /* or else from zero */
} FreeSurfaceOptions;

typedef struct FreeSurfaceSolver FreeSurfaceSolver;

/* It keeps the three pointers, and borrows from `state`. It must be freed even if this fails. */
flue_status free_surface_create(FreeSurfaceSolver **solver, Runtime *runtime, const Grid *grid,
                                State *state);
void free_surface_free(FreeSurfaceSolver *solver);

/* Builds the coarse levels, for any number of solves. Stages in the chain may still be computing
 * the terms. */
void free_surface_begin(FreeSurfaceSolver *solver, const FreeSurfaceTerms *terms);
void free_surface_end(FreeSurfaceSolver *solver);

/* Writes all of x, with zero ghosts, and overwrites b, which is read only in liquid cells. A cell
 * with no open face gets zero. In a region that has no surface, b loses its mean, and x is zero in
 * one cell. */
PoissonProgress free_surface_solve(FreeSurfaceSolver *solver, float *x, float *b,
                                   const FreeSurfaceOptions *options);

#endif
