/* The velocity is advected along x, then y, then z, each time from a cubic through four nodes.
 *
 * All sweeps follow the velocity from the step's start, and always in that order. Alternating the
 * order from step to step, or following the velocity as the sweeps change it, lets vortices gain
 * energy at CFL 4. */
#include "engine/fluid/sweeps.h"

#include "engine/core/numbers.h"
#include "engine/domain/solid_halo.h"
#include "engine/fluid/forces.h"

#include <float.h>
#include <math.h>

/* A sweep of the scalars counts cells by their air, and earlier sweeps may have left some with less
 * than one volume. So it may go this much further than the top speed goes. */
#define THIN_AIR_ALLOWANCE 1.25f

/* The correction for the splitting is a Taylor series, which holds only for short steps, so it
 * moves a trace by no more than this many cells. With less, or with none, a tight vortex that
 * travels along a wall at CFL 3 to 4 can double its energy. With more, vortices lose more. */
#define LARGEST_CROSS_SHIFT 0.5f

/* A step counts as no longer than this, so that a whole number of cells fits in an int. */
#define LARGEST_CFL 1e6f

static int sweep_reach(const Domain *domain, int axis, int stagger, float dt_over_h) {
    const float speed = MAX(domain->component_speed[axis], domain->boundary.component_speed[axis]);
    float cells = speed * dt_over_h;
    if (stagger != CENTERS) {
        cells += LARGEST_CROSS_SHIFT;
    } else {
        cells *= THIN_AIR_ALLOWANCE;
    }
    return (int)MIN(cells, MAX_SWEEP_REACH - 1) + 1;
}

SweepAxis sweep_axis(const Domain *domain, int axis, int stagger, float dt) {
    const Boundary *boundary = &domain->boundary;
    const float dt_over_h =
        MIN(dt / domain->cell_size, LARGEST_CFL / MAX(top_speed(domain), FLT_MIN));
    SweepAxis along = {.axis = axis,
                       .nodes = boundary->nodes[stagger].high[axis],
                       .periodic = domain->grid.periodic[axis],
                       .reach = sweep_reach(domain, axis, stagger, dt_over_h),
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
    }
    stage->reads_whole_slice |= axis > 0;
    /* A row's distance covers all of the row, but does not see across a periodic side. */
    stage->cut_distance = axis == 0 ? CUT_DISTANCE : (float)nodes + CLOSED_LINK_DISTANCE;
    if (axis > 0 && grid->periodic[axis]) {
        stage->cut_distance = INFINITY;
    }
}

static SweepLimits sweep_limits(const Domain *domain, int axis, int stagger) {
    const Boundary *boundary = &domain->boundary;
    SweepLimits limits = {.stagger = stagger, .low = -INFINITY, .high = INFINITY};
    for (int up = 0; up < 2; up++) {
        limits.is_open[up] = boundary->kind[2 * axis + up] == FLUE_BOUNDARY_OPEN;
    }
    if (!domain->grid.periodic[axis]) {
        limits.low = limits.is_open[0] ? -INFINITY : boundary->trace_low[stagger][axis];
        limits.high = limits.is_open[1] ? INFINITY : boundary->trace_high[stagger][axis];
    }
    return limits;
}

static float *find_trace_speed(Domain *domain, int axis, float dt, bool is_independent) {
    const int field = FIELD_VELOCITY + axis;
    TraceSpeedArgs args = {.along = sweep_axis(domain, axis, axis, dt),
                           .limits = sweep_limits(domain, axis, axis),
                           .largest_cross_shift = LARGEST_CROSS_SHIFT,
                           .speed = scratch_borrow(&domain->state, "speed of the traces")};
    args.along.reach = (args.along.reach + 1) / 2; /* it looks only as far as the midpoint */
    for (int other = 0; other < 3; other++) {
        args.velocity[other] = field_array(domain, FIELD_VELOCITY + other);
    }
    Stage stage = {.kernel = domain->runtime->kernels->trace_speed,
                   .name = "trace_speed",
                   ON_DOMAIN(domain),
                   .box = field_nodes(domain, field),
                   .reach = 1,
                   .is_independent = is_independent,
                   .out = {{.values = args.speed, .halo = &domain->boundary.ghosts[field]}}};
    for (int other = 0; other < domain->grid.dim; other++) {
        const bool is_read_across = axis == slab_axis(stage.grid) || other == slab_axis(stage.grid);
        stage.in.near[other] = is_read_across ? args.velocity[other] : NULL;
    }
    stage.in.far[0] = args.velocity[axis];
    set_sweep_reach(&stage, axis, args.along.reach + 1);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    return args.speed;
}

/* A component on its way into the sweep along `axis`, which reads no other ghosts, or on its way
 * out of the last. */
static Output output_before(const Domain *domain, int axis, int component, float *values) {
    if (axis == domain->grid.dim) {
        return (Output){.values = values,
                        .halo = &domain->boundary.ghosts[FIELD_VELOCITY + component]};
    }
    return (Output){.values = values,
                    .halo = &domain->boundary.upstream_velocity_ghosts[component],
                    .skipped_axes = ALL_AXES_BUT(axis)};
}

/* Returns the scratch array that has the result. */
static float *sweep_component(Domain *domain, int component, int axis, const float *speed, float dt,
                              bool is_independent) {
    const int field = FIELD_VELOCITY + component;
    SweepArgs args = {.along = sweep_axis(domain, axis, component, dt),
                      .limits = sweep_limits(domain, axis, component),
                      .speed = speed,
                      .in = field_array(domain, field),
                      .out = scratch_borrow(&domain->state, "swept velocity")};
    Stage stage = {.kernel = domain->runtime->kernels->sweep,
                   .name = "sweep",
                   ON_DOMAIN(domain),
                   .box = field_nodes(domain, field),
                   .reach = component == domain->grid.dim - 1, /* for the speed below its faces */
                   .reads_whole_slice = true,
                   .is_independent = is_independent,
                   .out = {output_before(domain, axis + 1, component, args.out)}};
    stage.in.near[0] = speed;
    stage.in.far[0] = axis == slab_axis(stage.grid) ? args.in : NULL;
    set_sweep_reach(&stage, axis, args.along.reach + 2);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    return args.out;
}

/* Each component's result takes the place of the last one's input, which is still in cache. */
static void sweep_in_turn(Domain *domain, int axis, const float *speed, float dt) {
    for (int k = 0; k < domain->grid.dim; k++) {
        /* With the last component outermost, only the ends of the run lag behind the rest. */
        const int component = axis == 0 ? domain->grid.dim - 1 - k : k;
        const float *swept = sweep_component(domain, component, axis, speed, dt, false);
        scratch_keep_as(&domain->state, swept, FIELD_VELOCITY + component);
    }
}

/* The last axis reaches across slices, so there the components go side by side, in one pass. */
static void sweep_side_by_side(Domain *domain, int axis, const float *speed, float dt) {
    const float *swept[3] = {0};
    for (int component = 0; component < domain->grid.dim; component++) {
        swept[component] = sweep_component(domain, component, axis, speed, dt, component > 0);
    }
    for (int component = 0; component < domain->grid.dim; component++) {
        scratch_keep_as(&domain->state, swept[component], FIELD_VELOCITY + component);
    }
}

void sweep_velocity(Domain *domain, float dt, GasKick early) {
    const int last_axis = domain->grid.dim - 1;
    float *speed[3] = {0};
    deepen_solid_halo(domain, sweep_axis(domain, last_axis, last_axis, dt).reach + 3);
    for (int axis = last_axis; axis >= 0; axis--) {
        speed[axis] = find_trace_speed(domain, axis, dt, axis < last_axis);
    }
    for (int axis = 0; axis <= last_axis; axis++) {
        const Output out =
            output_before(domain, 0, axis, field_array(domain, FIELD_VELOCITY + axis));
        if (early.gas_density) {
            kick_gas_component(domain, axis, early, out, axis > 0);
        } else {
            kick_before_advection(domain, axis, early.pressure_weight, out, axis > 0);
        }
    }
    for (int axis = 0; axis < last_axis; axis++) {
        sweep_in_turn(domain, axis, speed[axis], dt);
        scratch_return(&domain->state, speed[axis]);
    }
    sweep_side_by_side(domain, last_axis, speed[last_axis], dt);
    scratch_return(&domain->state, speed[last_axis]);
}
