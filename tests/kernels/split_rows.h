/* The Poisson solver's rows, which hold their odd cells and then their even ones. */
#ifndef TESTS_KERNELS_SPLIT_ROWS_H
#define TESTS_KERNELS_SPLIT_ROWS_H

#include "tests/kernels/fixture.h"

static inline ptrdiff_t split_index(const Grid *grid, const int at[3]) {
    return grid_index(grid, at[0] / 2 + (at[0] % 2 ? 0 : grid->half), at[1], at[2]);
}

/* Splits an array's rows, with zeros in the ghosts and the padding, as the solver keeps them. */
static inline void copy_split(Fixture *f, int to, int from) {
    set_bytes(f->grid, f->now[to], 0);
    EACH_CELL (f, at, i) {
        f->now[to][split_index(f->grid, at)] = f->now[from][i];
    }
}

#endif
