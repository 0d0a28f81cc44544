/* The pressure solve alone, from zero, on the whole right-hand side of a developed plume's step. */
#include "bench/cases.h"

#include "engine/api/sim.h"
#include "engine/fluid/advection.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/projection.h"
#include "engine/poisson/solve.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/formats/plot.h"

#include <stdlib.h>

/* One case is set up at a time. Both arrays stay borrowed until its simulation is destroyed. */
static struct { float *x, *b; } poisson;

/* Takes a step as far as the projection, with no pressure reused. */
static void pose_problem(void *context) {
    const Stepper *stepper = context;
    flue_sim *sim = stepper->sim;
    Domain *domain = &sim->gas.domain;
    advect(domain, &sim->settings, (float)stepper->dt, 0);
    apply_forces(domain, &sim->settings, sim->gas.time, (float)stepper->dt, 0);
    poisson.x = scratch_borrow(&domain->state, "solution");
    poisson.b = scratch_borrow(&domain->state, "right-hand side");
    find_divergence(&sim->gas.projection, &sim->settings, 0, poisson.b);
}

static void solve_from_zero(void *context) {
    Stepper *stepper = context;
    const Projection *projection = &stepper->sim->gas.projection;
    const PoissonOptions options = projection_options(projection, &stepper->sim->settings);
    PoissonProgress progress = {0};
    poisson_solve(&projection->poisson, poisson.x, poisson.b, &options, &progress);
    stepper->total.substeps++;
    stepper->total.iterations += progress.iterations;
    stepper->total.divergence = progress.residual / progress.reference;
}

static void *set_up(const Case *self, Problem *problem) {
    Stepper *stepper = step_method.set_up(self, problem);
    if (stepper) {
        runtime_run(&stepper->sim->runtime, cell_count(stepper->sim), pose_problem, stepper);
        stepper->total = (flue_stats){.threads = info_of(stepper->sim).threads, .seconds = 1};
    }
    return stepper;
}

static void run(void *state) {
    Stepper *stepper = state;
    runtime_run(&stepper->sim->runtime, cell_count(stepper->sim), solve_from_zero, stepper);
    stepper->frames++;
}

const Method poisson_method = {set_up, run, stepper_finish};

bool plot_accuracy(const char *path, Problem *problem) {
    static const char *const names[] = {"Jacobi", "Gauss-Seidel", "multigrid"};
    static Plot plot = {"Time to accuracy: the 512 x 512 plume's pressure, from zero",
                        {"milliseconds", "relative residual"},
                        {true, true}};
    Stepper *stepper = set_up(&(Case){.dim = 2, .size = 512}, problem);
    CHECK(stepper);
    flue_settings *settings = &stepper->sim->settings;
    settings->tolerance = 0;
    for (settings->pressure = 0; settings->pressure < COUNT_OF(names); settings->pressure++) {
        const bool is_multigrid = settings->pressure == FLUE_PRESSURE_MULTIGRID;
        for (int iterations = 1; iterations <= (is_multigrid ? 5 : 1 << 14);
             iterations += is_multigrid ? 1 : iterations) {
            double least = 1e9;
            settings->max_iterations = iterations;
            for (int attempt = 0; attempt < (iterations < 1000 ? 9 : 1); attempt++) {
                const double start = seconds_now();
                run(stepper);
                const double seconds = seconds_now() - start;
                least = MIN(least, seconds);
            }
            plot_add(&plot, names[settings->pressure], 1e3 * least, stepper->total.divergence);
        }
    }
    stepper_finish(stepper);
    return plot_write(&plot, path, problem);
}

static bool dump(const Stepper *stepper, const char *path, Problem *problem) {
    const Grid *grid = &stepper->sim->gas.domain.grid;
    Array array = {grid->dim, {grid->cells[0], grid->cells[1], grid->cells[2]}, NULL};
    CHECK(array.values = allocate(array_size(&array), sizeof(float), problem));
    for (int k = 0; k < (int)array_size(&array); k++) {
        const int x = k % grid->cells[0], row = k / grid->cells[0];
        array.values[k] = poisson.b[grid_index(grid, x / 2 + (x % 2 ? 0 : grid->half),
                                               row % grid->cells[1], row / grid->cells[1])];
    }
    const bool ok = npy_write(path, &array, problem);
    free(array.values);
    return ok;
}

bool dump_poisson(const char *folder, Problem *problem) {
    for (int dim = 2; dim <= 3; dim++) {
        char path[MAX_PATH];
        CHECK(make_folder(folder, problem) &&
              join_path(path, folder, dim == 2 ? "plume2d.npy" : "plume3d.npy", problem));
        Stepper *stepper = set_up(&(Case){.dim = dim, .size = dim == 2 ? 1024 : 128}, problem);
        CHECK(stepper);
        const bool ok = dump(stepper, path, problem);
        flue_destroy(stepper->sim);
        free(stepper);
        CHECK(ok);
    }
    return true;
}
