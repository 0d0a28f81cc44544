/* Cell-centred multigrid: over-relaxed red-black sweeps, residuals summed on the way down, and
 * corrections interpolated linearly on the way up. */
#include "engine/pressure/multigrid.h"

enum { SWEEPS_UP = 2 };

static int axes_longer_than(const Level *level, int cells) {
    return (level->grid->cells[0] > cells) + (level->grid->cells[1] > cells) +
           (level->grid->cells[2] > cells);
}

static float over_relaxation(const Level *level) {
    return axes_longer_than(level, 1) > 1 ? 1.15f : 1;
}

/* Ghosts that are zero stay so, and only those that wrap have to follow. */
static Output solution(const Level *level, float *x) {
    return (Output){x, level->wraps ? &level->split : NULL};
}

void clear_solution(flue_sim *sim, const Level *level, float *x) {
    const FillArgs args = {x, 0};
    RUN_ON(sim, level->grid, fill, args, .box = grid_split_box(level->grid),
           .out = {{x, &level->split}});
}

void sweep(flue_sim *sim, const Level *level, float *out, const float *x, const float *b,
           float omega) {
    for (int color = 0; color < 2; color++) {
        const RelaxArgs args = {&level->laplacian, out, x, b, omega, color};
        RUN_ON(sim, level->grid, relax, args, .box = grid_box(level->grid), .reach = 1,
               .near = CUT_DISTANCE, .out = {solution(level, out)});
    }
}

static void correct_from_below(flue_sim *sim, const Level *level, float *x, const float *b) {
    const Level *coarse = level + 1;
    float *coarse_x = state_array(&coarse->state, LEVEL_X);
    const UnsplitArgs order = {.split = coarse_x,
                               .half = coarse->grid->half,
                               .out = state_array(&coarse->state, LEVEL_X_IN_ORDER)};
    const TransferArgs transfer = {
        &level->laplacian,
        &coarse->laplacian,
        {1, coarse->grid->stride[1], coarse->grid->stride[2]},
        x,
        b,
        state_array(&coarse->state, LEVEL_B),
        order.out,
        {level->parent_offset[0], level->parent_offset[1], level->parent_offset[2]}};
    RUN_ON(sim, level->grid, restrict_residual, transfer, .box = grid_box(level->grid), .reach = 2,
           .near = CUT_DISTANCE);
    clear_solution(sim, coarse, coarse_x);
    v_cycle(sim, coarse, coarse_x, transfer.coarse_b);
    /* Cycles converge worst along a line, where going down twice costs next to nothing. */
    if (axes_longer_than(coarse, 3) == 1 && (coarse - sim->levels.level) % 2 == 1) {
        v_cycle(sim, coarse, coarse_x, transfer.coarse_b);
    }
    RUN_ON(sim, coarse->grid, unsplit, order, .box = grid_box(coarse->grid),
           .out = {{order.out, coarse->wraps ? &coarse->in_order : NULL}});
    RUN_ON(sim, level->grid, prolong, transfer, .box = grid_box(level->grid), .near = CUT_DISTANCE,
           .out = {solution(level, x)});
}

void v_cycle(flue_sim *sim, const Level *level, float *x, const float *b) {
    /* In 3D a warm start seldom needs more cycles with one sweep on the way down than with two. An
     * odd periodic axis does, since it puts cells of one colour side by side. */
    for (int k = 0; k < (sim->grid.dim == 2 || level->wraps ? 2 : 1); k++) {
        sweep(sim, level, x, x, b, over_relaxation(level));
    }
    if (level + 1 < sim->levels.level + sim->levels.count) {
        correct_from_below(sim, level, x, b);
    }
    for (int k = 0; k < SWEEPS_UP; k++) {
        sweep(sim, level, x, x, b, over_relaxation(level));
    }
}
