/* The pressure solve alone, from zero, on the whole right-hand side of a developed plume's step. */
#include "bench/cases.h"

#include "engine/fluid/advection.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/projection.h"
#include "engine/poisson/solve.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/formats/plot.h"

#include <stdlib.h>

static struct { float *x, *b; } poisson;

static void pose_problem(flue_sim *sim, void *dt) {
    advect(sim, (float)*(double *)dt, 0);
    apply_forces(sim, (float)*(double *)dt, 0);
    poisson.x = scratch_borrow(&sim->state, "solution");
    poisson.b = scratch_borrow(&sim->state, "right-hand side");
    find_divergence(sim, 0, poisson.b);
}

static void solve_from_zero(flue_sim *sim, void *context) {
    flue_stats *total = context;
    const PoissonOptions options = {.method = sim->settings.pressure,
                                    .tolerance = sim->settings.tolerance,
                                    .max_iterations = sim->settings.max_iterations,
                                    .reference_squares = sim->rows[ROW_SQUARES]};
    PoissonProgress solve = {0};
    poisson_solve(&sim->poisson, poisson.x, poisson.b, &options, &solve);
    total->substeps++;
    total->iterations += solve.iterations;
    total->divergence = solve.residual / solve.reference;
}

static void *set_up(const Case *self, Problem *problem) {
    Stepper *stepper = step_method.set_up(self, problem);
    if (stepper) {
        sim_run(stepper->sim, cell_count(stepper->sim), pose_problem, &stepper->dt);
        stepper->total = (flue_stats){.threads = info_of(stepper->sim).threads, .seconds = 1};
    }
    return stepper;
}

static void run(void *state) {
    Stepper *stepper = state;
    sim_run(stepper->sim, cell_count(stepper->sim), solve_from_zero, &stepper->total);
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
    const Grid *grid = &stepper->sim->grid;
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
