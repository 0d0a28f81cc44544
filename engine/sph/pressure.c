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

/* The part of a compression that one step undoes. All of it would leave the particles with the
 * speed of that push, and they would bounce. */
#define PUSH_RATE 0.25f

/* Particles that are more compressed, as FLIP or a tap may leave them, part no faster than this. */
#define DEEPEST_COMPRESSION 0.05f

/* A bound on those of the matrix over its diagonal. The lattice has 2 in 2D and 2.45 in 3D. It is
 * doubled whenever the squares of the residual grow by the second factor. */
#define LARGEST_EIGENVALUE 3.0f
#define DIVERGING 4.0

/* A tank bears its weight within the tolerance after 0.7 times its load speed over the root of the
 * tolerance, in iterations. A solve takes a few more than that, so that their number is steady in
 * still water, which would tremble if it changed from step to step. */
#define ITERATIONS_FOR_WEIGHT 0.8f
enum { FEWEST_ITERATIONS = 2, MOST_ITERATIONS = 200 };

/* Particles under pressure resist a shear, like a weak solid, since their forces differ a little
 * with direction. With none of that cancelled, a tank sloshes 4% too fast. With all, it never
 * settles. */
#define SHEAR_CANCELLED 0.75f

/* The viscosity that damps noise, over the spacing and the flow's speed. */
#define SMOOTHING 0.02f

double find_densities(const SphStep *step) {
    const Sph *sph = step->sph;
    const Liquids *liquids = step->liquids;
    const flue_settings *settings = liquids->settings;
    const SphDensityArgs args = {
        .links = sph->links,
        .walls = sph->walls,
        .position = sph->position,
        .velocity = sph->velocity,
        .pressure = sph->pressure,
        .material = masses_of(step),
        .per_spacing = 1 / step->spacing,
        .fall = settings->liquid_gravity * step->dt * step->dt / step->spacing,
        .smoothing = SMOOTHING * settings->liquid_smoothing * step->flow_speed,
        .push_rate = PUSH_RATE,
        .deepest = DEEPEST_COMPRESSION,
        .shear_weight = SHEAR_CANCELLED / WARM_START,
        .shear = sph->shear,
        .own_gradient = EACH_AXIS_OF(sph->own_gradient),
        .bias = sph->bias,
        .step_size = sph->step_size,
        .virial = sph->virial,
        .predicted = EACH_AXIS_OF(sph->predicted),
        .compression = sph->block_values};
    run_on_blocks(liquids, step->kernels->sph_density, &args);
    double total = 0;
    for (int block = 0; block < block_count(liquids); block++) {
        total += (double)sph->block_values[block];
    }
    return total / liquids->particles.count;
}

static void run_push(const SphStep *step, Kernel *kernel, float pressure_weight) {
    const Sph *sph = step->sph;
    const SphPushArgs args = {.links = sph->links,
                              .pressure = sph->pressure,
                              .material = masses_of(step),
                              .shear = sph->shear,
                              .pressure_weight = pressure_weight,
                              .own_gradient = EACH_AXIS_OF(sph->own_gradient),
                              .predicted = EACH_AXIS_OF(sph->predicted),
                              .velocity = sph->velocity};
    run_on_blocks(step->liquids, kernel, &args);
}

void cancel_shear_stress(const SphStep *step) {
    run_push(step, step->kernels->sph_cancel_shear, 0);
}

static void apply_pressure(const SphStep *step, float weight) {
    run_push(step, step->kernels->sph_push, weight);
}

void apply_old_pressure(const SphStep *step) {
    apply_pressure(step, 1 / WARM_START);
}

typedef struct Residual {
    double excess, squares;
} Residual;

/* Step `degree` of the iteration, counted from 0. Returns the means of the residual before it. */
static Residual relax_pressure(const SphStep *step, int degree, float largest_eigenvalue) {
    const Sph *sph = step->sph;
    const float k = (float)degree;
    const SphRelaxArgs args = {.links = sph->links,
                               .velocity = sph->velocity,
                               .pressure = sph->pressure,
                               .own_gradient = EACH_AXIS_OF(sph->own_gradient),
                               .bias = sph->bias,
                               .step_size = sph->step_size,
                               .momentum = MAX(2 * k - 1, 0) / (2 * k + 3),
                               .gain = (8 * k + 4) / (2 * k + 3) / largest_eigenvalue,
                               .residual = sph->residual};
    run_on_blocks(step->liquids, step->kernels->sph_relax, &args);
    Residual mean = {0};
    for (int block = 0; block < block_count(step->liquids); block++) {
        mean.excess += (double)sph->residual[block].excess;
        mean.squares += (double)sph->residual[block].squares;
    }
    mean.excess /= step->liquids->particles.count;
    mean.squares /= step->liquids->particles.count;
    return mean;
}

void solve_pressure(const SphStep *step, flue_stats *stats) {
    const float tolerance = step->liquids->settings->liquid_compression;
    const float for_weight = ITERATIONS_FOR_WEIGHT * step->load_speed / sqrtf(tolerance);
    const int fewest = (int)CLAMP(ceilf(for_weight), FEWEST_ITERATIONS, MOST_ITERATIONS);
    float largest_eigenvalue = LARGEST_EIGENVALUE;
    double first_squares = 0;
    bool has_converged = false;
    int iterations = 0;
    apply_pressure(step, 1);
    for (int degree = 0; iterations < MOST_ITERATIONS && !has_converged; degree++) {
        const Residual residual = relax_pressure(step, degree, largest_eigenvalue);
        apply_pressure(step, 1);
        iterations++;
        first_squares = degree == 0 ? residual.squares : first_squares;
        if (residual.squares > DIVERGING * first_squares) {
            largest_eigenvalue *= 2;
            degree = -1;
        }
        has_converged = iterations >= fewest && residual.excess <= (double)(PUSH_RATE * tolerance);
    }
    stats->iterations += iterations;
    stats->warnings |= has_converged ? 0 : FLUE_WARN_UNCONVERGED;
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
