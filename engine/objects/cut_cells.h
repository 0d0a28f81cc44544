/* The faces and links of a domain's Solids, from their distance and the obstacles. */
#ifndef ENGINE_OBJECTS_CUT_CELLS_H
#define ENGINE_OBJECTS_CUT_CELLS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Redoes these nodes, in the rows that own a slot. It finishes the chain. */
void find_cut_cells(const Domain *domain, const Objects *objects, const BoxList *nodes);

/* Whether a node has a neighbour at the far side of the grid, along `first_axis` or a later one. */
static inline bool is_at_periodic_side(const Grid *grid, const int at[3], int first_axis) {
    for (int axis = first_axis; axis < 3; axis++) {
        if (grid->periodic[axis] && (at[axis] == 0 || at[axis] >= grid->cells[axis] - 1)) {
            return true;
        }
    }
    return false;
}

#endif
