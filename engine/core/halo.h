/* Ghost nodes. Whatever lies beyond a block of rows reaches it through halo_push, so this is where
 * a neighbouring machine's rows would arrive. */
#ifndef ENGINE_CORE_HALO_H
#define ENGINE_CORE_HALO_H

#include "engine/core/grid.h"

/* node[target] = scale node[source] + offset, along one axis. */
typedef struct Edge {
    int source, target;
    float scale, offset;
} Edge;

typedef struct Halo {
    Edge edge[3][2];
    int row_end; /* a row is copied from -1 up to here, inclusive */
} Halo;

/* Ghosts at -1 and `nodes` that repeat the nearest node, or the far one on a periodic axis. */
Halo halo_continued(const int nodes[3], const bool periodic[3]);

/* Writes the ghosts that come from rows y_low to y_high of plane z, corners included. */
void halo_push(const Halo *halo, const Grid *grid, float *field, int y_low, int y_high, int z);

#endif
