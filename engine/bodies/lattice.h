/* Relates the positions of bodies, which are in metres, to the cells of the air. */
#ifndef ENGINE_BODIES_LATTICE_H
#define ENGINE_BODIES_LATTICE_H

#include "engine/core/numbers.h"
#include "engine/domain/domain.h"

/* The array index of the cell that holds a point, or of the nearest cell. */
static inline ptrdiff_t cell_index_at(const Domain *air, const float point[3]) {
    const Grid *grid = &air->grid;
    ptrdiff_t index = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        const float cell = point[axis] / air->cell_size - (float)grid->offset[axis];
        index += (ptrdiff_t)CLAMP(cell, 0, (float)(grid->cells[axis] - 1)) * grid->stride[axis];
    }
    return index;
}

/* In metres. Bodies move in the whole lattice, wherever the air's window is. */
static inline float lattice_extent(const Domain *air, int axis) {
    return (float)air->lattice.cells[axis] * air->cell_size;
}

#endif
