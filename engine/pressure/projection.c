/* The projection: solve L x = div u, then u -= grad x. */
#include "engine/pressure/projection.h"

#include "engine/pressure/poisson.h"

/* When rounding stalls a solve, the divergence that it left is a fresh and much smaller problem. */
enum { MOST_ROUNDS = 3 };

void find_divergence(flue_sim *sim, float carried) {
    const bool expands = sim->settings.expansion > 0 && array_of(sim, FLAME);
    DivergenceArgs args = {.pressure = array_of(sim, PRESSURE),
                           .pressure_weight = carried,
                           .flame = expands ? array_of(sim, FLAME) : NULL,
                           .expansion = sim->settings.expansion * sim->cell_size,
                           .half = sim->grid.half,
                           .out = array_of(sim, POISSON_B),
                           .row_squares = sim->rows[ROW_SQUARES],
                           .solids = solids_of(sim)};
    for (int axis = 0; axis < sim->grid.dim; axis++) {
        args.velocity[axis] = array_of(sim, VELOCITY + axis);
    }
    RUN(sim, divergence, args, .box = grid_box(&sim->grid), .reach = 1, .near = CUT_DISTANCE);
    if (expands || sim->boundary.has_inflow || objects_push(sim)) {
        regions_remove_means(sim, args.out);
    }
}

static void subtract_gradient(flue_sim *sim, float keep, float gain) {
    const UnsplitArgs order = {array_of(sim, POISSON_X), sim->grid.half, array_of(sim, POISSON_B),
                               array_of(sim, PRESSURE),  keep,           gain};
    RUN(sim, unsplit, order, .box = grid_box(&sim->grid),
        .out = {{order.out, &sim->boundary.pressure}, output_of(sim, PRESSURE)});
    for (int c = 0; c < sim->grid.dim; c++) {
        const Output u = output_of(sim, VELOCITY + c);
        const KickArgs args = {u.field,       u.field, order.out, 1, c, sim->rows[ROW_FASTEST + c],
                               solids_of(sim)};
        RUN(sim, kick, args, .box = box_of(sim, VELOCITY + c), .reach = 1, .near = CUT_DISTANCE,
            .out = {u});
    }
    chain_finish(&sim->chain);
    sim->progress.fastest = 0;
    for (int c = 0; c < sim->grid.dim; c++) {
        const float fastest =
            rows_largest(&sim->grid, box_of(sim, VELOCITY + c), sim->rows[ROW_FASTEST + c]);
        sim->progress.fastest = MAX(sim->progress.fastest, fastest);
    }
}

static void remove_divergence(flue_sim *sim, float carried, float keep, float gain) {
    sim->chain.timer = FLUE_STAGE_PROJECT;
    levels_follow_solids(sim);
    Solve solve = {0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        find_divergence(sim, carried);
        poisson_solve(sim, &solve);
        subtract_gradient(sim, round == 0 ? keep : 1, gain);
        if (poisson_converged(sim, &solve) || solve.iterations >= sim->settings.max_iterations) {
            break;
        }
    }
    flue_stats *stats = &sim->stats;
    stats->iterations += solve.iterations;
    stats->divergence = MAX(stats->divergence, solve.residual / solve.scale);
    stats->warnings |= poisson_converged(sim, &solve) ? 0 : FLUE_WARN_UNCONVERGED;
}

void project(flue_sim *sim, float carried, float lasting) {
    remove_divergence(sim, carried, carried, lasting);
}

void settle(flue_sim *sim) {
    remove_divergence(sim, 0, 1, 0);
    sim->progress.unsettled = false;
}
