/* The padded shape that all arrays of one grid share. */
#ifndef ENGINE_CORE_GRID_H
#define ENGINE_CORE_GRID_H

#include "engine/core/box.h"
#include "engine/core/ranks.h"

#include <stddef.h>

/* A slice is a row in 2D and a plane in 3D. These are from `low` up to, but without, `high`. */
typedef struct Slices {
    int low, high;
} Slices;

/* How the slices are shared among ranks; slabs.h says what follows from that. The gas's are cut
 * evenly. A finer or a coarser grid is cut at the same places, rounded down to its own unit. */
typedef struct Slabs {
    const Ranks *ranks; /* NULL if the grid is not cut */
    int even_slices;
    int finer, coarser, unit;
} Slabs;

/* Each axis has room for nodes -1 to cells + 1: a ghost, the cells, the last face and a ghost.
 * A row runs along x. */
typedef struct Grid {
    int dim;
    int cells[3];  /* cells[2] is 1 in 2D */
    int offset[3]; /* of cell (0, 0, 0), in the lattice that the grid is a window on; not negative
                    */
    bool periodic[3];
    ptrdiff_t stride[3]; /* stride[2] is 0 in 2D */
    ptrdiff_t origin;    /* index of cell (0, 0, 0) in an array */
    ptrdiff_t length;    /* of an array */
    int half;            /* where the even cells of a split row start; see Laplacian */
    int row_count;       /* entries in an array that has one per row */
    Slabs slabs;
    Slices own; /* that this process computes */
} Grid;

/* The grid of the cells in `window`, which is a box of a lattice. */
Grid grid_make(int dim, Box window, const bool periodic[3]);
Grid grid_in_slabs(Grid grid, Slabs slabs);

/* Of a node, from cell (0, 0, 0). */
static inline ptrdiff_t grid_index(const Grid *grid, int x, int y, int z) {
    return x + y * grid->stride[1] + z * grid->stride[2];
}

/* The same in an array whose rows are split into odd and even cells. */
static inline ptrdiff_t grid_split_index(const Grid *grid, int x, int y, int z) {
    return grid_index(grid, (x & 1 ? 0 : grid->half) + (x >> 1), y, z);
}

/* A row's place in an array that has one entry per row. */
static inline int grid_row(const Grid *grid, int y, int z) {
    return y + z * (grid->cells[1] + 1);
}

/* Whether some row's neighbour lies at the far side of the grid. */
static inline bool grid_wraps_rows(const Grid *grid) {
    return grid->periodic[1] || grid->periodic[2];
}

/* All of the cells. */
static inline Box grid_box(const Grid *grid) {
    return (Box){.high = {grid->cells[0], grid->cells[1], grid->cells[2]}};
}

/* The same cells in the lattice: the box that the grid owns. */
static inline Box grid_window(const Grid *grid) {
    return box_shifted(grid_box(grid), grid->offset, 1);
}

/* A box of the lattice, counted from the grid's corner. It may lie outside the grid. */
static inline Box grid_from_lattice(const Grid *grid, Box box) {
    return box_shifted(box, grid->offset, -1);
}

/* Where a cell's centre is in the lattice. In 2D its z is 0. */
static inline void grid_cell_center(const Grid *grid, const int at[3], float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = axis < grid->dim ? (float)(at[axis] + grid->offset[axis]) + 0.5f : 0;
    }
}

/* Both halves of every split row, padding included. */
static inline Box grid_split_box(const Grid *grid) {
    return (Box){.high = {2 * grid->half, grid->cells[1], grid->cells[2]}};
}

/* All faces across one axis. */
static inline Box grid_faces_across(const Grid *grid, int axis) {
    Box box = grid_box(grid);
    box.high[axis]++;
    return box;
}

/* The cells, and one more along each axis for the last faces. */
Box grid_face_box(const Grid *grid);

static inline bool is_cut_into_slabs(const Grid *grid) {
    return grid->slabs.ranks;
}

/* The axis that slices lie across. */
static inline int slab_axis(const Grid *grid) {
    return grid->dim == 3 ? 2 : 1;
}

static inline int slice_count(const Grid *grid) {
    return grid->cells[slab_axis(grid)];
}

/* Entries in an array that has one per row. */
static inline int rows_per_slice(const Grid *grid) {
    return grid->dim == 3 ? grid->cells[1] + 1 : 1;
}

static inline Slices all_slices(const Grid *grid) {
    return (Slices){.high = slice_count(grid)};
}

static inline Slices common_slices(Slices a, Slices b) {
    return (Slices){.low = a.low > b.low ? a.low : b.low,
                    .high = a.high < b.high ? a.high : b.high};
}

/* The part of a box in some slices. What lies beyond the grid goes with its first or last. */
Box box_in_slices(const Grid *grid, Box box, Slices slices);

/* The part of a box that this process computes. */
static inline Box own_part(const Grid *grid, Box box) {
    return is_cut_into_slabs(grid) ? box_in_slices(grid, box, grid->own) : box;
}

/* The cells of a grid that this process computes. */
static inline Box own_cells(const Grid *grid) {
    return own_part(grid, grid_box(grid));
}

static inline bool owns_row(const Grid *grid, int y, int z) {
    return !box_is_empty(own_part(grid, (Box){.low = {0, y, z}, .high = {1, y + 1, z + 1}}));
}

/* Reductions. Kernels leave one number per row, and these combine them in a fixed order. On slabs
 * each rank has those of its own rows, and all must call. */
double rows_sum(const Grid *grid, Box box, const float *rows);
float rows_largest(const Grid *grid, Box box, const float *rows);

#endif
