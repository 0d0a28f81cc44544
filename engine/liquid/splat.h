/* From the sorted particles to the grid, with linear weights. */
#ifndef ENGINE_LIQUID_SPLAT_H
#define ENGINE_LIQUID_SPLAT_H

#include "engine/liquid/liquids.h"

typedef struct Splat {
    const float *value;  /* of each particle */
    bool counts_matches; /* a value counts as 1 if it is `match`, and otherwise as 0 */
    float match;
    int stagger;
    float *sum, *weight; /* arrays of the grid; a full cell's particles weigh 4, or 8 in 3D */
} Splat;

/* The nodes of a stagger in a box of cells, with the faces on its high side. */
static inline Box nodes_of_cells(Box cells, int stagger) {
    if (stagger != CENTERS && !box_is_empty(cells)) {
        cells.high[stagger]++;
    }
    return cells;
}

/* Gives the nodes of these cells the sum of the weights of the particles round them, and that of
 * weight times value. Other nodes may be spoilt. It finishes the chain. */
void splat_particles(const Liquids *liquids, const Splat *splats, int count, Box cells);

/* Adds a stage that sets `out` to a splat's sum over its weight, or to `if_empty`. */
void take_weighted_mean(const Domain *domain, const Splat *splat, Box cells, float if_empty,
                        float *out);

/* Sets the liquids' velocity on the faces of these cells to the mean of the particles near each, or
 * to zero. It borrows SPLAT_SCRATCH_COUNT arrays. */
void transfer_velocity_to_grid(const Liquids *liquids, Box cells);

enum { SPLAT_SCRATCH_COUNT = 2 };

#endif
