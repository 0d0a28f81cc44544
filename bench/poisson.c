/* The pressure solve alone, from zero, on the whole right-hand side of a developed plume's step. */
#include "bench/cases.h"

#include "engine/api/sim.h"
#include "engine/fluid/advection.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/projection.h"
#include "engine/poisson/solve.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/formats/plot.h"
#include "tools/lib/system/clock.h"

#include <math.h>
#include <stdlib.h>

/* One case is set up at a time. Both arrays stay borrowed until its simulation is destroyed. */
static struct { float *x, *b; } poisson;

/* Takes a step as far as the projection, with no pressure reused. */
static void pose_problem(void *context) {
    const Stepper *stepper = context;
    flue_sim *sim = stepper->sim;
    Domain *domain = &sim->gas.domain;
    advect(domain, &sim->gas.transport, &sim->settings, (AdvectionStep){.dt = (float)stepper->dt});
    const ForceStep step = {.time = sim->gas.time,
                            .dt = (float)stepper->dt,
                            .parts = 1,
                            .confinement = &sim->gas.confinement};
    apply_forces(domain, &sim->settings, &step);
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
    if (!progress.converged && options.tolerance > 0) { /* the plot of accuracy asks for 0 */
        stepper->has_failed = true;
        set_problem(stepper->problem, RUN_FAILED, "the solve stopped above its tolerance, at %.1e",
                    stepper->total.divergence);
    }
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

const Method poisson_method = {.set_up = set_up, .run = run, .tear_down = stepper_finish};

/* The least of several attempts, or one attempt if they are long. */
static double best_seconds(Stepper *stepper, int iterations) {
    const int attempts = iterations < 1000 ? 9 : 1;
    double least = INFINITY;
    stepper->sim->settings.max_iterations = iterations;
    for (int attempt = 0; attempt < attempts; attempt++) {
        const double start = seconds_now();
        run(stepper);
        least = fmin(least, seconds_now() - start);
    }
    return least;
}

bool plot_accuracy(const char *path, Problem *problem) {
    enum { MOST_CYCLES = 5, MOST_SWEEPS = 1 << 14 };
    static const char *const names[] = {[FLUE_PRESSURE_JACOBI] = "Jacobi",
                                        [FLUE_PRESSURE_GAUSS_SEIDEL] = "Gauss-Seidel",
                                        [FLUE_PRESSURE_MULTIGRID] = "multigrid"};
    static Plot plot = {.title = "Time to accuracy: the 512 x 512 plume's pressure, from zero",
                        .labels = {"milliseconds", "relative residual"},
                        .is_logarithmic = {true, true}};
    Stepper *stepper = set_up(&(Case){.dim = 2, .size = 512}, problem);
    CHECK(stepper);
    stepper->sim->settings.tolerance = 0;
    for (int method = 0; method < COUNT_OF(names); method++) {
        const bool is_multigrid = method == FLUE_PRESSURE_MULTIGRID;
        stepper->sim->settings.pressure = method;
        for (int iterations = 1; iterations <= (is_multigrid ? MOST_CYCLES : MOST_SWEEPS);) {
            const double seconds = best_seconds(stepper, iterations);
            plot_add(&plot, names[method], 1e3 * seconds, stepper->total.divergence);
            iterations = is_multigrid ? iterations + 1 : 2 * iterations;
        }
    }
    stepper_finish(stepper);
    return plot_write(&plot, path, problem);
}

static bool dump(const Stepper *stepper, const char *path, Problem *problem) {
    const Grid *grid = &stepper->sim->gas.domain.grid;
    Array array = {.dimensions = grid->dim,
                   .count = {grid->cells[0], grid->cells[1], grid->cells[2]}};
    CHECK(array.values = allocate(array_size(&array), sizeof(float), problem));
    float *next = array.values;
    for (int z = 0; z < grid->cells[2]; z++) {
        for (int y = 0; y < grid->cells[1]; y++) {
            for (int x = 0; x < grid->cells[0]; x++) {
                *next++ = poisson.b[grid_split_index(grid, x, y, z)];
            }
        }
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
        Stepper *stepper = set_up(&(Case){.dim = dim, .size = standard_plume_size(dim)}, problem);
        CHECK(stepper);
        const bool ok = dump(stepper, path, problem);
        flue_destroy(stepper->sim);
        free(stepper);
        CHECK(ok);
    }
    return true;
}
