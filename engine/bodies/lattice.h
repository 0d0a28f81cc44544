/* Relates the positions of bodies, which are in metres, to the cells of the air. */
#ifndef ENGINE_BODIES_LATTICE_H
#define ENGINE_BODIES_LATTICE_H

#include "engine/core/numbers.h"
#include "engine/domain/domain.h"

/* Along one axis, the cell that holds a point, or the nearest cell. */
static inline int cell_along(const Domain *air, const float point[3], int axis) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    const float cell = point[axis] / air->cell_size - (float)air->grid.offset[axis];
    return (int)CLAMP(cell, 0, (float)(air->grid.cells[axis] - 1));
}

/* The array index of that cell. */
static inline ptrdiff_t cell_index_at(const Domain *air, const float point[3]) {
    ptrdiff_t index = 0;
    for (int axis = 0; axis < air->grid.dim; axis++) {
        index += cell_along(air, point, axis) * air->grid.stride[axis];
    }
    return index;
}

/* In metres. Bodies move in the whole lattice, wherever the air's window is. */
static inline float lattice_extent(const Domain *air, int axis) {
    return (float)air->lattice.cells[axis] * air->cell_size;
}

#endif
