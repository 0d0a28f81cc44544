/* The levels of the multigrid for liquids, and its V-cycle. */
#ifndef ENGINE_POISSON_LIQUID_LEVELS_H
#define ENGINE_POISSON_LIQUID_LEVELS_H

#include "engine/poisson/free_surface.h"
#include "kernels/free_surface/kernels.h"

typedef struct LiquidLevel {
    const Grid *grid; /* on the finest level these two are the caller's, and else the next two */
    State *state;
    Grid coarse_grid;
    State coarse_state;

    LiquidOperator op;
    Box rows;       /* whole rows, which hold all unknowns and their siblings */
    Extent columns; /* that hold the extents of all rows */
} LiquidLevel;

struct FreeSurfaceSolver {
    Runtime *runtime;
    Halo zero_ghosts;       /* of the finest level; those of the others are never written */
    float *row_sums;        /* of the finest level, like the next */
    bool *has_dead_end;     /* as in UnknownsArgs */
    uint32_t *sealed_cells; /* indices, region by region; memory that few scenes touch */
    ptrdiff_t sealed_count;
    int level_count;
    LiquidLevel level[MAX_LEVELS]; /* the finest first */
};

/* The first finds the finest level's unknowns from its terms. Both finish the chain. */
void build_finest_level(FreeSurfaceSolver *solver, const float *level_set);
void build_coarse_levels(FreeSurfaceSolver *solver);

/* x = M b, for a symmetric M that is near the inverse of L. x must be zero outside the extents. */
void precondition(const FreeSurfaceSolver *solver, const LiquidLevel *level, float *x,
                  const float *b);

/* Adds the kernel of this name to the chain, on one level. */
#define RUN_ON_LIQUID(solver, level, kernel, args, ...) \
    RUN_KERNEL((solver)->runtime, free_surface->kernel, args, .grid = (level)->grid, \
               .state = (level)->state, __VA_ARGS__)

#endif
