/* Sorting the particles by cell, so that neighbours in space are neighbours in memory. */
#ifndef ENGINE_LIQUID_BINS_H
#define ENGINE_LIQUID_BINS_H

#include "engine/liquid/liquids.h"
#include "kernels/liquid/kernels.h"

/* Makes room to sort as many particles as there is capacity for. A failure loses nothing. */
flue_status bins_reserve(Liquids *liquids);
void bins_free(Liquids *liquids);

/* A stable sort, which drops the particles that are marked as removed. It finishes the chain, and
 * every array of the particles moves. */
void sort_particles(Liquids *liquids);

/* A cell's place in Bins.start. */
static inline ptrdiff_t cell_number(const Grid *grid, int x, int y, int z) {
    return x + (ptrdiff_t)grid->cells[0] * (y + (ptrdiff_t)grid->cells[1] * z);
}

/* The cells within `margin` of the box round the sorted particles. */
Box cells_near_liquid(const Liquids *liquids, int margin);

/* The particles' positions, for a kernel. */
Places particle_places(const Liquids *liquids);

/* The span of a kernel over `count` particles, from `first` on. */
static inline Span particle_span(const Grid *grid, int first, int count) {
    return (Span){
        .start = first, .stride = {1, grid->stride[1], grid->stride[2]}, .width = count, .rows = 1};
}

#endif
