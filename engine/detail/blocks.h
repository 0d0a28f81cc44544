/* The blocks of the fine grid, and passes over them and over the coarse grid. */
#ifndef ENGINE_DETAIL_BLOCKS_H
#define ENGINE_DETAIL_BLOCKS_H

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/detail/detail.h"

/* A fine field's place in the arrays that have one for each, and its bit in Blocks. */
#define FINE_SLOT(field) ((field)-FIELD_DENSITY)
#define FINE_BIT(field) (1u << FINE_SLOT(field))

static inline unsigned fine_bits(FieldSet fields) {
    return (unsigned)((fields & FINE_FIELDS) >> FIELD_DENSITY);
}

/* Loops over the fields whose bits are set. */
#define FOR_FINE_FIELDS(field, bits) \
    for (unsigned left_##field = (bits), field; \
         left_##field && (field = FIELD_DENSITY + (unsigned)__builtin_ctz(left_##field), true); \
         left_##field &= left_##field - 1)

/* Those that both grids have. A reservation that fails can leave the fine one with more. */
static inline unsigned fields_in_use(const Detail *detail) {
    return fine_bits(present_fields(&detail->fine) & present_fields(detail->coarse));
}

static inline unsigned carried_in_use(const Detail *detail) {
    return fields_in_use(detail) & fine_bits(carried_fields());
}

static inline int block_length(int axis) {
    return axis == 0 ? BLOCK_WIDTH : BLOCK_SIDE;
}

static inline int blocks_along(const Grid *grid, int axis) {
    return (grid->cells[axis] + block_length(axis) - 1) / block_length(axis);
}

static inline int block_index(const Blocks *blocks, const int block[3]) {
    return block[0] + blocks->count[0] * (block[1] + blocks->count[1] * block[2]);
}

static inline size_t block_total(const Blocks *blocks) {
    return (size_t)blocks->count[0] * (size_t)blocks->count[1] * (size_t)blocks->count[2];
}

/* The places, in an array of Blocks, of some slices of the block grid. */
static inline Entries blocks_in_layers(const Grid *block_grid, Slices layers) {
    const ptrdiff_t layer =
        (ptrdiff_t)block_grid->cells[0] * (block_grid->dim == 3 ? block_grid->cells[1] : 1);
    return (Entries){.from = layers.low * layer, .to = layers.high * layer};
}

static inline Box block_cells(const Grid *grid, const int block[3]) {
    Box cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.low[axis] = block[axis] * block_length(axis);
        cells.high[axis] = MIN(cells.low[axis] + block_length(axis), grid->cells[axis]);
    }
    return cells;
}

/* One layer of a block's cells. */
static inline FineTile tile_of(const Grid *grid, const Box *cells, int row_axis, int layer) {
    const int row = cells->low[row_axis];
    return (FineTile){.x = cells->low[0],
                      .row = row,
                      .layer = layer,
                      .row_axis = row_axis,
                      .width = cells->high[0] - cells->low[0],
                      .rows = cells->high[row_axis] - row,
                      .start = cells->low[0] + row * grid->stride[row_axis] +
                               layer * grid->stride[3 - row_axis],
                      .row_stride = grid->stride[row_axis]};
}

/* Asks for the same tile in the next layer, which then arrives while this layer is being done. */
static inline void prefetch_next_layer(const float *field, const Grid *grid, const FineTile *tile) {
    const float *next = field + tile->start + grid->stride[3 - tile->row_axis];
    for (int row = 0; row < tile->rows; row++) {
        __builtin_prefetch(next + row * tile->row_stride, 1, 2);
    }
}

/* Loops over all places in a box, with x fastest. */
#define FOR_PLACES(at, box) \
    for (int at[3] = {(box).low[0], (box).low[1], (box).low[2]}, more_##at = !box_is_empty(box); \
         more_##at; more_##at = step_through_box(at, &(box)))

static inline bool step_through_box(int at[3], const Box *box) {
    for (int axis = 0; axis < 3; axis++) {
        if (++at[axis] < box->high[axis]) {
            return true;
        }
        at[axis] = box->low[axis];
    }
    return false;
}

/* A box of coarse cells, as fine ones. */
Box refined_box(const Detail *detail, Box coarse);

/* The blocks of a grid that hold any of these cells. */
Box blocks_holding(const Grid *grid, Box cells);

/* This process's blocks that hold any of these fine cells of the window. */
Box blocks_over(const Detail *detail, Box cells);

/* Zeroes an array that has a byte for each block, in some layers. */
void clear_layers(const Detail *detail, uint8_t *marks, Slices layers);

/* The coarse cells that interpolation reads for these fine ones. */
Box coarse_cells_round(const Detail *detail, const Box *cells);

/* The fields that are occupied anywhere, on any rank. */
unsigned occupied_fields(const Detail *detail);

/* Work on one of the places of a 2D array, which may run at the same time as that on any other. */
typedef void Job(const Detail *detail, const void *args, int first, int second, int worker);

/* Runs the chain's stages, and then the job on every place. */
void run_jobs(const Detail *detail, Job *job, const void *args, Extent first, Extent second);

/* The same for each row along x of a box, which it gives the job as y and z. */
void run_row_jobs(const Detail *detail, Job *job, const void *args, Box box);

/* And for this process's rows of coarse cells, or of blocks. */
void run_coarse_rows(const Detail *detail, Job *job, const void *args);
void run_block_rows(const Detail *detail, Job *job, const void *args);

/* Adds a kernel to the chain, over the coarse cells. The Stage's other members follow, by name. */
#define RUN_COARSE(detail, function, label, args, ...) \
    CHAIN_ADD(&(detail)->coarse->runtime->chain, function, label, args, \
              .grid = &(detail)->coarse->grid, .box = grid_box(&(detail)->coarse->grid), \
              __VA_ARGS__)

#define RUN_DETAIL(detail, kernel, args, ...) \
    RUN_COARSE(detail, (detail)->kernels->kernel, #kernel, args, __VA_ARGS__)

/* One of its coarse arrays as a stage's output, with ghosts that repeat the nearest cell. */
static inline Output coarse_output(const Detail *detail, float *values) {
    return (Output){.values = values, .halo = &detail->coarse->boundary.zero_gradient};
}

/* out = a_weight a + b_weight b, with ghosts. `b` may be NULL. */
void blend_coarse(const Detail *detail, float *out, float a_weight, const float *a, float b_weight,
                  const float *b);

/* The sum, or the largest, of what the stages in the chain leave for each coarse row. */
double sum_of_rows(const Detail *detail, const float *rows);
float largest_of_rows(const Detail *detail, const float *rows);

/* The largest value of a coarse array, or 0. */
float largest_coarse(const Detail *detail, const float *values);

/* The same for its magnitude. It overwrites `spare`. */
float largest_magnitude(const Detail *detail, const float *values, float *spare);

double total_of_coarse(const Detail *detail, const float *values);

#endif
