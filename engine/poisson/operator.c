/* The levels and their geometry.
 *
 * Each level halves every axis, rounding up, until one cell is left. The last cell along an axis
 * may then be narrower than the others, which its width expresses. Once an axis is down to one
 * cell, that cell gets thinner from level to level. */
#include "engine/poisson/operator.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"

#include <math.h>

enum {
    LINES_PER_AXIS = 3, /* the widths, the inverse spacings and the parent offsets */
    SPLIT_LINES = 4,    /* the arrays of Laplacian that are stored split */
    LINE_ALIGNMENT = 16 /* floats in the widest vector */
};

/* Floats in a one-dimensional array along an axis. Kernels read two vectors past its end. */
static int line_length(const Grid *grid, int axis) {
    const int nodes = axis == 0 ? 2 * grid->half : grid->cells[axis];
    return ((nodes + LINE_ALIGNMENT - 1) / LINE_ALIGNMENT + 2) * LINE_ALIGNMENT;
}

static float *take_line(float **free_space, const Grid *grid, int axis) {
    float *line = *free_space;
    *free_space += line_length(grid, axis);
    return line;
}

static int split_place(const Grid *grid, int x) {
    return (int)grid_split_index(grid, x, 0, 0);
}

/* The width of cell `at`, on the level whose cells are `scale` times those of the finest grid. */
static float cell_width(const Grid *finest, int axis, int scale, int at) {
    const float remaining = (float)finest->cells[axis] / (float)scale - (float)at;
    return axis < finest->dim ? MIN(remaining, 1.0f) : 1;
}

static bool is_regular(const Laplacian *laplacian, int axis, int at) {
    const float *inverse_spacing = laplacian->inverse_spacing[axis];
    return inverse_spacing[at] == 1 && inverse_spacing[at + 1] == 1 &&
           laplacian->width[axis][at] == 1;
}

/* Only the first cell and the last two can be irregular. */
static void find_regular_cells(Laplacian *laplacian, int axis) {
    const int from = is_regular(laplacian, axis, 0) ? 0 : 1;
    int to = laplacian->cells[axis];
    while (to > from && !is_regular(laplacian, axis, to - 1)) {
        to--;
    }
    laplacian->regular_from[axis] = from;
    laplacian->regular_to[axis] = to;
}

static void describe_axis(Level *level, const Grid *finest, const PoissonSides *sides, int axis,
                          int scale, float **free_space) {
    const Grid *grid = level->grid;
    const int cells = grid->cells[axis];
    float *width = take_line(free_space, grid, axis);
    float *inverse_spacing = take_line(free_space, grid, axis);
    float *parent_offset = take_line(free_space, grid, axis);
    for (int at = 0; at < cells; at++) {
        width[at] = cell_width(finest, axis, scale, at);
        inverse_spacing[at] = at > 0 ? 2 / (width[at - 1] + width[at]) : 0;
        const float parent_width = cell_width(finest, axis, 2 * scale, at / 2);
        parent_offset[axis == 0 ? split_place(grid, at) : at] =
            fabsf(parent_width / 2 - width[at] / 4);
    }
    for (int up = 0; up < 2 && axis < grid->dim; up++) {
        const int face = up ? cells : 0;
        if (sides->is_zero[axis][up]) { /* the side is half a cell from the centre */
            inverse_spacing[face] = 2 / width[up ? cells - 1 : 0];
        } else if (grid->periodic[axis] && cells > 1) {
            inverse_spacing[face] = 2 / (width[0] + width[cells - 1]);
        }
    }
    level->laplacian.cells[axis] = cells;
    level->laplacian.width[axis] = width;
    level->laplacian.inverse_spacing[axis] = inverse_spacing;
    level->parent_offset[axis] = parent_offset;
    find_regular_cells(&level->laplacian, axis);
}

static void describe_split_rows(Level *level, float **free_space) {
    const Grid *grid = level->grid;
    Laplacian *laplacian = &level->laplacian;
    float *width = take_line(free_space, grid, 0);
    float *inverse_diagonal = take_line(free_space, grid, 0);
    float *west = take_line(free_space, grid, 0);
    float *east = take_line(free_space, grid, 0);
    for (int x = 0; x < grid->cells[0]; x++) {
        const int at = split_place(grid, x);
        width[at] = laplacian->width[0][x];
        west[at] = laplacian->inverse_spacing[0][x];
        east[at] = laplacian->inverse_spacing[0][x + 1];
        inverse_diagonal[at] = 1 / (west[at] + east[at] + 2.0f * (float)(grid->dim - 1));
    }
    const bool has_whole_cells = laplacian->width[0][grid->cells[0] - 1] == 1;
    laplacian->half = grid->half;
    laplacian->split_width = width;
    laplacian->split_west = west;
    laplacian->split_east = east;
    laplacian->split_inverse_diagonal = has_whole_cells ? inverse_diagonal : NULL;
}

static void describe_ghosts(Level *level) {
    const Grid *grid = level->grid;
    level->unsplit_halo = halo_zero_gradient(grid->cells, grid->periodic);
    for (int axis = 0; axis < 3; axis++) {
        const bool wraps = grid->periodic[axis] && grid->cells[axis] > 1;
        for (int up = 0; up < 2; up++) {
            level->unsplit_halo.rule[axis][up].scale = wraps ? 1 : 0;
        }
        level->wraps |= wraps;
    }
    level->split_halo = level->unsplit_halo;
    level->split_halo.row_end = 2 * grid->half;
    for (int up = 0; up < 2; up++) {
        GhostRule *rule = &level->split_halo.rule[0][up];
        rule->source = split_place(grid, rule->source);
        rule->target = split_place(grid, rule->target);
    }
}

static flue_status describe_level(PoissonOperator *op, Level *level, const PoissonSides *sides,
                                  int scale) {
    int floats = SPLIT_LINES * line_length(level->grid, 0);
    for (int axis = 0; axis < 3; axis++) {
        floats += LINES_PER_AXIS * line_length(level->grid, axis);
    }
    TRY(memory_get_zeroed(&op->runtime->memory, sizeof(float) * (size_t)floats, &level->lines));
    float *free_space = level->lines;
    for (int axis = 0; axis < 3; axis++) {
        describe_axis(level, op->level[0].grid, sides, axis, scale, &free_space);
    }
    describe_split_rows(level, &free_space);
    describe_ghosts(level);
    return FLUE_OK;
}

static flue_status reserve_arrays(PoissonOperator *op, Level *level, ArraySet arrays) {
    return state_reserve(level->state, arrays, 0, level->grid, &op->runtime->memory,
                         &op->runtime->team);
}

static bool is_worth_cutting(const Grid *grid) {
    const Ranks *ranks = grid->slabs.ranks;
    return ranks && box_volume(grid_box(grid)) >= ranks->fewest_split_cells;
}

Box part_to_fill(const Level *coarse, Box box) {
    return is_cut_into_slabs(coarse->grid) ? box : own_part(&coarse->filled_grid, box);
}

void complete_coarse_array(const PoissonOperator *op, const Level *coarse, const float *values,
                           Box box, int reach) {
    const Grid *grid = &coarse->filled_grid;
    const bool is_whole = !is_cut_into_slabs(coarse->grid);
    if (is_cut_into_slabs(grid) && (is_whole || reach > 0)) {
        Demand demand = demand_round_slabs(grid, is_whole ? EVERY_RANK : reach);
        demand.sources = slices_of_box(grid, box);
        demand.includes_empty_slabs = true; /* such a rank may own a child of the next slice */
        chain_finish(&op->runtime->chain);
        fetch_array(grid, demand, values);
    }
}

static flue_status add_coarser_level(PoissonOperator *op, const PoissonSides *sides) {
    const Grid *fine = op->level[op->level_count - 1].grid;
    const int scale = 1 << op->level_count;
    Level *level = &op->level[op->level_count++];
    Box window;
    for (int axis = 0; axis < 3; axis++) {
        window.low[axis] = fine->offset[axis] / 2;
        window.high[axis] = window.low[axis] + (fine->cells[axis] + 1) / 2;
    }
    const Grid whole = grid_make(fine->dim, window, fine->periodic);
    Slabs slabs = fine->slabs;
    slabs.coarser *= 2;
    level->filled_grid = grid_in_slabs(whole, slabs);
    level->coarse_grid = is_worth_cutting(&level->filled_grid) ? level->filled_grid : whole;
    level->grid = &level->coarse_grid;
    level->state = &level->coarse_state;
    TRY(describe_level(op, level, sides, scale));
    return reserve_arrays(op, level,
                          ARRAY_BIT(LEVEL_X) | ARRAY_BIT(LEVEL_B) | ARRAY_BIT(LEVEL_X_UNSPLIT));
}

flue_status poisson_operator_create(PoissonOperator *op, Runtime *runtime, const Grid *grid,
                                    State *state, const PoissonSides *sides) {
    op->runtime = runtime;
    op->level_count = 1;
    op->level[0].grid = grid;
    op->level[0].state = state;
    TRY(runtime_get_rows(runtime, grid, &op->row_sums));
    TRY(describe_level(op, &op->level[0], sides, 1));
    while (box_volume(grid_box(op->level[op->level_count - 1].grid)) > 1) {
        TRY(add_coarser_level(op, sides));
    }
    return FLUE_OK;
}

flue_status poisson_operator_reserve(PoissonOperator *op, unsigned terms) {
    const int dim = op->level[0].grid->dim;
    ArraySet arrays = 0;
    arrays |= terms & POISSON_COEFFICIENTS ? ARRAY_BITS(LEVEL_COEFFICIENT, dim) : 0;
    arrays |= terms & POISSON_SEPARATE_OPEN ? ARRAY_BITS(LEVEL_OPEN, dim) : 0;
    arrays |= terms & POISSON_WEIGHTS ? ARRAY_BITS(LEVEL_WEIGHT, dim) : 0;
    for (Level *level = op->level + 1; level < op->level + op->level_count; level++) {
        if (!level->coarse_row_distance) {
            TRY(runtime_get_rows(op->runtime, level->grid, &level->coarse_row_distance));
        }
        TRY(reserve_arrays(op, level, arrays));
    }
    op->reserved |= terms;
    return FLUE_OK;
}

void poisson_operator_free(PoissonOperator *op) {
    if (!op->runtime) {
        return;
    }
    Memory *memory = &op->runtime->memory;
    memory_release(memory, op->row_sums);
    for (Level *level = op->level; level < op->level + op->level_count; level++) {
        memory_release(memory, level->lines);
        memory_release(memory, level->coarse_row_distance);
        state_free(&level->coarse_state, memory);
    }
}
