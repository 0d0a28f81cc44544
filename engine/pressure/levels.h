/* The grids of the multigrid hierarchy, and the pressure equation's operator on each. */
#ifndef ENGINE_PRESSURE_LEVELS_H
#define ENGINE_PRESSURE_LEVELS_H

#include "engine/core/halo.h"
#include "engine/core/state.h"
#include "kernels/kernels.h"

enum { MAX_LEVELS = 18 };

/* The roles of a coarse level's State. */
enum { LEVEL_X = SCRATCH, LEVEL_B, LEVEL_X_IN_ORDER };

typedef struct Level {
    Grid *grid; /* the simulation's own, or the next member */
    Grid coarse_grid;
    State state; /* empty on the finest level, which borrows the simulation's scratch */
    Laplacian laplacian;
    const float *parent_offset[3]; /* as in TransferArgs */
    float *lines;                  /* holds the arrays of the two above */
    float *row_distance;
    Halo split, in_order; /* zero, or wrapped on a periodic axis */
    bool wraps;
} Level;

typedef struct Levels {
    Level level[MAX_LEVELS];
    int count;
    Box stale; /* cells whose solids have changed since the coarse levels last followed them */
} Levels;

flue_status levels_create(flue_sim *sim);
flue_status levels_reserve_solids(flue_sim *sim);
void levels_free(flue_sim *sim);

/* Points the levels at the solids, and coarsens those that are stale. */
void levels_follow_solids(flue_sim *sim);

#endif
