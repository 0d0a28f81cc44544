/* One kernel at a time over a whole grid, unfused. Its arguments are captured from a real step of
 * the developed plume with every effect switched on, so they are never out of date. */
#include "kernels/forces/kernels.h"
#include "bench/cases.h"
#include "engine/api/sim.h"
#include "kernels/fire/kernels.h"

#include <stdlib.h>
#include <string.h>

/* What a kernel does for each cell, in 2D and in 3D, as counted from its source. Those that carry
 * the scalars in flux form have no row, since their work depends on where the smoke is. Nor has a
 * curve's, which depends on its length, nor the stirring of flames. The physical model's are
 * counted for a cell with fuel in it. */
typedef struct Cost {
    const char *name;
    size_t offset;   /* of its entry in Kernels, or in its family's table */
    float arrays[2]; /* read or written */
    float flops[2];  /* additions, multiplications and comparisons */
    bool is_split;   /* only split advection runs it */
    bool is_force;
    bool is_fire;  /* only the physical model runs it */
    int32_t force; /* the FLUE_FORCE_ that runs it */
} Cost;

#define KERNEL(kernel, ...) \
    { .name = #kernel, .offset = offsetof(Kernels, kernel), __VA_ARGS__ }
#define FORCE_KERNEL(kernel, kind, ...) \
    { \
        .name = #kernel, .offset = offsetof(ForceKernels, kernel), .is_force = true, \
        .force = (kind), __VA_ARGS__ \
    }
#define FIRE_KERNEL(kernel, ...) \
    { .name = #kernel, .offset = offsetof(FireKernels, kernel), .is_fire = true, __VA_ARGS__ }
static const Cost costs[] = {
    KERNEL(advect, .arrays = {4, 5}, .flops = {32, 53}),
    KERNEL(predict, .arrays = {5, 6}, .flops = {39, 68}),
    KERNEL(correct, .arrays = {6, 7}, .flops = {37, 58}),
    KERNEL(trace_speed, .arrays = {3, 4}, .flops = {19, 25}, .is_split = true),
    KERNEL(sweep, .arrays = {3, 3}, .flops = {26, 26}, .is_split = true),
    KERNEL(kick, .arrays = {3, 3}, .flops = {4, 4}),
    KERNEL(accelerate, .arrays = {4, 4}, .flops = {10, 10}),
    KERNEL(curl, .arrays = {4, 7}, .flops = {12, 36}),
    KERNEL(confine, .arrays = {6, 10}, .flops = {22, 35}),
    KERNEL(noise, .arrays = {1, 1}, .flops = {4, 5}),
    KERNEL(swirl, .arrays = {5, 9}, .flops = {6, 18}),
    KERNEL(diffuse, .arrays = {3, 3}, .flops = {13, 17}),
    KERNEL(ignite, .arrays = {2, 2}, .flops = {4, 4}),
    KERNEL(burn, .arrays = {7, 7}, .flops = {33, 33}),
    KERNEL(radiate, .arrays = {2, 2}, .flops = {23, 23}),
    KERNEL(divergence, .arrays = {4, 5}, .flops = {16, 22}),
    KERNEL(relax, .arrays = {2, 2}, .flops = {4, 5}),
    KERNEL(residual, .arrays = {2, 2}, .flops = {10, 12}),
    KERNEL(restrict_residual, .arrays = {2.25f, 2.125f}, .flops = {9, 11}),
    KERNEL(prolong, .arrays = {2.25f, 2.125f}, .flops = {7, 8}),
    KERNEL(unsplit, .arrays = {2, 2}, .flops = {0, 0}),
    KERNEL(blend, .arrays = {2, 2}, .flops = {3, 3}),
    KERNEL(fill, .arrays = {1, 1}, .flops = {0, 0}),
    FORCE_KERNEL(push_gain, FLUE_FORCE_PUSH, .arrays = {6, 8}, .flops = {43, 62}),
    FORCE_KERNEL(vortex_gain, FLUE_FORCE_VORTEX, .arrays = {6, 8}, .flops = {80, 113}),
    FORCE_KERNEL(eddy_gain, FLUE_FORCE_TURBULENCE, .arrays = {5, 5}, .flops = {44, 61}),
    FORCE_KERNEL(impel, FLUE_FORCE_PUSH, .arrays = {6, 6}, .flops = {45, 45}),
    FIRE_KERNEL(find_warmth, .arrays = {2, 2}, .flops = {5, 5}),
    FIRE_KERNEL(weigh_gas, .arrays = {5, 5}, .flops = {11, 11}),
    FIRE_KERNEL(find_eddy_speed, .arrays = {6, 7}, .flops = {33, 60}),
    FIRE_KERNEL(mix_gas, .arrays = {9, 9}, .flops = {69, 101}),
    FIRE_KERNEL(react, .arrays = {14, 14}, .flops = {75, 75}),
    FIRE_KERNEL(gas_kick, .arrays = {4, 4}, .flops = {11, 11}),
    FIRE_KERNEL(face_weights, .arrays = {2, 2}, .flops = {3, 3}),
    FIRE_KERNEL(gas_divergence, .arrays = {6, 7}, .flops = {32, 46}),
    FIRE_KERNEL(relax_weighted, .arrays = {4, 5}, .flops = {8, 11.5f}),
    FIRE_KERNEL(residual_weighted, .arrays = {4, 5}, .flops = {14, 20}),
    FIRE_KERNEL(restrict_weighted, .arrays = {4.25f, 5.125f}, .flops = {13, 19}),
};

const char *kernel_name(int number) {
    return number < COUNT_OF(costs) ? costs[number].name : NULL;
}

/* A kernel gets no context of ours, so this is global. One case is set up at a time. */
static struct Captured {
    flue_sim *sim;
    const Cost *cost;
    Kernel *kernel;
    bool has_args;
    _Alignas(16) char args[MAX_ARGS];
} captured;

/* Stands in for the kernel, and keeps the arguments of its first call on the finest grid. */
static void capture_args(const void *args, const Span *span) {
    if (!captured.has_args && span->width >= captured.sim->gas.domain.grid.cells[0]) {
        memcpy(captured.args, args, MAX_ARGS);
        captured.has_args = true;
    }
    captured.kernel(args, span);
}

/* It acts everywhere, and has a drag. */
static bool add_force_for(flue_sim *sim, const Cost *cost, Problem *problem) {
    flue_force force;
    flue_force_init(&force);
    force.kind = cost->force;
    force.speed = 1;
    return !cost->is_force ||
           succeeded(flue_add_force(sim, NULL, &force, NULL), flue_message(sim), problem);
}

/* A trace of fuel is enough to run all of its kernels. */
static bool switch_to_physical_fire(flue_sim *sim, Problem *problem) {
    flue_settings settings = settings_of(sim);
    flue_stroke stroke;
    flue_stroke_init(&stroke);
    stroke.fuel = 1e-4f;
    stroke.radius = 2; /* the whole of the plume's box */
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    return succeeded(flue_set_settings(sim, &settings), flue_message(sim), problem) &&
           succeeded(flue_paint(sim, &stroke), flue_message(sim), problem);
}

static bool switch_everything_on(flue_sim *sim, const Cost *cost, Problem *problem) {
    if (cost->is_fire) {
        return switch_to_physical_fire(sim, problem);
    }
    flue_settings settings = settings_of(sim);
    flue_stroke stroke;
    flue_stroke_init(&stroke);
    stroke.fuel = cost->offset == offsetof(Kernels, radiate) ? 0 : 1; /* it runs with no fire */
    stroke.temperature = 1;
    settings.burn_rate = 1;
    settings.radiation = 1;
    settings.turbulence = 0.1f;
    settings.viscosity = 1e-8f;
    settings.advection = cost->is_split ? FLUE_ADVECTION_SPLIT : FLUE_ADVECTION_MACCORMACK;
    settings.backtrace = FLUE_BACKTRACE_RK2;
    return succeeded(flue_set_settings(sim, &settings), flue_message(sim), problem) &&
           succeeded(flue_paint(sim, &stroke), flue_message(sim), problem) &&
           add_force_for(sim, cost, problem);
}

/* The step has since reused the scratch arrays of an advection kernel, so it gets fields instead.
 */
static void renew_trace(flue_sim *sim, AdvectArgs *args) {
    for (int axis = 0; axis < sim->gas.domain.grid.dim; axis++) {
        args->trace.velocity[axis] = field_array(&sim->gas.domain, FIELD_VELOCITY + axis);
    }
    args->count = 1;
    args->field[0] = field_array(&sim->gas.domain, FIELD_DENSITY);
    args->advected[0] = field_array(&sim->gas.domain, FIELD_FUEL);
    args->limits[0] = field_array(&sim->gas.domain, FIELD_TEMPERATURE);
}

static void renew_sweep(flue_sim *sim, SweepArgs *args) {
    args->speed = field_array(&sim->gas.domain, FIELD_VELOCITY + args->along.axis);
    args->in = field_array(&sim->gas.domain, FIELD_VELOCITY + args->limits.stagger);
    args->out = field_array(&sim->gas.domain, FIELD_FUEL);
}

static void renew_trace_speed(flue_sim *sim, TraceSpeedArgs *args) {
    for (int axis = 0; axis < sim->gas.domain.grid.dim; axis++) {
        args->velocity[axis] = field_array(&sim->gas.domain, FIELD_VELOCITY + axis);
    }
    args->speed = field_array(&sim->gas.domain, FIELD_FUEL);
}

static bool capture_from_a_step(flue_sim *sim, const Cost *cost, double dt, Problem *problem) {
    const Kernels *real = sim->runtime.kernels;
    Kernels replaced = *real;
    ForceKernels forces = *real->forces;
    FireKernels fire = *real->fire;
    replaced.forces = &forces;
    replaced.fire = &fire;
    char *table = cost->is_force ? (char *)&forces : (char *)&replaced;
    table = cost->is_fire ? (char *)&fire : table;
    Kernel **entry = (Kernel **)(table + cost->offset);
    captured = (struct Captured){.sim = sim, .cost = cost, .kernel = *entry};
    *entry = capture_args;
    sim->runtime.kernels = &replaced;
    const flue_status status = flue_step(sim, dt, NULL);
    sim->runtime.kernels = real;
    CHECK(succeeded(status, flue_message(sim), problem));
    if (!captured.has_args) {
        return FAIL(problem, "the step did not run the kernel %s", cost->name);
    }
    if (captured.kernel == real->advect || captured.kernel == real->predict ||
        captured.kernel == real->correct) {
        renew_trace(sim, (AdvectArgs *)captured.args);
    } else if (captured.kernel == real->sweep) {
        renew_sweep(sim, (SweepArgs *)captured.args);
    } else if (captured.kernel == real->trace_speed) {
        renew_trace_speed(sim, (TraceSpeedArgs *)captured.args);
    }
    return true;
}

static void *set_up(const Case *self, Problem *problem) {
    const Case on_one_thread = {.dim = self->dim, .size = self->size, .threads = 1};
    double dt = 0;
    flue_sim *sim = developed_plume(&on_one_thread, &dt, problem);
    if (!sim || !switch_everything_on(sim, &costs[self->variant], problem) ||
        !capture_from_a_step(sim, &costs[self->variant], dt, problem) ||
        !succeeded(flue_set_threads(sim, self->threads), flue_message(sim), problem)) {
        flue_destroy(sim);
        return NULL;
    }
    return &captured;
}

static void add_stage(void *context) {
    flue_sim *sim = context;
    const Stage stage = {.kernel = captured.kernel,
                         .name = captured.cost->name,
                         .grid = &sim->gas.domain.grid,
                         .box = grid_box(&sim->gas.domain.grid)};
    chain_add(&sim->runtime.chain, &stage, captured.args, MAX_ARGS);
}

static void run(void *state) {
    (void)state;
    runtime_run(&captured.sim->runtime, cell_count(captured.sim), add_stage, captured.sim);
}

static Work tear_down(void *state) {
    (void)state;
    const double cells = cell_count(captured.sim);
    const int which = captured.sim->gas.domain.grid.dim - 2;
    const Work work = {.cells = cells,
                       .bytes = sizeof(float) * cells * captured.cost->arrays[which],
                       .flops = cells * captured.cost->flops[which],
                       .team = captured.sim->runtime.team.size};
    flue_destroy(captured.sim);
    return work;
}

const Method kernel_method = {.set_up = set_up, .run = run, .tear_down = tear_down};
