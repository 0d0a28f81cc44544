#include "engine/core/grid.h"

#include "engine/core/numbers.h"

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
    return grid;
}

Box grid_face_box(const Grid *grid) {
    Box box = grid_box(grid);
    for (int axis = 0; axis < grid->dim; axis++) {
        box.high[axis]++;
    }
    return box;
}

/* Both reductions keep four results going at once, or each step would wait for the last. */
double rows_sum(const Grid *grid, Box box, const float *rows) {
    double sum[4] = {0};
    for (int z = box.low[2]; z < box.high[2]; z++) {
        const float *plane = rows + grid_row(grid, 0, z);
        int y = box.low[1];
        for (; y + 4 <= box.high[1]; y += 4) {
            for (int k = 0; k < 4; k++) {
                sum[k] += (double)plane[y + k];
            }
        }
        for (; y < box.high[1]; y++) {
            sum[0] += (double)plane[y];
        }
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

float rows_largest(const Grid *grid, Box box, const float *rows) {
    float largest[4] = {0};
    for (int z = box.low[2]; z < box.high[2]; z++) {
        const float *plane = rows + grid_row(grid, 0, z);
        for (int y = box.low[1]; y < box.high[1]; y += 4) {
            for (int k = 0; k < 4; k++) {
                largest[k] = MAX(largest[k], plane[MIN(y + k, box.high[1] - 1)]);
            }
        }
    }
    return MAX(MAX(largest[0], largest[1]), MAX(largest[2], largest[3]));
}
