/* The pressure solve, as in implicit incompressible SPH (Ihmsen and others, 2014), on the equations
 * of kernels/sph/pressure.c.
 *
 * Jacobi's iteration carries pressure only the root of its count in spacings, so it is accelerated
 * with Chebyshev polynomials of the fourth kind (Lottes, 2023). These need no bound on the least
 * eigenvalue, and every one of them damps noise, so the solve may stop after any. */
#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/splat.h"
#include "engine/sph/stages.h"

#include <math.h>

/* A bound on those of the matrix over its diagonal. The lattice has 2 in 2D and 2.45 in 3D. The
 * bound is doubled whenever the squares of the residual grow by the second factor. */
#define LARGEST_EIGENVALUE 3.0f
#define DIVERGING 2.0

/* A tank bears its weight within the tolerance after 0.7 times its load speed over the root of the
 * tolerance, in iterations. A solve takes a few more than that, so that their number is steady in
 * still water, which would tremble if it changed from step to step. */
#define ITERATIONS_FOR_WEIGHT 0.8f

/* Solids can make a tank need more. Each extra iteration then jolts its pressure by 3%, which shows
 * only if it is calm. */
#define ITERATIONS_WHEN_CALM 1.1f
enum { FEWEST_ITERATIONS = 2, MOST_ITERATIONS = 200 };

/* With more, the step is too long for how the forces turn as particles move, and they scatter. */
#define MOST_PRESSURE_PER_MASS 1.0f

/* The part of a liquid that is at the most pressure when it has no way out. A slab that lands flat
 * takes about half there, and a piston nearly all. */
#define CRUSHED 0.75

/* Iterations between looks at the residual. More run faster, and let a divergence grow further. */
enum { LONGEST_BATCH = 6 };

static SphPushArgs push_args(const SphStep *step, float pressure_weight) {
    const Sph *sph = step->sph;
    return (SphPushArgs){.links = sph->links,
                         .pressure = sph->pressure,
                         .material = masses_of(step),
                         .shear = sph->shear,
                         .pressure_weight = pressure_weight,
                         .own_gradient = EACH_AXIS_OF(sph->own_gradient),
                         .predicted = EACH_AXIS_OF(sph->predicted),
                         .velocity = sph->velocity};
}

void apply_old_pressure(const SphStep *step, float part) {
    const SphPushArgs args = push_args(step, part / WARM_START);
    run_on_blocks(step->liquids, step->kernels->sph_cancel_shear, &args);
    run_on_blocks(step->liquids, step->kernels->sph_push, &args);
}

/* ---- The solve ------------------------------------------------------------------------------ */

typedef struct Solve {
    const SphStep *step;
    int iterations;
    int degree; /* of the next polynomial, from 0 */
    float largest_eigenvalue;
} Solve;

static SphRelaxArgs relax_args(const Solve *solve) {
    const Sph *sph = solve->step->sph;
    const float k = (float)solve->degree;
    return (SphRelaxArgs){.links = sph->links,
                          .velocity = sph->velocity,
                          .pressure = sph->pressure,
                          .own_gradient = EACH_AXIS_OF(sph->own_gradient),
                          .bias = sph->bias,
                          .step_size = sph->step_size,
                          .material = masses_of(solve->step),
                          .most_pressure = solve->step->most_pressure / pressure_unit(solve->step),
                          .most_per_mass = MOST_PRESSURE_PER_MASS,
                          .momentum = MAX(2 * k - 1, 0) / (2 * k + 3),
                          .gain = (8 * k + 4) / (2 * k + 3) / solve->largest_eigenvalue,
                          .residual = sph->residual};
}

/* Each iteration changes the pressure, and then finds the velocity that it gives. The first starts
 * from the old pressure, whose shear stress it cancels unless viscosity has had that done. */
static void iterate(Solve *solve, int iterations) {
    const SphStep *step = solve->step;
    const SphPushArgs push = push_args(step, 1);
    SphRelaxArgs relax[LONGEST_BATCH];
    const BlockStage pushing = {.kernel = step->kernels->sph_push, .args = &push};
    BlockStage stages[2 * LONGEST_BATCH + 2];
    int count = 0;
    if (solve->iterations == 0 && !step->features.has_viscosity) {
        stages[count++] = (BlockStage){.kernel = step->kernels->sph_cancel_shear, .args = &push};
    }
    if (solve->iterations == 0) {
        stages[count++] = pushing;
    }
    for (int k = 0; k < iterations; k++, solve->iterations++, solve->degree++) {
        relax[k] = relax_args(solve);
        stages[count++] = (BlockStage){.kernel = step->kernels->sph_relax, .args = &relax[k]};
        stages[count++] = pushing;
    }
    run_stages(step->liquids, stages, count, step->reach);
}

typedef struct Residual {
    double excess, squares, yielding;
} Residual;

static Residual mean_residual(const Liquids *liquids, const SphResidual *of_block) {
    Residual sum = {0};
    for (int block = 0; block < block_count(liquids); block++) {
        sum.excess += (double)of_block[block].excess;
        sum.squares += (double)of_block[block].squares;
        sum.yielding += (double)of_block[block].yielding;
    }
    return (Residual){.excess = sum.excess / liquids->particles.count,
                      .squares = sum.squares / liquids->particles.count,
                      .yielding = sum.yielding / liquids->particles.count};
}

void solve_pressure(const SphStep *step, flue_stats *stats) {
    const Liquids *liquids = step->liquids;
    const float tolerance = liquids->settings->liquid_compression;
    const double allowed = (double)(PUSH_RATE * tolerance);
    const float factor = step->is_calm ? ITERATIONS_WHEN_CALM : ITERATIONS_FOR_WEIGHT;
    const float for_weight = factor * step->load_speed / sqrtf(tolerance);
    const int fewest = (int)CLAMP(ceilf(for_weight), FEWEST_ITERATIONS, MOST_ITERATIONS);
    Solve solve = {.step = step, .largest_eigenvalue = LARGEST_EIGENVALUE};
    double least_squares = HUGE_VAL;
    Residual residual = {0};
    bool has_converged = false;
    while (solve.iterations < MOST_ITERATIONS && !has_converged) {
        iterate(&solve, CLAMP(fewest - solve.iterations, 1, LONGEST_BATCH));
        residual = mean_residual(liquids, step->sph->residual);
        const bool has_diverged = residual.squares > DIVERGING * least_squares + allowed * allowed;
        if (has_diverged) {
            solve.largest_eigenvalue *= 2;
            solve.degree = 0;
        }
        least_squares = has_diverged ? residual.squares : MIN(least_squares, residual.squares);
        has_converged = solve.iterations >= fewest && !has_diverged && residual.excess <= allowed;
    }
    stats->iterations += solve.iterations;
    stats->warnings |= has_converged && residual.yielding < CRUSHED ? 0 : FLUE_WARN_UNCONVERGED;
}

/* In Pa. It only holds the liquid together, so it is left out of the field. */
static float skin_pressure(const SphStep *step, ptrdiff_t particle) {
    const float *liquid = step->liquids->particles.array[PARTICLE_LIQUID];
    const flue_liquid *material = &step->liquids->material[liquid ? (int)liquid[particle] : 0];
    return SKIN_PRESSURE * material->surface_tension / step->spacing;
}

/* The solver's pressure is a few percent from the true one, by how the particles happen to lie. The
 * virial of the forces that it gives does not depend on that. */
static void find_true_pressures(const void *context, const Span *span) {
    const SphStep *step = context;
    const float *pairs = step->sph->pressure.values, *virial = step->sph->virial;
    float *pascals = step->liquids->particles.spare;
    const float unit = pressure_unit(step);
    for (ptrdiff_t k = span->start; k < span->start + span->width; k++) {
        const float of_skin = step->features.has_tension ? skin_pressure(step, k) : 0;
        pascals[k] = MAX(pairs[2 * k] * virial[k] * unit - of_skin, 0);
    }
}

void transfer_pressure_to_grid(const SphStep *step) {
    const Liquids *liquids = step->liquids;
    Domain *domain = liquids->domain;
    const Box cells = grid_box(&domain->grid);
    const Splat splat = {.value = liquids->particles.spare,
                         .stagger = CENTERS,
                         .sum = scratch_borrow(&domain->state, "pressure"),
                         .weight = scratch_borrow(&domain->state, "weight")};
    run_on_blocks(liquids, find_true_pressures, step);
    splat_particles(liquids, &splat, 1, cells);
    take_weighted_mean(domain, &splat, cells, 0, field_array(domain, FIELD_LIQUID_PRESSURE));
    fill_ghosts(domain, FIELD_LIQUID_PRESSURE, cells);
    domain_finish(domain);
    scratch_return(&domain->state, splat.weight);
    scratch_return(&domain->state, splat.sum);
}
