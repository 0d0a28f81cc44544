/* The velocity is advected along x, then y, then z, each time from a cubic through four nodes.
 *
 * All sweeps follow the velocity from the step's start, and always in that order. Alternating the
 * order from step to step, or following the velocity as the sweeps change it, lets vortices gain
 * energy at CFL 4. */
#include "engine/fluid/sweeps.h"

#include "engine/core/numbers.h"
#include "engine/fluid/forces.h"

#include <math.h>

SweepAxis sweep_axis(const Domain *domain, int axis, int stagger, float dt) {
    const Boundary *boundary = &domain->boundary;
    const float dt_over_h = dt / domain->cell_size;
    SweepAxis along = {.axis = axis,
                       .nodes = boundary->nodes[stagger].high[axis],
                       .periodic = domain->grid.periodic[axis],
                       .reach = (int)MIN(top_speed(domain) * dt_over_h, MAX_SWEEP_REACH - 1) + 1,
                       .dt_over_h = dt_over_h,
                       .solids = domain_solids(domain)};
    along.last = along.nodes - 1;
    if (!along.periodic) {
        along.first = (int)floorf(boundary->trace_low[stagger][axis]);
        along.last = (int)ceilf(boundary->trace_high[stagger][axis]);
    }
    return along;
}

void set_sweep_reach(Stage *stage, int axis, int nodes) {
    const Grid *grid = stage->grid;
    if (axis == grid->dim - 1) {
        stage->reach = MIN(nodes, grid->cells[axis] + 2);
    } else if (axis > 0) {
        stage->reach = MAX(stage->reach, 1);
    }
    /* A row's distance covers all of the row, but does not see across a periodic side. */
    stage->cut_distance = axis == 0 ? CUT_DISTANCE : (float)nodes + CLOSED_LINK_DISTANCE;
    if (axis > 0 && grid->periodic[axis]) {
        stage->cut_distance = INFINITY;
    }
}

/* The ghost of an open side is the wind. A trace may end there, but air that is leaving must not
 * feel it, so it is never one of a cubic's outer nodes. */
static SweepLimits sweep_limits(const Domain *domain, const SweepAxis *along, int stagger) {
    if (along->periodic) {
        return (SweepLimits){.stagger = stagger,
                             .low = -INFINITY,
                             .high = INFINITY,
                             .outer_low = -INFINITY,
                             .outer_high = INFINITY};
    }
    const Boundary *boundary = &domain->boundary;
    const int low_side = 2 * along->axis;
    return (SweepLimits){
        .stagger = stagger,
        .low = boundary->trace_low[stagger][along->axis],
        .high = boundary->trace_high[stagger][along->axis],
        .outer_low = (float)(along->first + (boundary->kind[low_side] == FLUE_BOUNDARY_OPEN)),
        .outer_high = (float)(along->last - (boundary->kind[low_side + 1] == FLUE_BOUNDARY_OPEN))};
}

static float *find_path(Domain *domain, int axis, float dt) {
    const int field = FIELD_VELOCITY + axis;
    PathArgs args = {.along = sweep_axis(domain, axis, axis, dt),
                     .path = scratch_borrow(&domain->state, "path of a sweep")};
    args.limits = sweep_limits(domain, &args.along, axis);
    args.along.reach = (args.along.reach + 1) / 2; /* it looks only as far as the midpoint */
    for (int other = 0; other < 3; other++) {
        args.velocity[other] = field_array(domain, FIELD_VELOCITY + other);
    }
    Stage stage = {.kernel = domain->runtime->kernels->path,
                   .name = "path",
                   ON_DOMAIN(domain),
                   .box = field_nodes(domain, field),
                   .reach = 1,
                   .out = {{.values = args.path, .halo = &domain->boundary.ghosts[field]}}};
    set_sweep_reach(&stage, axis, args.along.reach + 1);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    return args.path;
}

static void sweep_component(Domain *domain, int component, int axis, const float *path, float dt) {
    const int field = FIELD_VELOCITY + component;
    const Boundary *boundary = &domain->boundary;
    const bool is_last = axis == domain->grid.dim - 1;
    SweepArgs args = {.along = sweep_axis(domain, axis, component, dt),
                      .path = path,
                      .in = field_array(domain, field),
                      .out = scratch_borrow(&domain->state, "swept velocity")};
    args.limits = sweep_limits(domain, &args.along, component);
    Stage stage = {.kernel = domain->runtime->kernels->sweep,
                   .name = "sweep",
                   ON_DOMAIN(domain),
                   .box = field_nodes(domain, field),
                   .reach = component != axis,
                   .out = {{.values = args.out,
                            .halo = is_last ? &boundary->ghosts[field]
                                            : &boundary->upstream_velocity_ghosts[component]}}};
    set_sweep_reach(&stage, axis, args.along.reach + 2);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    scratch_keep_as(&domain->state, args.out, field);
}

void sweep_velocity(Domain *domain, float dt, float pressure_weight) {
    const int dim = domain->grid.dim;
    float *path[3] = {0};
    for (int axis = dim - 1; axis >= 0; axis--) {
        path[axis] = find_path(domain, axis, dt);
    }
    for (int axis = 0; axis < dim; axis++) {
        kick_before_advection(domain, axis, field_array(domain, FIELD_VELOCITY + axis),
                              pressure_weight);
    }
    for (int axis = 0; axis < dim; axis++) {
        for (int component = 0; component < dim; component++) {
            sweep_component(domain, component, axis, path[axis], dt);
        }
        scratch_return(&domain->state, path[axis]);
    }
}
