/* Boundary conditions, as rules that fill the ghost nodes round an array from the nodes inside. */
#ifndef ENGINE_CORE_HALO_H
#define ENGINE_CORE_HALO_H

#include "engine/core/grid.h"

/* node[target] = scale node[source] + offset, along one axis. */
typedef struct GhostRule {
    int source, target;
    float scale, offset;
} GhostRule;

typedef struct Halo {
    GhostRule rule[3][2]; /* by axis, and then the low and the high side */
    int row_end;          /* a row is copied from -1 up to here, inclusive */
} Halo;

/* Ghosts at -1 and `nodes` that repeat the nearest node, or the far one on a periodic axis. */
Halo halo_zero_gradient(const int nodes[3], const bool periodic[3]);

/* Ghosts at -1 and `nodes` that are zero. */
Halo halo_zero(const int nodes[3]);

/* A set of axes has a bit for each. */
#define AXIS_BIT(axis) (1u << (axis))
#define ALL_AXES_BUT(axis) (7u & ~AXIS_BIT(axis))

/* Writes the ghosts that come from rows y_low up to y_high of plane z, corners included, but for
 * those along the axes in `skipped_axes`. */
void halo_fill(const Halo *halo, unsigned skipped_axes, const Grid *grid, float *values, int y_low,
               int y_high, int z);

#endif
