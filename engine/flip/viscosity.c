/* One step of backward Euler for
 *
 *   density du/dt = div (mu (grad u + grad u^T)) + div (elastic stress),
 *
 * with no traction on the surface, and no slip on solids or on sides that are walls. The full
 * tensor leaves a rigid turn alone, which is what lets a thread of honey buckle and coil. The
 * system is solved by conjugate gradients; kernels/flip/viscosity.c has its terms. */
#include "engine/flip/viscosity.h"

#include "engine/core/numbers.h"
#include "engine/flip/elasticity.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/births.h"
#include "engine/liquid/taps.h"

/* The error to leave, as a fraction of the velocity and of the first residual. */
#define VISCOUS_TOLERANCE 3e-3

/* A residual below this fraction of the velocity, or of the first one, is rounding. */
#define ROUNDING 1e-6

/* However thick a liquid is, it needs a few iterations for each cell of its length. One that is cut
 * short has still lost energy, so the step stays stable. */
enum { ITERATIONS_PER_CELL = 12 };

/* Cells round the particles' box that hold every unknown and its neighbours. */
enum { STRESS_MARGIN = 2 };

typedef struct ViscousSolve {
    const Substep *step;
    Box nodes; /* of every stagger */
    Materials materials;
    Supports supports;
    ViscousSystem system;
} ViscousSolve;

static int edge_count(int dim) {
    return dim * (dim - 1) / 2;
}

bool resists_shear(const Liquids *liquids) {
    bool resists = false;
    for (int number = 0; number < liquids->count; number++) {
        resists |= liquids->material[number].viscosity > 0;
    }
    return resists || is_any_elastic(liquids);
}

/* The system, whose responses and extents come only once the volumes and the stresses have been
 * returned. */
int stress_scratch(const Liquids *liquids) {
    const int dim = liquids_dim(liquids);
    const int for_terms = 1 + (liquids->count > 1 ? 2 : 0);
    const int passing =
        MAX(MAX(dim + 1, for_terms), is_any_elastic(liquids) ? 1 + ELASTIC_SCRATCH : 0);
    return resists_shear(liquids) ? 1 + edge_count(dim) + 4 * dim + passing : 0;
}

static void borrow_system(ViscousSolve *solve) {
    State *state = &solve->step->domain->state;
    ViscousSystem *system = &solve->system;
    const int dim = solve->step->domain->grid.dim;
    system->normal_weight = scratch_borrow(state, "weight of normal stress");
    for (int edge = 0; edge < edge_count(dim); edge++) {
        system->shear_weight[edge] = scratch_borrow(state, "weight of shear stress");
    }
    for (int axis = 0; axis < dim; axis++) {
        system->velocity[axis] = grid_velocity(solve->step, axis).values;
        system->mass[axis] = scratch_borrow(state, "mass");
        system->inverse_diagonal[axis] = scratch_borrow(state, "inverse diagonal");
        system->residual[axis] = scratch_borrow(state, "residual");
        system->direction[axis] = scratch_borrow(state, "search direction");
    }
}

static void return_system(const ViscousSolve *solve) {
    State *state = &solve->step->domain->state;
    const ViscousSystem *system = &solve->system;
    scratch_return(state, system->normal_weight);
    for (int k = 0; k < 3; k++) {
        scratch_return(state, system->shear_weight[k]);
        scratch_return(state, system->mass[k]);
        scratch_return(state, system->inverse_diagonal[k]);
        scratch_return(state, system->residual[k]);
        scratch_return(state, system->direction[k]);
        scratch_return(state, system->response[k]);
    }
}

/* Runs a kernel on the system's nodes. The Stage's other members follow. */
#define RUN_ON_NODES(solve, kernel, args, ...) \
    RUN((solve)->step->domain, flip->kernel, args, .box = (solve)->nodes, \
        .side_output = row_results(&(solve)->step->domain->grid, (args).row_sums), __VA_ARGS__)

static double finish_sum(const ViscousSolve *solve) {
    const Domain *domain = solve->step->domain;
    domain_finish(domain);
    return rows_sum(&domain->grid, solve->nodes, domain->row_sums);
}

/* Returns the sum of mass u^2. */
static double weigh_terms(const ViscousSolve *solve, float *volume) {
    Domain *domain = solve->step->domain;
    const Halo zero = halo_zero(domain->grid.cells);
    const ViscousSetupArgs args = {
        .system = solve->system,
        .supports = &solve->supports,
        .level_set = field_array(domain, FIELD_LIQUID_DISTANCE),
        .volume = volume,
        .density = borrow_property(solve->step, solve->materials.density),
        .viscosity = borrow_property(solve->step, solve->materials.viscosity),
        .row_sums = domain->row_sums};
    RUN(domain, flip->weigh_centers, args,
        .box = cells_near_liquid(solve->step->liquids, STRESS_MARGIN + 1),
        .cut_distance = CUT_DISTANCE,
        .out = {{.values = volume, .halo = &zero},
                {.values = solve->system.normal_weight, .halo = &zero}});
    RUN_ON_NODES(solve, weigh_edges, args, .reach = 1, .cut_distance = CUT_DISTANCE);
    RUN_ON_NODES(solve, weigh_faces, args, .reach = 1, .cut_distance = CUT_DISTANCE);
    scratch_return(&domain->state, args.viscosity.values);
    scratch_return(&domain->state, args.density.values);
    return finish_sum(solve);
}

typedef struct SpoutArgs {
    const ViscousSystem *system;
    const Grid *grid;
    Spout spout;
} SpoutArgs;

static void hold_faces_in_spout(const void *context, const Span *span) {
    const SpoutArgs *args = context;
    const ViscousSystem *system = args->system;
    FOR_CELLS (span, at, i) {
        for (int axis = 0; axis < 3 && system->velocity[axis]; axis++) {
            float point[3];
            grid_cell_center(args->grid, at, point);
            point[axis] -= 0.5f;
            if (system->inverse_diagonal[axis][i] > 0 &&
                shape_distance(&args->spout.shape, args->grid->dim, point) <= 0) {
                system->inverse_diagonal[axis][i] = 0;
                system->velocity[axis][i] = system->direction[axis][i] = args->spout.velocity[axis];
            }
        }
    }
}

/* A tap is a nozzle, which bears the weight of the thread that hangs from it. */
static void hold_taps(const ViscousSolve *solve) {
    const Liquids *liquids = solve->step->liquids;
    const Domain *domain = liquids->domain;
    const double time = solve->step->time;
    FOR_OBJECTS (object, liquids->objects) {
        if (object->kind == FLUE_KIND_TAP &&
            is_open_between(object, time, time + (double)solve->step->dt)) {
            const SpoutArgs args = {.system = &solve->system,
                                    .grid = &domain->grid,
                                    .spout = spout_of(liquids, object)};
            const Box bounds = shape_box(&args.spout.shape, domain->grid.dim, 1);
            RUN_FUNCTION(domain, hold_faces_in_spout, "hold taps", args,
                         .box = box_intersection(bounds, solve->nodes));
        }
    }
}

/* For the sum of residual^2 / diagonal. A smooth error has only the mass to show it, and not the
 * whole diagonal, so a thicker liquid needs a smaller residual. */
static double target_for(const ViscousSolve *solve, double energy, double first) {
    const double smooth = energy / (1 + (double)solve->materials.stiffest);
    return MAX(VISCOUS_TOLERANCE * VISCOUS_TOLERANCE * MIN(smooth, first),
               ROUNDING * ROUNDING * MAX(smooth, first));
}

static int iteration_limit(const ViscousSolve *solve) {
    int length = 0;
    for (int axis = 0; axis < 3; axis++) {
        length += solve->nodes.high[axis] - solve->nodes.low[axis];
    }
    return ITERATIONS_PER_CELL * length;
}

/* A few drops of spray can make the particles' box far larger than the liquid. */
static Box rows_with_unknowns(const ViscousSolve *solve, const float *extents) {
    const Box all = solve->nodes;
    Box rows = {0};
    for (int z = all.low[2]; z < all.high[2]; z++) {
        for (int y = all.low[1]; y < all.high[1]; y++) {
            if (extents[grid_index(&solve->step->domain->grid, all.low[0], y, z) + 1] > 0) {
                rows = box_union(
                    rows, (Box){.low = {all.low[0], y, z}, .high = {all.high[0], y + 1, z + 1}});
            }
        }
    }
    return rows;
}

static void iterate(ViscousSolve *solve, double energy) {
    Domain *domain = solve->step->domain;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        solve->system.response[axis] = scratch_borrow(&domain->state, "response");
    }
    ViscousStepArgs args = {.system = solve->system,
                            .extents = scratch_borrow(&domain->state, "extents"),
                            .row_sums = domain->row_sums};
    RUN_ON_NODES(solve, viscous_start, args, .reach = 1);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        fill_array(domain, solve->system.direction[axis], 0, solve->nodes);
    }
    double square = finish_sum(solve);
    solve->nodes = rows_with_unknowns(solve, args.extents);
    double last_square = 0;
    const double target = target_for(solve, energy, square);
    for (int k = 0; square > target && k < iteration_limit(solve); k++) {
        args.weight = k == 0 ? 0 : (float)(square / last_square);
        RUN_ON_NODES(solve, viscous_turn, args, .reach = 0);
        RUN_ON_NODES(solve, viscous_respond, args, .reach = 1);
        args.weight = (float)(square / finish_sum(solve));
        if (!(args.weight > 0 && isfinite(args.weight))) {
            break;
        }
        RUN_ON_NODES(solve, viscous_descend, args, .reach = 0);
        last_square = square;
        square = finish_sum(solve);
    }
    scratch_return(&domain->state, args.extents);
}

void apply_stresses(const Substep *step) {
    Domain *domain = step->domain;
    ViscousSolve solve = {.step = step,
                          .nodes = cells_near_liquid(step->liquids, STRESS_MARGIN),
                          .materials = materials_of(step),
                          .supports = supports_of(domain)};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        solve.nodes = nodes_of_cells(solve.nodes, axis);
    }
    borrow_system(&solve);
    float *volume = scratch_borrow(&domain->state, "volume of liquid");
    const double energy = weigh_terms(&solve, volume);
    hold_taps(&solve);
    if (is_any_elastic(step->liquids)) {
        const ElasticForceArgs args = {.system = solve.system, .supports = &solve.supports};
        add_elastic_force(step, args, volume, solve.nodes);
    }
    scratch_return(&domain->state, volume);
    iterate(&solve, energy);
    return_system(&solve);
}
