/* One kernel at a time over a whole grid, unfused. Its arguments are caught from a real step of the
 * developed plume with every effect switched on, so they are never out of date. */
#include "bench/cases.h"
#include "engine/api/sim.h"

#include <stdlib.h>
#include <string.h>

/* Arrays read or written, and additions, multiplications and comparisons, per cell: in 2D, in 3D.
 */
#define KERNEL(name, ...) \
    { #name, offsetof(Kernels, name), __VA_ARGS__ }
static const struct Cost {
    const char *name;
    size_t offset;
    float arrays[2], flops[2];
} costs[] = {
    KERNEL(advect, {4, 5}, {32, 53}),
    KERNEL(predict, {5, 6}, {39, 68}),
    KERNEL(correct, {6, 7}, {37, 58}),
    KERNEL(kick, {3, 3}, {4, 4}),
    KERNEL(accelerate, {4, 4}, {10, 10}),
    KERNEL(curl, {4, 7}, {8, 30}),
    KERNEL(confine, {4, 7}, {14, 23}),
    KERNEL(noise, {1, 1}, {26, 42}),
    KERNEL(swirl, {5, 5}, {6, 6}),
    KERNEL(diffuse, {3, 3}, {13, 17}),
    KERNEL(ignite, {3, 3}, {10, 12}),
    KERNEL(burn, {7, 7}, {15, 15}),
    KERNEL(radiate, {2, 2}, {10, 10}),
    KERNEL(divergence, {4, 5}, {16, 22}),
    KERNEL(relax, {2, 2}, {4, 5}),
    KERNEL(residual, {2, 2}, {10, 12}),
    KERNEL(restrict_residual, {2.25f, 2.125f}, {9, 11}),
    KERNEL(prolong, {2.25f, 2.125f}, {7, 8}),
    KERNEL(unsplit, {2, 2}, {0, 0}),
    KERNEL(blend, {2, 2}, {3, 3}),
    KERNEL(fill, {1, 1}, {0, 0}),
};

const char *kernel_name(int number) {
    return number < COUNT_OF(costs) ? costs[number].name : NULL;
}

static struct Caught {
    flue_sim *sim;
    const struct Cost *cost;
    Kernel *kernel;
    bool has_args;
    _Alignas(16) char args[MAX_ARGS];
} caught;

static void catch_args(const void *args, const Span *span) {
    if (!caught.has_args && span->width >= caught.sim->gas.domain.grid.cells[0]) {
        memcpy(caught.args, args, MAX_ARGS);
        caught.has_args = true;
    }
    caught.kernel(args, span);
}

static bool switch_everything_on(flue_sim *sim, Problem *problem) {
    flue_settings settings = settings_of(sim);
    flue_stroke stroke;
    flue_stroke_init(&stroke);
    stroke.fuel = stroke.temperature = settings.burn_rate = settings.radiation = 1;
    settings.turbulence = 0.1f;
    settings.viscosity = 1e-8f;
    settings.backtrace = FLUE_BACKTRACE_RK2;
    return succeeded(flue_set_settings(sim, &settings), flue_message(sim), problem) &&
           succeeded(flue_paint(sim, &stroke), flue_message(sim), problem);
}

/* The step has since used their arrays for other things. */
static void renew_trace(flue_sim *sim, AdvectArgs *args) {
    for (int axis = 0; axis < sim->gas.domain.grid.dim; axis++) {
        args->trace.velocity[axis] = field_array(&sim->gas.domain, FIELD_VELOCITY + axis);
    }
    args->count = 1;
    args->field[0] = field_array(&sim->gas.domain, FIELD_DENSITY);
    args->advected[0] = field_array(&sim->gas.domain, FIELD_FUEL);
    args->limits[0] = field_array(&sim->gas.domain, FIELD_TEMPERATURE);
}

static void *set_up(const Case *self, Problem *problem) {
    double dt = 0;
    flue_sim *sim =
        developed_plume(&(Case){.dim = self->dim, .size = self->size, .threads = 1}, &dt, problem);
    if (!sim || !switch_everything_on(sim, problem)) {
        flue_destroy(sim);
        return NULL;
    }
    const Kernels *real = sim->runtime.kernels;
    Kernels spied = *real;
    Kernel **entry = (Kernel **)((char *)&spied + costs[self->variant].offset);
    caught = (struct Caught){.sim = sim, .cost = &costs[self->variant], .kernel = *entry};
    *entry = catch_args;
    sim->runtime.kernels = &spied;
    flue_step(sim, dt, NULL);
    sim->runtime.kernels = real;
    flue_set_threads(sim, self->threads);
    if (caught.kernel == real->advect || caught.kernel == real->predict ||
        caught.kernel == real->correct) {
        renew_trace(sim, (AdvectArgs *)caught.args);
    }
    return &caught;
}

static void add_stage(void *context) {
    flue_sim *sim = context;
    const Stage stage = {.kernel = caught.kernel,
                         .name = caught.cost->name,
                         .grid = &sim->gas.domain.grid,
                         .box = grid_box(&sim->gas.domain.grid)};
    chain_add(&sim->runtime.chain, &stage, caught.args, MAX_ARGS);
}

static void run(void *state) {
    (void)state;
    runtime_run(&caught.sim->runtime, cell_count(caught.sim), add_stage, caught.sim);
}

static Work tear_down(void *state) {
    (void)state;
    const double cells = cell_count(caught.sim);
    const int which = caught.sim->gas.domain.grid.dim - 2;
    const Work work = {cells, 4 * cells * caught.cost->arrays[which],
                       cells * caught.cost->flops[which], caught.sim->runtime.team.size};
    flue_destroy(caught.sim);
    return work;
}

const Method kernel_method = {set_up, run, tear_down};
