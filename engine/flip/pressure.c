/* With c = open / (density theta) on each face, and zero in the air,
 *
 *   div (c grad pressure) = div u / dt        keeps the liquid from being compressed, and
 *   div (c grad drift) = -rate (crowding - 1) mends what errors have compressed all the same.
 *
 * The second is the density projection of Kugelstadt et al. (2019). Its flow moves the particles
 * in the next step, and is no part of their own velocity, so it does not make them bounce. */
#include "engine/flip/pressure.h"

#include "engine/core/numbers.h"
#include "engine/flip/densities.h"

#include <math.h>

/* A liquid in free fall has only rounding errors to remove. So a cell's divergence counts as at
 * least this fraction of what gravity adds, plus a speed in m/s that keeps it above zero. */
#define LEAST_OF_FALL 1e-3
#define LEAST_SPEED 1e-7

/* Most of the divergence is gravity's, which is as large in a still tank as in a splash. So liquid
 * that is slower than a fall through one cell gets a tighter tolerance, down to this part of it.
 * Otherwise the solver's errors would make a still tank simmer. */
#define TIGHTEST_TOLERANCE 0.02f

/* Where the surface passes close to a centre, its tension gives that cell a huge divergence. Beside
 * it, errors that throw particles off would seem small. So with tension, the divergence counts as
 * no more than this fraction of a cell in each step. */
#define LARGEST_WITH_TENSION 0.01

/* Crowding is mended over this many steps. In fewer it overshoots when the steps grow longer. */
#define DRIFT_STEPS 1.5f

/* Nor is it mended in less than this part of cell_fall_time, or short steps would make it fast. */
#define DRIFT_FALL_TIMES 0.5f

/* What one step leaves of the crowding, the next takes up, so a rough solve is enough. */
#define DRIFT_TOLERANCE 0.3f
enum { DRIFT_ITERATIONS = 4 };

/* The pressure is zero on an open side, which is half a cell from the centres. */
static float side_factor(const Domain *domain, int side) {
    return domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN ? 2 : 0;
}

void build_operator(Substep *step) {
    Domain *domain = step->domain;
    FreeSurfaceTerms terms = {.level_set = field_array(domain, FIELD_LIQUID_DISTANCE)};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        step->coefficient[axis] = scratch_borrow(&domain->state, "coefficient");
        terms.coefficient[axis] = step->coefficient[axis];
        const CoefficientArgs args = {
            .out = step->coefficient[axis],
            .level_set = terms.level_set,
            .inverse_density = find_inverse_density(step, axis, step->coefficient[axis]),
            .axis = axis,
            .cells = domain->grid.cells[axis],
            .at_side = {side_factor(domain, 2 * axis), side_factor(domain, 2 * axis + 1)},
            .solids = domain_solids(domain)};
        RUN(domain, flip->face_coefficient, args, .box = faces_of(step, axis), .reach = 1,
            .is_independent = axis > 0 && !args.inverse_density, .cut_distance = CUT_DISTANCE);
    }
    free_surface_begin(step->solver, &terms);
}

static double least_reference(const Substep *step) {
    const double per_cell = LEAST_OF_FALL * fabs((double)fall_in(step)) + LEAST_SPEED;
    return per_cell * sqrt(box_volume(step->cells) + 1);
}

static float pressure_tolerance(const Substep *step) {
    const float unrest = step->top_speed * cell_fall_time(step->liquids) / step->domain->cell_size;
    return step->liquids->settings->tolerance * CLAMP(unrest, TIGHTEST_TOLERANCE, 1);
}

static double largest_reference(const Substep *step) {
    const double per_cell = LARGEST_WITH_TENSION * (double)(step->domain->cell_size / step->dt);
    return stiffest_surface(step->liquids) > 0 ? per_cell * sqrt(box_volume(step->cells) + 1) : 0;
}

static void find_outflow(const Substep *step, float *out) {
    NetFlowArgs args = {.out = out, .solids = domain_solids(step->domain)};
    for (int axis = 0; axis < 3; axis++) {
        args.velocity[axis] = grid_velocity(step, axis).values;
    }
    RUN(step->domain, flip->net_flow, args, .box = step->cells, .reach = 1,
        .cut_distance = CUT_DISTANCE);
}

static void subtract_gradient(const Substep *step, const float *potential) {
    for (int axis = 0; axis < step->domain->grid.dim; axis++) {
        const PushArgs args = {.gradient = {.potential = potential,
                                            .coefficient = step->coefficient[axis],
                                            .axis = axis,
                                            .solids = domain_solids(step->domain)},
                               .velocity = grid_velocity(step, axis).values};
        RUN(step->domain, flip->push_faces, args, .box = free_faces_of(step, axis), .reach = 1,
            .is_independent = axis > 0, .cut_distance = CUT_DISTANCE);
    }
}

static void scale_pressure(const Substep *step, float scale, float limit) {
    float *pressure = field_array(step->domain, FIELD_LIQUID_PRESSURE);
    const BlendArgs args = {
        .out = pressure, .a = pressure, .a_weight = scale, .low = -limit, .high = limit};
    RUN(step->domain, blend, args, .box = step->cells);
}

/* The solver's unknown is an impulse, whose difference across a face is a velocity. It starts from
 * the last step's pressure. */
void project_liquid(const Substep *step) {
    Domain *domain = step->domain;
    const flue_settings *settings = step->liquids->settings;
    const float pascals = step->reference_density * domain->cell_size / step->dt;
    const FreeSurfaceOptions options = {.tolerance = pressure_tolerance(step),
                                        .least_reference = least_reference(step),
                                        .largest_reference = largest_reference(step),
                                        .max_iterations = settings->max_iterations,
                                        .starts_from_x = true};
    float *pressure = field_array(domain, FIELD_LIQUID_PRESSURE);
    float *outflow = scratch_borrow(&domain->state, "outflow");
    find_outflow(step, outflow);
    scale_pressure(step, 1 / pascals, SPEED_LIMIT);
    const PoissonProgress progress = free_surface_solve(step->solver, pressure, outflow, &options);
    subtract_gradient(step, pressure);
    scale_pressure(step, pascals, VALUE_LIMIT);
    fill_ghosts(domain, FIELD_LIQUID_PRESSURE, step->cells);
    scratch_return(&domain->state, outflow);

    step->stats->iterations += progress.iterations;
    const double left = progress.residual / progress.reference;
    step->stats->divergence = MAX(step->stats->divergence, left);
    step->stats->warnings |= left <= (double)settings->tolerance ? 0 : FLUE_WARN_UNCONVERGED;
}

void project_again(const Substep *step) {
    Domain *domain = step->domain;
    const flue_settings *settings = step->liquids->settings;
    const FreeSurfaceOptions options = {.tolerance = settings->tolerance,
                                        .least_reference = least_reference(step),
                                        .max_iterations = settings->max_iterations};
    float *outflow = scratch_borrow(&domain->state, "outflow");
    float *impulse = scratch_borrow(&domain->state, "impulse");
    find_outflow(step, outflow);
    step->stats->iterations +=
        free_surface_solve(step->solver, impulse, outflow, &options).iterations;
    subtract_gradient(step, impulse);
    const Output pressure = field_output(domain, FIELD_LIQUID_PRESSURE);
    const BlendArgs args = {.out = pressure.values,
                            .a = pressure.values,
                            .b = impulse,
                            .a_weight = 1,
                            .b_weight = step->reference_density * domain->cell_size / step->dt,
                            .low = -VALUE_LIMIT,
                            .high = VALUE_LIMIT};
    RUN(domain, blend, args, .box = step->cells, .out = {pressure});
    scratch_return(&domain->state, impulse);
    scratch_return(&domain->state, outflow);
}

void find_drift(Substep *step) {
    Domain *domain = step->domain;
    const float seconds =
        MAX(DRIFT_STEPS * step->dt, DRIFT_FALL_TIMES * cell_fall_time(step->liquids));
    const CrowdingArgs args = {.density = step->density,
                               .level_set = field_array(domain, FIELD_LIQUID_DISTANCE),
                               .solid_distance = field_array(domain, FIELD_SOLID_DISTANCE),
                               .speed = domain->cell_size / seconds};
    RUN(domain, flip->crowding, args, .box = step->cells, .cut_distance = CUT_DISTANCE);
    const FreeSurfaceOptions options = {.tolerance = DRIFT_TOLERANCE,
                                        .least_reference = least_reference(step),
                                        .max_iterations = DRIFT_ITERATIONS};
    step->drift = scratch_borrow(&domain->state, "drift");
    free_surface_solve(step->solver, step->drift, step->density, &options);
    free_surface_end(step->solver);
    scratch_return(&domain->state, step->density);
}
