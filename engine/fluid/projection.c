/* The projection: solve L x = div u, then u -= grad x. */
#include "engine/fluid/projection.h"

#include "engine/poisson/solve.h"

#include <math.h>

/* When rounding stalls a solve, the divergence that it left is a fresh and much smaller problem. */
enum { MOST_ROUNDS = 3 };

void find_divergence(flue_sim *sim, float carried, float *b) {
    const bool expands = sim->settings.expansion > 0 && array_of(sim, FLAME);
    DivergenceArgs args = {.pressure = array_of(sim, PRESSURE),
                           .pressure_weight = carried,
                           .flame = expands ? array_of(sim, FLAME) : NULL,
                           .expansion = sim->settings.expansion * sim->cell_size,
                           .half = sim->grid.half,
                           .out = b,
                           .row_squares = sim->rows[ROW_SQUARES],
                           .solids = solids_of(sim)};
    for (int axis = 0; axis < sim->grid.dim; axis++) {
        args.velocity[axis] = array_of(sim, VELOCITY + axis);
    }
    RUN(sim, divergence, args, .box = grid_box(&sim->grid), .reach = 1,
        .cut_distance = CUT_DISTANCE);
    if (expands || sim->boundary.has_inflow || objects_push(sim)) {
        regions_remove_means(sim, args.out);
    }
}

static void subtract_gradient(flue_sim *sim, const float *x, float *b, float keep, float gain) {
    const UnsplitArgs order = {x, sim->grid.half, b, array_of(sim, PRESSURE), keep, gain};
    RUN(sim, unsplit, order, .box = grid_box(&sim->grid),
        .out = {{order.out, &sim->boundary.pressure}, output_of(sim, PRESSURE)});
    for (int c = 0; c < sim->grid.dim; c++) {
        const Output u = output_of(sim, VELOCITY + c);
        const KickArgs args = {u.values,      u.values, order.out, 1, c, sim->rows[ROW_FASTEST + c],
                               solids_of(sim)};
        RUN(sim, kick, args, .box = box_of(sim, VELOCITY + c), .reach = 1,
            .cut_distance = CUT_DISTANCE, .out = {u});
    }
    chain_finish(&sim->runtime.chain);
    sim->progress.fastest = 0;
    for (int c = 0; c < sim->grid.dim; c++) {
        const float fastest =
            rows_largest(&sim->grid, box_of(sim, VELOCITY + c), sim->rows[ROW_FASTEST + c]);
        sim->progress.fastest = MAX(sim->progress.fastest, fastest);
    }
}

static void remove_divergence(flue_sim *sim, float carried, float keep, float gain) {
    sim->runtime.chain.timer = FLUE_STAGE_PROJECT;
    if (sim->row_distance) {
        PoissonTerms terms = {.row_distance = sim->row_distance};
        for (int axis = 0; axis < 3; axis++) {
            terms.coefficient[axis] = terms.open[axis] = array_of(sim, OPENING + axis);
        }
        poisson_operator_set_terms(&sim->poisson, &terms, sim->solids_changed);
        sim->solids_changed = (Box){0};
    }
    const double noise = 1e-6 * (double)sim->progress.fastest + 1e-12;
    const PoissonOptions options = {.method = sim->settings.pressure,
                                    .tolerance = sim->settings.tolerance,
                                    .max_iterations = sim->settings.max_iterations,
                                    .reference_squares = sim->rows[ROW_SQUARES],
                                    .least_reference =
                                        noise * sqrt(box_volume(grid_box(&sim->grid)))};
    PoissonProgress solve = {0};
    float *x = scratch_borrow(&sim->state, "pressure change");
    float *b = scratch_borrow(&sim->state, "divergence");
    for (int round = 0; round < MOST_ROUNDS; round++) {
        find_divergence(sim, carried, b);
        poisson_solve(&sim->poisson, x, b, &options, &solve);
        subtract_gradient(sim, x, b, round == 0 ? keep : 1, gain);
        if (solve.converged || solve.iterations >= sim->settings.max_iterations) {
            break;
        }
    }
    scratch_return(&sim->state, x);
    scratch_return(&sim->state, b);
    flue_stats *stats = &sim->stats;
    stats->iterations += solve.iterations;
    stats->divergence = MAX(stats->divergence, solve.residual / solve.reference);
    stats->warnings |= solve.converged ? 0 : FLUE_WARN_UNCONVERGED;
}

void project(flue_sim *sim, float carried, float lasting) {
    remove_divergence(sim, carried, carried, lasting);
}

void settle(flue_sim *sim) {
    remove_divergence(sim, 0, 1, 0);
    sim->progress.unsettled = false;
}
