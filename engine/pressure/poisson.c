#include "engine/pressure/poisson.h"

#include "engine/pressure/multigrid.h"

#include <math.h>

/* Undamped, and with pressure carried, an odd number of sweeps grows a checkerboard. */
#define JACOBI_DAMPING 0.8f
#define SLOW_CYCLE 0.3    /* a cycle that leaves more than this is helped by conjugate gradients */
#define USELESS_CYCLE 0.8 /* without solids, only rounding makes a cycle leave more than this */

enum { SWEEPS_PER_CHECK = 8 };
enum { JACOBI_NEXT = POISSON_B + 1 };
enum { CG_CORRECTION = POISSON_B + 1, CG_DIRECTION, CG_RESPONSE };

static double finish_sum(flue_sim *sim, int rows) {
    chain_finish(&sim->chain);
    return rows_sum(&sim->grid, grid_box(&sim->grid), sim->rows[rows]);
}

/* out = b - L x, where `out` and `b` may be NULL. Leaves its squares in ROW_SUM. */
static void residual(flue_sim *sim, float *out, const float *x, const float *b) {
    const ResidualArgs args = {&sim->levels.level[0].laplacian, x, b, out, sim->rows[ROW_SUM]};
    RUN(sim, residual, args, .box = grid_box(&sim->grid), .reach = 1, .near = CUT_DISTANCE);
}

static void measure(flue_sim *sim, Solve *solve) {
    residual(sim, NULL, array_of(sim, POISSON_X), array_of(sim, POISSON_B));
    solve->residual = sqrt(finish_sum(sim, ROW_SUM));
    if (solve->scale == 0) {
        /* Uniform flow has nothing but rounding to remove, and that is relative to its speed. */
        const double noise = 1e-6 * (double)sim->progress.fastest + 1e-12;
        const double floor = noise * sqrt(box_volume(grid_box(&sim->grid)));
        solve->scale = fmax(sqrt(finish_sum(sim, ROW_SQUARES)), floor);
    }
}

bool poisson_converged(const flue_sim *sim, const Solve *solve) {
    return solve->residual <= (double)sim->settings.tolerance * solve->scale;
}

static bool should_go_on(const flue_sim *sim, const Solve *solve) {
    return !poisson_converged(sim, solve) && !solve->stalled &&
           solve->iterations < sim->settings.max_iterations;
}

static void solve_by_sweeps(flue_sim *sim, Solve *solve) {
    const Level *top = sim->levels.level;
    const bool jacobi = sim->settings.pressure == FLUE_PRESSURE_JACOBI;
    const float *b = array_of(sim, POISSON_B);
    if (jacobi) {
        clear_solution(sim, top, array_of(sim, JACOBI_NEXT));
    }
    do {
        const int sweeps = MIN(SWEEPS_PER_CHECK, sim->settings.max_iterations - solve->iterations);
        for (int k = 0; k < sweeps; k++, solve->iterations++) {
            float *x = array_of(sim, POISSON_X);
            if (jacobi) {
                sweep(sim, top, array_of(sim, JACOBI_NEXT), x, b, JACOBI_DAMPING);
                state_swap(&sim->state, POISSON_X, JACOBI_NEXT);
            } else {
                sweep(sim, top, x, x, b, 1);
            }
        }
        measure(sim, solve);
    } while (should_go_on(sim, solve));
}

static double dot(flue_sim *sim, const float *a, const float *b) {
    const ReduceArgs args = {a, b, sim->rows[ROW_SUM]};
    RUN(sim, sum, args, .box = grid_split_box(&sim->grid));
    return finish_sum(sim, ROW_SUM);
}

/* out = a + weight b */
static void add_scaled(flue_sim *sim, Output out, const float *a, double weight, const float *b) {
    const BlendArgs args = {out.field, a, b, 1, (float)weight, -1e30f, 1e30f};
    RUN(sim, blend, args, .box = grid_split_box(&sim->grid), .out = {out});
}

/* Coarse levels cannot see a thin wall, which leaves a few errors that cycles barely touch. The
 * cycle is not symmetric, so this is the flexible form (Notay, 2000). */
static void solve_by_conjugate_gradients(flue_sim *sim, Solve *solve) {
    const Level *top = sim->levels.level;
    float *x = array_of(sim, POISSON_X), *r = array_of(sim, POISSON_B);
    float *z = array_of(sim, CG_CORRECTION), *d = array_of(sim, CG_DIRECTION);
    float *q = array_of(sim, CG_RESPONSE); /* -L d */
    residual(sim, r, x, r);
    for (double curvature = 0; should_go_on(sim, solve); solve->iterations++) {
        clear_solution(sim, top, z);
        v_cycle(sim, top, z, r);
        const double overlap = curvature > 0 ? dot(sim, z, q) / curvature : 0;
        add_scaled(sim, (Output){d, &top->split}, z, -overlap, curvature > 0 ? d : NULL);
        residual(sim, q, d, NULL);
        curvature = dot(sim, d, q);
        solve->stalled = !(curvature > 0 && isfinite(curvature));
        if (!solve->stalled) {
            const double length = -dot(sim, d, r) / curvature;
            add_scaled(sim, (Output){x, NULL}, x, length, d);
            add_scaled(sim, (Output){r, NULL}, r, length, q);
            solve->residual = sqrt(dot(sim, r, r));
        }
    }
}

static void solve_by_multigrid(flue_sim *sim, Solve *solve) {
    double before = INFINITY;
    do {
        v_cycle(sim, sim->levels.level, array_of(sim, POISSON_X), array_of(sim, POISSON_B));
        solve->iterations++;
        measure(sim, solve);
        if (sim->grid.row_distance && solve->residual > SLOW_CYCLE * before) {
            solve_by_conjugate_gradients(sim, solve);
            return;
        }
        solve->stalled = solve->residual > USELESS_CYCLE * before;
        before = solve->residual;
    } while (should_go_on(sim, solve));
}

void poisson_solve(flue_sim *sim, Solve *solve) {
    solve->stalled = false;
    clear_solution(sim, sim->levels.level, array_of(sim, POISSON_X));
    if (sim->settings.pressure == FLUE_PRESSURE_MULTIGRID) {
        solve_by_multigrid(sim, solve);
    } else {
        solve_by_sweeps(sim, solve);
    }
}
