/* A Runge-Kutta trace is a straight one along the mean velocity of its path. That mean is a field,
 * found by advecting the velocity itself, so every stagger and every scalar shares the work:
 *
 *   euler  u(x)
 *   rk2    u(x - u dt / 2)
 *   rk4    (k1 + 2 k2 + 2 k3 + k4) / 6
 *
 * MacCormack's second trace runs downstream, along a mean of its own. */
#include "engine/fluid/traces.h"

#include "engine/core/numbers.h"
#include "engine/domain/solid_halo.h"

#include <math.h>

void add_trace_stage(Domain *domain, Stage stage, AdvectArgs args, int stagger,
                     const VelocityField *velocity, float dt) {
    const Grid *grid = &domain->grid;
    const Boundary *boundary = &domain->boundary;
    const float furthest = top_speed(domain) * fabsf(dt) / domain->cell_size; /* along any axis */
    const float slices = (float)grid->cells[grid->dim - 1];
    stage.grid = grid;
    stage.state = &domain->state;
    stage.row_distance = domain->row_distance;
    stage.box = boundary->nodes[stagger];
    stage.reach = (int)MIN(furthest, slices + 1) + 1;
    /* The distance to solids does not see across a periodic side, so there any row may meet one. */
    stage.cut_distance =
        grid_wraps_rows(grid) ? INFINITY : sqrtf((float)grid->dim) * furthest + TRACE_CLEARANCE;

    args.trace = (Trace){.dt_over_h = dt / domain->cell_size,
                         .stagger = stagger,
                         .reach = (float)stage.reach,
                         .solids = domain_solids(domain)};
    for (int axis = 0; axis < grid->dim; axis++) {
        args.trace.velocity[axis] = velocity->component[axis];
        args.trace.nodes[axis] = stage.box.high[axis];
        args.trace.low[axis] = boundary->trace_low[stagger][axis];
        args.trace.high[axis] = boundary->trace_high[stagger][axis];
        args.trace.periodic[axis] = grid->periodic[axis];
        stage.in.near[axis] = stagger == slab_axis(grid) || axis == slab_axis(grid)
                                  ? velocity->component[axis]
                                  : NULL;
    }
    /* Nothing clamps a trace along a periodic axis, so rounding may take it one node further. */
    stage.reach += grid->periodic[slab_axis(grid)];
    deepen_solid_halo(domain, stage.reach + 1);
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
}

static VelocityField own_velocity(const Domain *domain) {
    VelocityField velocity;
    for (int axis = 0; axis < 3; axis++) {
        velocity.component[axis] = field_array(domain, FIELD_VELOCITY + axis);
    }
    return velocity;
}

static VelocityField borrow_velocity(Domain *domain, const char *name) {
    VelocityField velocity = {0};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        velocity.component[axis] = scratch_borrow(&domain->state, name);
    }
    return velocity;
}

static void return_velocity(Domain *domain, const VelocityField *velocity) {
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(&domain->state, velocity->component[axis]);
    }
}

static Output component_output(const Domain *domain, const VelocityField *velocity, int axis) {
    return (Output){.values = velocity->component[axis],
                    .halo = &domain->boundary.ghosts[FIELD_VELOCITY + axis]};
}

/* out = u(x + along dt) */
static void sample_velocity(Domain *domain, const VelocityField *out, const VelocityField *along,
                            float dt) {
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const AdvectArgs args = {.count = 1,
                                 .field = {field_array(domain, FIELD_VELOCITY + axis)},
                                 .advected = {out->component[axis]},
                                 .decay_factor = {1}};
        const Stage stage = {.kernel = domain->runtime->kernels->advect,
                             .name = "advect",
                             .in.far = {args.field[0]},
                             .out = {component_output(domain, out, axis)}};
        add_trace_stage(domain, stage, args, axis, along, dt);
    }
}

/* out = a_weight a + b_weight b, kept within the top speed, which the traces' reach relies on. */
static void combine_velocities(const Domain *domain, const VelocityField *out,
                               const VelocityField *a, float a_weight, const VelocityField *b,
                               float b_weight) {
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const BlendArgs args = {.out = out->component[axis],
                                .a = a->component[axis],
                                .b = b->component[axis],
                                .a_weight = a_weight,
                                .b_weight = b_weight,
                                .low = -top_speed(domain),
                                .high = top_speed(domain)};
        RUN(domain, blend, args, .box = field_nodes(domain, FIELD_VELOCITY + axis),
            .out = {component_output(domain, out, axis)});
    }
}

static void find_rk4_mean(Domain *domain, const VelocityField *mean, float dt) {
    const VelocityField k1 = own_velocity(domain);
    const VelocityField k2 = borrow_velocity(domain, "Runge-Kutta slopes 2 and 4");
    const VelocityField k3 = borrow_velocity(domain, "Runge-Kutta slope 3");
    const VelocityField k4 = k2;
    sample_velocity(domain, &k2, &k1, dt / 2);
    combine_velocities(domain, mean, &k1, 1.0f / 6, &k2, 1.0f / 3);
    sample_velocity(domain, &k3, &k2, dt / 2);
    combine_velocities(domain, mean, mean, 1, &k3, 1.0f / 3);
    sample_velocity(domain, &k4, &k3, dt);
    combine_velocities(domain, mean, mean, 1, &k4, 1.0f / 6);
    return_velocity(domain, &k3);
    return_velocity(domain, &k2);
}

static VelocityField find_mean(Domain *domain, const flue_settings *settings, const char *name,
                               float dt) {
    const VelocityField mean = borrow_velocity(domain, name);
    if (settings->backtrace == FLUE_BACKTRACE_RK4) {
        find_rk4_mean(domain, &mean, dt);
    } else {
        const VelocityField velocity = own_velocity(domain);
        sample_velocity(domain, &mean, &velocity, dt / 2);
    }
    return mean;
}

Paths find_paths(Domain *domain, const flue_settings *settings, float dt) {
    if (settings->backtrace == FLUE_BACKTRACE_EULER) {
        return (Paths){.upstream = own_velocity(domain), .downstream = own_velocity(domain)};
    }
    Paths paths = {.upstream = find_mean(domain, settings, "mean velocity upstream", -dt),
                   .are_borrowed = true};
    if (settings->advection == FLUE_ADVECTION_MACCORMACK) {
        paths.downstream = find_mean(domain, settings, "mean velocity downstream", dt);
    }
    return paths;
}

void return_paths(Domain *domain, const Paths *paths) {
    if (paths->are_borrowed) {
        return_velocity(domain, &paths->upstream);
        return_velocity(domain, &paths->downstream);
    }
}

int paths_scratch_count(int dim, const flue_settings *settings) {
    if (settings->backtrace == FLUE_BACKTRACE_EULER) {
        return 0;
    }
    return settings->advection == FLUE_ADVECTION_MACCORMACK ? 2 * dim : dim;
}

int path_finding_scratch_count(int dim, const flue_settings *settings) {
    return settings->backtrace == FLUE_BACKTRACE_RK4 ? 2 * dim : 0;
}
