#include "engine/fluid/projection.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/inertia.h"
#include "engine/fluid/sealed_regions.h"
#include "engine/fluid/swelling.h"
#include "engine/fluid/wet_projection.h"
#include "engine/fluid/wetting.h"

#include <math.h>

/* When rounding stalls a solve, the divergence that it left is a fresh and much smaller problem, so
 * solving again gains digits. This is iterative refinement, and the velocity's own rounding soon
 * ends it. */
enum { MOST_REFINEMENTS = 3 };

/* A uniform flow has only rounding errors to remove, and no solve can make those much smaller. So a
 * cell's divergence counts as at least this fraction of the top speed, about ten roundings of a
 * float, plus a speed in m/s that keeps it above zero in still air. */
#define ROUNDING_OF_SPEED 1e-6
#define LEAST_SPEED 1e-12

static PoissonSides sides_of(const Domain *domain) {
    PoissonSides sides = {0};
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        sides.is_zero[side / 2][side % 2] = domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN;
    }
    return sides;
}

flue_status projection_create(Projection *projection, Domain *domain) {
    Runtime *runtime = domain->runtime;
    projection->domain = domain;
    const PoissonSides sides = sides_of(domain);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        TRY(runtime_get_rows(runtime, &domain->grid, &projection->row_max_speeds[axis]));
    }
    TRY(runtime_get_rows(runtime, &domain->grid, &projection->row_squares));
    TRY(regions_reserve(&projection->regions, domain));
    return poisson_operator_create(&projection->poisson, runtime, &domain->grid, &domain->state,
                                   &sides);
}

void projection_free(Projection *projection) {
    if (!projection->domain) {
        return;
    }
    Memory *memory = &projection->domain->runtime->memory;
    poisson_operator_free(&projection->poisson);
    free_surface_free(projection->wet_solver);
    regions_free(&projection->regions, memory);
    memory_release(memory, projection->row_squares);
    for (int axis = 0; axis < 3; axis++) {
        memory_release(memory, projection->row_max_speeds[axis]);
    }
}

flue_status projection_reserve_solids(Projection *projection) {
    TRY(poisson_operator_reserve(&projection->poisson, POISSON_COEFFICIENTS));
    return regions_reserve(&projection->regions, projection->domain);
}

flue_status projection_reserve_liquids(Projection *projection) {
    Domain *domain = projection->domain;
    if (projection->wet_solver) {
        return FLUE_OK;
    }
    const flue_status status = free_surface_create(&projection->wet_solver, domain->runtime,
                                                   &domain->grid, &domain->state);
    if (status != FLUE_OK) {
        free_surface_free(projection->wet_solver);
        projection->wet_solver = NULL;
    }
    return status;
}

flue_status projection_reserve_inertia(Projection *projection) {
    return poisson_operator_reserve(&projection->poisson, POISSON_WEIGHTS);
}

int projection_scratch_count(const flue_settings *settings, bool with_solids) {
    const int x_and_b = 2;
    const int face_weights = is_physical(settings) ? 3 : 0;
    return x_and_b + face_weights +
           poisson_scratch_count(settings->pressure, with_solids || is_physical(settings));
}

/* Where the gas has one density everywhere, a face's coefficient is its open fraction. */
static void follow_solids(Projection *projection) {
    Domain *domain = projection->domain;
    if (!has_solids(domain)) {
        return;
    }
    const Solids solids = domain_solids(domain);
    PoissonTerms terms = {.face_rows = solids.rows, .row_distance = domain->row_distance};
    for (int axis = 0; axis < 3; axis++) {
        terms.open[axis] = solids.open[axis];
        terms.coefficient[axis] = solids.open[axis];
    }
    poisson_operator_set_terms(&projection->poisson, &terms, (Box){0}); /* they may have moved */
    FOR_BOXES (box, &domain->solids_changed) {
        poisson_operator_set_terms(&projection->poisson, &terms, *box);
        if (!projection->regions.is_ahead) {
            box_list_add(&projection->regions.changed, *box);
        }
    }
    projection->regions.is_ahead = false;
    domain->solids_changed.count = 0;
}

Regions *projection_regions(Projection *projection) {
    follow_solids(projection);
    regions_catch_up(&projection->regions, projection->domain);
    return &projection->regions;
}

void find_divergence(const Projection *projection, const flue_settings *settings,
                     float pressure_weight, float *b) {
    const Domain *domain = projection->domain;
    const Swelling swelling = swelling_of(domain, settings);
    DivergenceArgs args = {.pressure = field_array(domain, FIELD_PRESSURE),
                           .pressure_weight = pressure_weight,
                           .flame = swelling.values,
                           .expansion = swelling.scale * domain->cell_size,
                           .half = domain->grid.half,
                           .out = b,
                           .row_squares = projection->row_squares,
                           .solids = domain_solids(domain)};
    for (int axis = 0; axis < 3; axis++) {
        args.velocity[axis] = field_array(domain, FIELD_VELOCITY + axis);
    }
    const Box cells = grid_box(&domain->grid);
    const float *across_slices = args.velocity[slab_axis(&domain->grid)];
    const FloatRange squares = row_results(&domain->grid, args.row_squares);
    if (is_physical(settings)) {
        const GasDivergenceArgs of_gas = {.divergence = args,
                                          .gas_density = field_array(domain, FIELD_GAS_DENSITY)};
        RUN(domain, fire->gas_divergence, of_gas, .box = cells, .reach = 1,
            .in.near = {across_slices, args.pressure, of_gas.gas_density},
            .cut_distance = CUT_DISTANCE, .side_output = squares);
    } else {
        RUN(domain, divergence, args, .box = cells, .reach = 1,
            .in.near = {across_slices, args.pressure}, .cut_distance = CUT_DISTANCE,
            .side_output = squares);
    }
}

/* A short finish changes the bits, and those of the other two schemes stay as they were released.
 */
PoissonOptions projection_options(const Projection *projection, const flue_settings *settings) {
    const Domain *domain = projection->domain;
    const double least_per_cell = ROUNDING_OF_SPEED * (double)domain->max_speed + LEAST_SPEED;
    return (PoissonOptions){.method = settings->pressure,
                            .tolerance = settings->tolerance,
                            .max_iterations = settings->max_iterations,
                            .tries_short_finish = settings->advection == FLUE_ADVECTION_SPLIT,
                            .reference_squares = projection->row_squares,
                            .least_reference =
                                least_per_cell * sqrt(box_volume(grid_box(&domain->grid)))};
}

/* Writes a velocity component to `out`, less a gradient, and notes each row's top speed. */
static void subtract_gradient(const Projection *projection, int axis, const float *pressure,
                              float weight, Output out, const float *gas_density) {
    const Domain *domain = projection->domain;
    const int field = FIELD_VELOCITY + axis;
    const KickArgs args = {.out = out.values,
                           .velocity = field_array(domain, field),
                           .pressure = pressure,
                           .pressure_weight = weight,
                           .axis = axis,
                           .row_max_speeds = projection->row_max_speeds[axis],
                           .solids = domain_solids(domain)};
    const bool is_independent = axis > 0 && out.values == args.velocity;
    const Inputs in = {.near = {pressure, gas_density}, .skipped_axes = ALL_AXES_BUT(axis)};
    if (gas_density) {
        const GasKickArgs gas_kick = {
            .kick = args, .gas_density = gas_density, .speed_limit = INFINITY};
        RUN(domain, fire->gas_kick, gas_kick, .box = field_nodes(domain, field), .reach = 1,
            .in = in, .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
    } else {
        RUN(domain, kick, args, .box = field_nodes(domain, field), .reach = 1, .in = in,
            .is_independent = is_independent, .cut_distance = CUT_DISTANCE, .out = {out});
    }
}

/* Puts the solution's split rows in order in `change`, and updates the pressure and the velocity.
 */
static void apply_solution(const Projection *projection, const float *x, float *change,
                           PressureWeights weights, const float *gas_density) {
    const Domain *domain = projection->domain;
    const Output pressure = field_output(domain, FIELD_PRESSURE);
    const UnsplitArgs unsplit = {.split = x,
                                 .half = domain->grid.half,
                                 .out = change,
                                 .total = pressure.values,
                                 .total_weight = weights.old,
                                 .out_weight = weights.change};
    RUN(domain, unsplit, unsplit, .box = grid_box(&domain->grid),
        .out = {{.values = change, .halo = pressure.halo}, pressure});
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        subtract_gradient(projection, axis, change, 1, field_output(domain, FIELD_VELOCITY + axis),
                          gas_density);
    }
}

/* Returns the largest of them. */
static float gather_component_speeds(const Projection *projection) {
    Domain *domain = projection->domain;
    float largest = 0;
    domain_finish(domain);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        domain->component_speed[axis] =
            rows_largest(&domain->grid, field_nodes(domain, FIELD_VELOCITY + axis),
                         projection->row_max_speeds[axis]);
        largest = MAX(largest, domain->component_speed[axis]);
    }
    domain->knows_component_speeds = true;
    return largest;
}

/* The projection's own kernel finds them, with no gradient, so that a run that is resumed gets the
 * same bits as one that went on. */
void measure_component_speeds(const Projection *projection) {
    Domain *domain = projection->domain;
    const Output unused = {.values = scratch_borrow(&domain->state, "copy of the velocity")};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        subtract_gradient(projection, axis, field_array(domain, FIELD_PRESSURE), 0, unused, NULL);
    }
    scratch_return(&domain->state, unused.values);
    gather_component_speeds(projection);
}

static PoissonProgress project_dry_air(Projection *projection, const Objects *objects,
                                       const flue_settings *settings, PressureWeights weights,
                                       flue_stats *stats) {
    Domain *domain = projection->domain;
    follow_solids(projection);
    const bool has_volume_sources = swelling_of(domain, settings).values ||
                                    domain->boundary.has_inflow || any_obstacle_moved(objects);
    const PoissonOptions options = projection_options(projection, settings);
    PoissonProgress progress = {0};
    const float *gas_density = varying_density(domain, settings);
    if (gas_density) {
        begin_inertia(&projection->poisson, domain);
    }
    float *x = scratch_borrow(&domain->state, "pressure change");
    float *b = scratch_borrow(&domain->state, "divergence");
    for (int round = 0; round < MOST_REFINEMENTS; round++) {
        find_divergence(projection, settings, weights.applied, b);
        if (has_volume_sources) {
            stats->warnings |= balance_sealed_regions(&projection->regions, domain, b);
        }
        poisson_solve(&projection->poisson, x, b, &options, &progress);
        apply_solution(projection, x, b, weights, gas_density);
        domain->max_speed = gather_component_speeds(projection);
        if (progress.converged || progress.iterations >= settings->max_iterations) {
            break;
        }
        weights.old = 1; /* the next round adds to this one's pressure */
    }
    scratch_return(&domain->state, b);
    scratch_return(&domain->state, x);
    if (gas_density) {
        end_inertia(&projection->poisson, domain);
    }
    return progress;
}

/* Liquids drag the air for dt. */
static void remove_divergence(Projection *projection, const Objects *objects,
                              const flue_settings *settings, PressureWeights weights, float dt,
                              flue_stats *stats) {
    Domain *domain = projection->domain;
    PoissonProgress progress;
    domain_charge_to(domain, FLUE_STAGE_PROJECT);
    if (is_beside_liquids(present_fields(domain))) {
        progress = project_beside_liquids(projection, objects, settings, weights, dt);
        domain->max_speed = gather_component_speeds(projection);
    } else {
        progress = project_dry_air(projection, objects, settings, weights, stats);
    }
    stats->iterations += progress.iterations;
    stats->divergence = MAX(stats->divergence, progress.residual / progress.reference);
    stats->warnings |= progress.converged ? 0 : FLUE_WARN_UNCONVERGED;
}

void project(Projection *projection, const Objects *objects, const flue_settings *settings,
             float pressure_weight, flue_stats *stats) {
    const PressureWeights weights = {
        .applied = pressure_weight, .old = pressure_weight, .change = 1};
    const float dt = (float)(objects->step_end - objects->step_start);
    remove_divergence(projection, objects, settings, weights, dt, stats);
}

void project_impulse(Projection *projection, const Objects *objects, const flue_settings *settings,
                     flue_stats *stats) {
    const PressureWeights weights = {.applied = 0, .old = 1, .change = 0};
    remove_divergence(projection, objects, settings, weights, 0, stats);
}
