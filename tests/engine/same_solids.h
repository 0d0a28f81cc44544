/* Compares the solids of two domains on one lattice. */
#ifndef TESTS_ENGINE_SAME_SOLIDS_H
#define TESTS_ENGINE_SAME_SOLIDS_H

#include "engine/domain/domain.h"
#include "tests/engine/internals.h"

/* The bits of a cell's links, and of the open fraction and the velocity of its low faces. */
typedef struct CellSolids {
    int32_t links;
    uint32_t open[3], velocity[3];
} CellSolids;

static inline CellSolids solids_of_cell(const Domain *domain, const int in_lattice[3]) {
    const int *offset = domain->grid.offset;
    const Solids solids = domain_solids(domain);
    const ptrdiff_t i = solid_row(&solids, in_lattice[1] - offset[1], in_lattice[2] - offset[2]) +
                        in_lattice[0] - offset[0];
    CellSolids cell = {.links = solids.links[i]};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        memcpy(&cell.open[axis], &solids.open[axis][i], sizeof(float));
        memcpy(&cell.velocity[axis], &solids.velocity[axis][i], sizeof(float));
    }
    return cell;
}

/* Asserts that they agree to the bit in a box of the lattice. Returns how many cells there have a
 * solid that moves along x. */
static inline int assert_same_solids(const Domain *a, const Domain *b, Box in_lattice) {
    int moving = 0;
    FOR_BOX (in_lattice, at) {
        const CellSolids in_a = solids_of_cell(a, at);
        const CellSolids in_b = solids_of_cell(b, at);
        if (memcmp(&in_a, &in_b, sizeof in_a) != 0) {
            fail_msg("the solids differ at %d %d %d", at[0], at[1], at[2]);
        }
        moving += in_a.velocity[0] != 0;
    }
    return moving;
}

#endif
