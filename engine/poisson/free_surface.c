/* Conjugate gradients, preconditioned by one cycle of multigrid. The cycle alone may diverge, since
 * its coarse levels are too soft for drops and thin sheets, but it leaves few modes to find. */
#include "engine/poisson/free_surface.h"

#include "engine/poisson/sealed_liquid.h"

#include <math.h>

/* Runs a kernel on the rows with unknowns. */
#define RUN_STEP(solver, kernel, args, slices) \
    RUN_ON_LIQUID(solver, (solver)->level, kernel, args, .box = (solver)->level->rows, \
                  .reach = (slices), \
                  .side_output = row_results((solver)->level->grid, (solver)->row_sums))

void free_surface_begin(FreeSurfaceSolver *solver, const FreeSurfaceTerms *terms) {
    LiquidLevel *finest = solver->level;
    for (int axis = 0; axis < 3; axis++) {
        finest->op.coefficient[axis] = terms->coefficient[axis];
    }
    finest->op.inverse_diagonal = scratch_borrow(finest->state, "inverse diagonal");
    build_finest_level(solver, terms->level_set);
    pin_sealed_liquid(solver);
    build_coarse_levels(solver);
}

void free_surface_end(FreeSurfaceSolver *solver) {
    scratch_return(solver->level->state, solver->level->op.inverse_diagonal);
}

static double finish_sum(const FreeSurfaceSolver *solver) {
    chain_finish(&solver->runtime->chain);
    return rows_sum(solver->level->grid, solver->level->rows, solver->row_sums);
}

static void measure_residual(const FreeSurfaceSolver *solver, const FreeSurfaceOptions *options,
                             PoissonProgress *progress) {
    progress->residual = sqrt(finish_sum(solver));
    progress->converged = progress->residual <= (double)options->tolerance * progress->reference;
}

/* Lends an array that is zero wherever a stencil may read it. */
static float *borrow_zeros(const FreeSurfaceSolver *solver, const char *name) {
    const LiquidLevel *finest = solver->level;
    const Grid *grid = finest->grid;
    Box rows = box_grown(finest->rows, grid->dim, 1);
    rows.low[0] = finest->columns.from - 1;
    rows.high[0] = finest->columns.to + 1;
    const FillArgs args = {.out = scratch_borrow(finest->state, name)};
    RUN_KERNEL(solver->runtime, fill, args, .grid = grid,
               .box = box_intersection(rows, grid_split_box(grid)),
               .out = {{.values = args.out, .halo = &solver->zero_ghosts}});
    return args.out;
}

static void iterate(const FreeSurfaceSolver *solver, IterationArgs args,
                    const FreeSurfaceOptions *options, PoissonProgress *progress) {
    args.direction = borrow_zeros(solver, "search direction");
    args.work = borrow_zeros(solver, "preconditioned residual");
    double last_alignment = 0;
    while (!progress->converged && progress->iterations < options->max_iterations) {
        precondition(solver, solver->level, args.work, args.residual);
        RUN_STEP(solver, align, args, 0);
        const double alignment = finish_sum(solver);

        args.weight = progress->iterations == 0 ? 0 : (float)(alignment / last_alignment);
        RUN_STEP(solver, turn, args, 0);
        RUN_STEP(solver, respond, args, 1);
        args.weight = (float)(alignment / finish_sum(solver));
        progress->stalled = !(args.weight > 0 && isfinite(args.weight));
        if (progress->stalled) {
            break;
        }
        RUN_STEP(solver, descend, args, 0);
        measure_residual(solver, options, progress);
        last_alignment = alignment;
        progress->iterations++;
    }
    scratch_return(solver->level->state, args.work);
    scratch_return(solver->level->state, args.direction);
}

PoissonProgress free_surface_solve(FreeSurfaceSolver *solver, float *x, float *b,
                                   const FreeSurfaceOptions *options) {
    const LiquidLevel *finest = solver->level;
    const IterationArgs args = {.op = finest->op,
                                .x = x,
                                .residual = b,
                                .keeps_x = options->starts_from_x,
                                .row_sums = solver->row_sums};
    balance_sealed_liquid(solver, b, options->starts_from_x ? x : NULL);
    RUN_ON_LIQUID(solver, finest, confine_to_unknowns, args, .box = grid_box(finest->grid),
                  .out = {{.values = x, .halo = &solver->zero_ghosts}},
                  .side_output = row_results(finest->grid, solver->row_sums));
    PoissonProgress progress = {.reference =
                                    fmax(sqrt(finish_sum(solver)), options->least_reference)};
    if (options->largest_reference > 0) {
        progress.reference = fmin(progress.reference, options->largest_reference);
    }
    if (options->starts_from_x) {
        RUN_STEP(solver, subtract_guess, args, 1);
    }
    measure_residual(solver, options, &progress);
    if (!progress.converged) {
        iterate(solver, args, options, &progress);
    }
    return progress;
}
