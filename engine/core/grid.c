#include "engine/core/grid.h"

#include "engine/core/numbers.h"

#include <string.h>

enum {
    LINE = 16,            /* floats in a cache line, and in the widest vector */
    PAGE = 1024,          /* floats in a page of memory */
    EXTRA_NODES = 3,      /* along an axis, besides its cells: two ghosts and the last face */
    MARGIN = 3 * LINE,    /* at each end of an array, since kernels read two vectors past a row */
    ARRAY_SKEW = 5 * LINE /* between the arrays' places in a page, to use different cache sets */
};

Grid grid_make(int dim, Box window, const bool periodic[3]) {
    Grid grid = {.dim = dim, .cells = {1, 1, 1}};
    const int *cells = grid.cells;
    for (int axis = 0; axis < dim; axis++) {
        grid.cells[axis] = window.high[axis] - window.low[axis];
        grid.offset[axis] = window.low[axis];
        grid.periodic[axis] = periodic[axis];
    }
    grid.half = (cells[0] + 2 * LINE - 1) / (2 * LINE) * LINE;
    grid.stride[0] = 1;
    grid.stride[1] = 2 * grid.half + LINE; /* an odd number of lines spreads rows over the cache */
    const ptrdiff_t plane = grid.stride[1] * (cells[1] + EXTRA_NODES);
    grid.stride[2] = dim == 3 ? plane : 0;
    grid.origin = MARGIN + grid.stride[1] + grid.stride[2];
    grid.length = MARGIN + plane * (dim == 3 ? cells[2] + EXTRA_NODES : 1) + MARGIN;
    grid.length += (PAGE + ARRAY_SKEW - grid.length % PAGE) % PAGE;
    grid.row_count = (cells[1] + 1) * (grid.cells[2] + 1);
    grid.own = all_slices(&grid);
    return grid;
}

Box grid_face_box(const Grid *grid) {
    Box box = grid_box(grid);
    for (int axis = 0; axis < grid->dim; axis++) {
        box.high[axis]++;
    }
    return box;
}

Box box_in_slices(const Grid *grid, Box box, Slices slices) {
    const int axis = slab_axis(grid);
    if (slices.low > 0) {
        box.low[axis] = MAX(box.low[axis], slices.low);
    }
    if (slices.high < slice_count(grid)) {
        box.high[axis] = MIN(box.high[axis], slices.high);
    }
    return slices.low >= slices.high || box_is_empty(box) ? (Box){0} : box;
}

/* Both reductions keep four results going at once, or each step would wait for the last. A row's
 * place in the box says which sum it joins, and those after the last whole four join the first. */
double rows_sum(const Grid *grid, Box box, const float *rows) {
    const Box own = own_part(grid, box);
    const int fours_end = MIN(box.high[1] - (box.high[1] - box.low[1]) % 4, own.high[1]);
    double relayed[4] = {0};
    ranks_begin_turn(grid->slabs.ranks, relayed, sizeof relayed);
    for (int z = own.low[2]; z < own.high[2]; z++) {
        const float *plane = rows + grid_row(grid, 0, z);
        int y = own.low[1];
        for (; y < fours_end && (y - box.low[1]) % 4 != 0; y++) {
            relayed[(y - box.low[1]) % 4] += (double)plane[y];
        }
        double sum[4] = {relayed[0], relayed[1], relayed[2], relayed[3]};
        for (; y + 4 <= fours_end; y += 4) {
            for (int k = 0; k < 4; k++) {
                sum[k] += (double)plane[y + k];
            }
        }
        memcpy(relayed, sum, sizeof sum);
        for (; y < own.high[1]; y++) {
            relayed[y < fours_end ? (y - box.low[1]) % 4 : 0] += (double)plane[y];
        }
    }
    ranks_end_turn(grid->slabs.ranks, relayed, sizeof relayed);
    return (relayed[0] + relayed[1]) + (relayed[2] + relayed[3]);
}

float rows_largest(const Grid *grid, Box box, const float *rows) {
    float largest[4] = {0};
    box = own_part(grid, box);
    for (int z = box.low[2]; z < box.high[2]; z++) {
        const float *plane = rows + grid_row(grid, 0, z);
        for (int y = box.low[1]; y < box.high[1]; y += 4) {
            for (int k = 0; k < 4; k++) {
                largest[k] = MAX(largest[k], plane[MIN(y + k, box.high[1] - 1)]);
            }
        }
    }
    return ranks_largest(grid->slabs.ranks,
                         MAX(MAX(largest[0], largest[1]), MAX(largest[2], largest[3])));
}
