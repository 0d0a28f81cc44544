/* The padded shape that all arrays of one grid share. */
#ifndef ENGINE_CORE_GRID_H
#define ENGINE_CORE_GRID_H

#include <stdbool.h>
#include <stddef.h>

/* From `low` up to, but without, `high`. */
typedef struct Box {
    int low[3], high[3];
} Box;

/* Each axis has room for nodes -1 to cells + 1: a ghost, the cells, the last face and a ghost. */
typedef struct Grid {
    int dim;
    int cells[3]; /* cells[2] is 1 in 2D */
    bool periodic[3];
    ptrdiff_t stride[3]; /* stride[2] is 0 in 2D */
    ptrdiff_t origin;    /* index of cell (0, 0, 0) in an array */
    ptrdiff_t length;    /* of an array */
    int half;            /* where the even cells of a split row start */
    int row_count;       /* entries in an array that has one per row */
    float *row_distance; /* from each row to the nearest solid; NULL while there are none */
} Grid;

Grid grid_make(int dim, const int cells[3], const bool periodic[3]);

static inline ptrdiff_t grid_index(const Grid *grid, int x, int y, int z) {
    return x + y * grid->stride[1] + z * grid->stride[2];
}

static inline int grid_row(const Grid *grid, int y, int z) {
    return y + z * (grid->cells[1] + 1);
}

static inline Box grid_box(const Grid *grid) {
    return (Box){{0, 0, 0}, {grid->cells[0], grid->cells[1], grid->cells[2]}};
}

/* Both halves of every split row, padding included. */
static inline Box grid_split_box(const Grid *grid) {
    return (Box){{0, 0, 0}, {2 * grid->half, grid->cells[1], grid->cells[2]}};
}

/* The cells, and one more along each axis for the last faces. */
Box grid_face_box(const Grid *grid);

double box_volume(Box box);
Box box_overlap(Box a, Box b);
Box box_union(Box a, Box b);
Box box_grown(Box box, int dim, int margin);

/* Reductions. Kernels leave one number per row, and these combine them in a fixed order. */
double rows_sum(const Grid *grid, Box box, const float *rows);
float rows_largest(const Grid *grid, Box box, const float *rows);

#endif
