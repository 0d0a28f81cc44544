/* A face of a cell that is in a liquid is closed, and has the liquid's velocity. Those faces change
 * in every step, and may seal any number of pockets of air. So this uses the solver that the
 * liquids do, with every cell as an unknown. It takes what flows into a pocket as compressing all
 * of it. */
#include "engine/fluid/wet_projection.h"

#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"
#include "engine/liquid/births.h"
#include "engine/liquid/taps.h"
#include "kernels/liquid/kernels.h"

#include <math.h>
#include <string.h>

/* Per cell that the air passes, for each unit of volume that spray fills. It is the drag of drops
 * that are as wide as a particle, with a coefficient of 0.7. */
#define SPRAY_DRAG (0.5f * PARTICLES_PER_AXIS)

/* Cells by which the liquid in a tap may reach beyond its shape. */
#define TAP_MARGIN 1.0f

static void wet_faces(const Domain *domain, const float *gas_density, int axis, float dt,
                      float *coefficient) {
    WetFacesArgs args = {.velocity = field_array(domain, FIELD_VELOCITY + axis),
                         .coefficient = coefficient,
                         .liquid_velocity = field_array(domain, FIELD_LIQUID_VELOCITY + axis),
                         .level = field_array(domain, FIELD_LIQUID_DISTANCE),
                         .fraction = field_array(domain, FIELD_LIQUID),
                         .gas_density = gas_density,
                         .axis = axis,
                         .spray_drag = SPRAY_DRAG * dt / domain->cell_size,
                         .last_face = (float)domain->grid.cells[axis],
                         .solids = domain_solids(domain)};
    for (int up = 0; up < 2; up++) {
        args.at_side[up] = domain->boundary.kind[2 * axis + up] == FLUE_BOUNDARY_OPEN ? 2 : 0;
    }
    RUN(domain, liquid->wet_faces, args, .box = grid_faces_across(&domain->grid, axis), .reach = 1,
        .cut_distance = CUT_DISTANCE);
}

typedef struct TapArgs {
    const Domain *domain;
    Spout spout;
    int axis;
} TapArgs;

static void stop_air_entering(const void *context, const Span *span) {
    const TapArgs *args = context;
    const Domain *domain = args->domain;
    const float *level = field_array(domain, FIELD_LIQUID_DISTANCE);
    const float speed = args->spout.velocity[args->axis];
    float *u = field_array(domain, FIELD_VELOCITY + args->axis);
    FOR_CELLS (span, at, i) {
        const bool is_wet[2] = {level[i - span->stride[args->axis]] < 0, level[i] < 0};
        if (is_wet[0] != is_wet[1] && is_wet[speed > 0]) {
            float face[3], ahead[3];
            grid_cell_center(&domain->grid, at, face);
            face[args->axis] -= 0.5f;
            memcpy(ahead, face, sizeof ahead);
            ahead[args->axis] += copysignf(TAP_MARGIN, speed);
            u[i] -=
                shape_meets_segment(&args->spout.shape, domain->grid.dim, face, ahead) ? speed : 0;
        }
    }
}

/* The liquid at the back of a tap moves away from the air, but leaves no room for it. So the tap's
 * own velocity is taken off the faces there. */
static void close_taps(const Liquids *liquids, int axis) {
    const Domain *domain = liquids->domain;
    const Objects *objects = liquids->objects;
    FOR_OBJECTS (object, objects) {
        if (object->kind == FLUE_KIND_TAP &&
            is_open_between(object, objects->step_start, objects->step_end)) {
            const TapArgs args = {
                .domain = domain, .spout = spout_of(liquids, object), .axis = axis};
            const Box near = shape_box(&args.spout.shape, objects->dim, TAP_MARGIN);
            RUN_FUNCTION(domain, stop_air_entering, "taps", args,
                         .box = box_intersection(near, field_nodes(domain, FIELD_VELOCITY + axis)),
                         .reach = 1);
        }
    }
}

/* x is a spare array until the solve. */
static PoissonProgress solve(const Projection *projection, const flue_settings *settings,
                             float pressure_weight, float *x) {
    Domain *domain = projection->domain;
    const Box cells = grid_box(&domain->grid);
    float *b = scratch_borrow(&domain->state, "divergence");
    find_divergence(projection, settings, pressure_weight, x);
    const UnsplitArgs unsplit = {.split = x, .half = domain->grid.half, .out = b};
    RUN(domain, unsplit, unsplit, .box = cells);
    domain_finish(domain);
    const double reference = sqrt(rows_sum(&domain->grid, cells, projection->row_squares));
    const FreeSurfaceOptions options = {
        .tolerance = settings->tolerance,
        .least_reference = MAX(reference, projection_options(projection, settings).least_reference),
        .max_iterations = settings->max_iterations};
    const PoissonProgress progress = free_surface_solve(projection->wet_solver, x, b, &options);
    scratch_return(&domain->state, b);
    return progress;
}

static void apply_change(const Projection *projection, const FreeSurfaceTerms *terms, float *x,
                         PressureWeights weights, const float *gas_density) {
    const Domain *domain = projection->domain;
    const Output pressure = field_output(domain, FIELD_PRESSURE);
    const BlendArgs sum = {.out = pressure.values,
                           .a = pressure.values,
                           .b = x,
                           .a_weight = weights.old,
                           .b_weight = weights.change,
                           .low = -VALUE_LIMIT,
                           .high = VALUE_LIMIT};
    RUN(domain, blend, sum, .box = grid_box(&domain->grid),
        .out = {pressure, {.values = x, .halo = pressure.halo}});
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const Output velocity = field_output(domain, FIELD_VELOCITY + axis);
        const KickDryArgs args = {.velocity = velocity.values,
                                  .row_max_speeds = projection->row_max_speeds[axis],
                                  .coefficient = terms->coefficient[axis],
                                  .x = x,
                                  .gas_density = gas_density,
                                  .axis = axis};
        RUN(domain, liquid->kick_dry, args, .box = field_nodes(domain, FIELD_VELOCITY + axis),
            .reach = 1, .out = {velocity});
    }
}

PoissonProgress project_beside_liquids(const Projection *projection, const Objects *objects,
                                       const flue_settings *settings, PressureWeights weights,
                                       float dt) {
    Domain *domain = projection->domain;
    State *state = &domain->state;
    float *unknowns = scratch_borrow(state, "level set of the air");
    float *x = scratch_borrow(state, "pressure change");
    const float *gas_density = varying_density(domain, settings);
    float *coefficient[3] = {0};
    FreeSurfaceTerms terms = {.level_set = unknowns};
    fill_array(domain, unknowns, -1, grid_box(&domain->grid));
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        terms.coefficient[axis] = coefficient[axis] = scratch_borrow(state, "dry faces");
        wet_faces(domain, gas_density, axis, dt, coefficient[axis]);
        close_taps(&(Liquids){.domain = domain, .objects = objects, .settings = settings}, axis);
    }
    free_surface_begin(projection->wet_solver, &terms);
    const PoissonProgress progress = solve(projection, settings, weights.applied, x);
    free_surface_end(projection->wet_solver);
    apply_change(projection, &terms, x, weights, gas_density);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        scratch_return(state, coefficient[axis]);
    }
    scratch_return(state, x);
    scratch_return(state, unknowns);
    return progress;
}
