/* Multigrid by aggregation. Each level halves every axis, rounding up, until one cell is left.
 *
 * The air's levels hold a coarse cell at zero or leave it free, which would move a liquid's surface
 * by up to a cell on each. These take their terms from sums of the finer level's instead, and keep
 * the surface as a term on the diagonal. The cycle's way up mirrors its way down, so that it is
 * symmetric and definite whatever the liquid's shape. */
#include "engine/poisson/liquid_levels.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

/* A dam, a splash and a tank with solids all converge best near this. At 1.25 they take a tenth
 * more iterations. */
#define OVER_RELAXATION 1.05f

/* On each way. With one, a solve takes nearly twice as many iterations, and a third more time. */
enum { SWEEPS = 2 };

/* The arrays in a coarse level's State. */
enum { COARSE_X, COARSE_B, COARSE_SURFACE, COARSE_INVERSE_DIAGONAL, COARSE_COEFFICIENT };

static flue_status describe_level(Memory *memory, LiquidLevel *level) {
    for (int axis = 0; axis < 3; axis++) {
        level->op.cells[axis] = level->grid->cells[axis];
    }
    const size_t bytes = sizeof(Extent) * (size_t)level->grid->row_count;
    return memory_get_zeroed(memory, bytes, &level->op.extent);
}

static flue_status add_coarser_level(FreeSurfaceSolver *solver) {
    const Grid *fine = solver->level[solver->level_count - 1].grid;
    LiquidLevel *level = &solver->level[solver->level_count++];
    Box cells = {0};
    for (int axis = 0; axis < 3; axis++) {
        cells.high[axis] = (fine->cells[axis] + 1) / 2;
    }
    level->coarse_grid = grid_make(fine->dim, cells, fine->periodic);
    level->grid = &level->coarse_grid;
    level->state = &level->coarse_state;
    TRY(state_reserve(level->state, ARRAY_BITS(0, COARSE_COEFFICIENT + fine->dim), 0, level->grid,
                      &solver->runtime->memory, &solver->runtime->team));
    for (int axis = 0; axis < fine->dim; axis++) {
        level->op.coefficient[axis] = state_array(level->state, COARSE_COEFFICIENT + axis);
    }
    level->op.surface = state_array(level->state, COARSE_SURFACE);
    level->op.inverse_diagonal = state_array(level->state, COARSE_INVERSE_DIAGONAL);
    return describe_level(&solver->runtime->memory, level);
}

flue_status free_surface_create(FreeSurfaceSolver **solver, Runtime *runtime, const Grid *grid,
                                State *state) {
    TRY(memory_get_zeroed(&runtime->memory, sizeof **solver, solver));
    FreeSurfaceSolver *made = *solver;
    made->runtime = runtime;
    made->zero_ghosts = halo_zero(grid->cells);
    made->level_count = 1;
    made->level[0].grid = grid;
    made->level[0].state = state;
    TRY(runtime_get_rows(runtime, grid, &made->row_sums));
    TRY(memory_get_zeroed(&runtime->memory, sizeof(bool) * (size_t)grid->row_count,
                          &made->has_dead_end));
    TRY(memory_get(&runtime->memory, sizeof(uint32_t) * (size_t)box_volume(grid_box(grid)),
                   &made->sealed_cells));
    TRY(describe_level(&runtime->memory, made->level));
    while (box_volume(grid_box(made->level[made->level_count - 1].grid)) > 1) {
        TRY(add_coarser_level(made));
    }
    return FLUE_OK;
}

void free_surface_free(FreeSurfaceSolver *solver) {
    if (!solver) {
        return;
    }
    Memory *memory = &solver->runtime->memory;
    for (int k = 0; k < solver->level_count; k++) {
        memory_release(memory, solver->level[k].op.extent);
        state_free(&solver->level[k].coarse_state, memory);
    }
    memory_release(memory, solver->sealed_cells);
    memory_release(memory, solver->has_dead_end);
    memory_release(memory, solver->row_sums);
    memory_release(memory, solver);
}

/* Finishes the chain, to read the extents. */
static void bound_unknowns(const FreeSurfaceSolver *solver, LiquidLevel *level) {
    const Grid *grid = level->grid;
    chain_finish(&solver->runtime->chain);
    Box rows = {.low = {0, grid->cells[1], grid->cells[2]}, .high = {grid->cells[0]}};
    Extent columns = {.from = grid->cells[0]};
    for (int z = 0; z < grid->cells[2]; z++) {
        for (int y = 0; y < grid->cells[1]; y++) {
            const Extent extent = level->op.extent[grid_row(grid, y, z)];
            if (extent.to > 0) {
                columns.from = MIN(columns.from, extent.from);
                columns.to = MAX(columns.to, extent.to);
                rows.low[1] = MIN(rows.low[1], y);
                rows.low[2] = MIN(rows.low[2], z);
                rows.high[1] = MAX(rows.high[1], (y | 1) + 1);
                rows.high[2] = (z | 1) + 1;
            }
        }
    }
    level->columns = columns;
    level->rows = box_intersection(rows, grid_box(grid));
}

void build_finest_level(FreeSurfaceSolver *solver, const float *level_set) {
    LiquidLevel *finest = solver->level;
    const UnknownsArgs args = {
        .op = finest->op, .level_set = level_set, .has_dead_end = solver->has_dead_end};
    RUN_ON_LIQUID(solver, finest, find_unknowns, args, .box = grid_box(finest->grid), .reach = 1,
                  .out = {{.values = finest->op.inverse_diagonal, .halo = &solver->zero_ghosts}});
    bound_unknowns(solver, finest);
}

static void build_coarse_level(const FreeSurfaceSolver *solver, LiquidLevel *level) {
    const LiquidLevel *fine = level - 1;
    const Box cells = grid_box(level->grid);
    AggregateArgs sums = {.fine = fine->op,
                          .fine_stride = {1, fine->grid->stride[1], fine->grid->stride[2]},
                          .surface = state_array(level->state, COARSE_SURFACE)};
    for (int axis = 0; axis < level->grid->dim; axis++) {
        sums.coefficient[axis] = state_array(level->state, COARSE_COEFFICIENT + axis);
    }
    const FillArgs clearing = {.out = state_array(level->state, COARSE_X)};
    const UnknownsArgs unknowns = {.op = level->op};
    RUN_ON_LIQUID(solver, level, aggregate, sums, .box = cells);
    RUN_KERNEL(solver->runtime, fill, clearing, .grid = level->grid,
               .box = grid_split_box(level->grid));
    RUN_ON_LIQUID(solver, level, find_unknowns, unknowns, .box = cells, .reach = 1);
    bound_unknowns(solver, level);
}

void build_coarse_levels(FreeSurfaceSolver *solver) {
    for (int k = 1; k < solver->level_count; k++) {
        build_coarse_level(solver, &solver->level[k]);
    }
}

static void smooth_level(const FreeSurfaceSolver *solver, const LiquidLevel *level, float *x,
                         const float *b, bool is_backward) {
    for (int half = 0; half < 2 * SWEEPS; half++) {
        const SmoothArgs args = {.op = level->op,
                                 .x = x,
                                 .b = b,
                                 .omega = OVER_RELAXATION,
                                 .color = (half + is_backward) % 2,
                                 .is_backward = is_backward,
                                 .is_from_zero = !is_backward && half < 2};
        RUN_ON_LIQUID(solver, level, smooth_rows, args, .box = level->rows, .reach = 1);
    }
}

void precondition(const FreeSurfaceSolver *solver, const LiquidLevel *level, float *x,
                  const float *b) {
    smooth_level(solver, level, x, b, false);
    const LiquidLevel *coarse = level + 1;
    if (coarse < solver->level + solver->level_count && !box_is_empty(coarse->rows)) {
        float *coarse_x = state_array(coarse->state, COARSE_X);
        const LevelPairArgs args = {
            .fine = level->op,
            .coarse_extent = coarse->op.extent,
            .coarse_stride = {1, coarse->grid->stride[1], coarse->grid->stride[2]},
            .x = x,
            .b = b,
            .coarse_x = coarse_x,
            .coarse_b = state_array(coarse->state, COARSE_B)};
        /* A row finds its sibling's residual too, so it reads two slices away. */
        RUN_ON_LIQUID(solver, level, gather_residuals, args, .box = level->rows, .reach = 2,
                      .side_output = {.values = args.coarse_b - coarse->grid->origin,
                                      .count = coarse->grid->length});
        precondition(solver, coarse, coarse_x, args.coarse_b);
        RUN_ON_LIQUID(solver, level, add_parents, args, .box = level->rows);
    }
    smooth_level(solver, level, x, b, true);
}
