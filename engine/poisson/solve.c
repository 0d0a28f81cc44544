/* The iterations: Jacobi, Gauss-Seidel, or multigrid with conjugate gradients to fall back on. */
#include "engine/poisson/solve.h"

#include "engine/core/numbers.h"
#include "engine/poisson/multigrid.h"

#include <math.h>

/* Undamped Jacobi flips the sign of a checkerboard and never shrinks it, so a caller that reuses
 * each solution would see it grow. 4/5 is the textbook factor that smooths best in 2D. */
#define JACOBI_DAMPING 0.8f

/* A sound V-cycle leaves about a tenth of the residual. One that leaves more than this fraction has
 * met something that the coarse levels cannot see, and conjugate gradients take over. */
#define SLOW_CYCLE 0.3

/* On the plain Laplacian, only rounding makes a V-cycle leave more than this fraction. */
#define STALLED_CYCLE 0.8

/* How far above the tolerance a residual may be for a short cycle to finish the solve, with one
 * sweep and with two. On the benchmarks' fires and plumes it gains a fifth more than these. */
#define ONE_SWEEP_GAIN 5.0
#define TWO_SWEEP_GAIN_2D 11.0
#define TWO_SWEEP_GAIN_3D 17.0

/* Keeps the vectors of a diverging iteration finite. */
#define LARGEST_ENTRY 1e30f

enum {
    SWEEPS_PER_CHECK = 8, /* a check costs about as much as a sweep, and makes the threads wait */
    CONJUGATE_GRADIENT_VECTORS = 3
};

typedef struct Solve {
    const PoissonOperator *op;
    const Level *finest;
    const PoissonOptions *options;
    PoissonProgress *progress;
} Solve;

int poisson_scratch_count(int32_t method, bool has_terms) {
    if (method == FLUE_PRESSURE_JACOBI) {
        return 1;
    }
    return method == FLUE_PRESSURE_MULTIGRID && has_terms ? CONJUGATE_GRADIENT_VECTORS : 0;
}

static double finish_sum(const Solve *solve, const float *rows) {
    chain_finish(&solve->op->runtime->chain);
    return rows_sum(solve->finest->grid, grid_box(solve->finest->grid), rows);
}

/* out = b - L x, where `out` and `b` may be NULL. Its squares go to the operator's row sums. */
static void find_residual(const Solve *solve, float *out, const float *x, const float *b) {
    const ResidualArgs args = {.laplacian = &solve->finest->laplacian,
                               .x = x,
                               .b = b,
                               .out = out,
                               .row_squares = solve->op->row_sums};
    const Level *finest = solve->finest;
    const FloatRange squares = row_results(finest->grid, args.row_squares);
    if (has_weights(finest)) {
        const WeightedResidualArgs weighted = {.residual = args, .weights = finest->weights};
        RUN_ON_LEVEL(solve->op, finest, fire->residual_weighted, weighted,
                     .box = grid_box(finest->grid), .reach = 1, .in.near = {x},
                     .side_output = squares);
    } else {
        RUN_ON_LEVEL(solve->op, finest, residual, args, .box = grid_box(finest->grid), .reach = 1,
                     .in.near = {x}, .cut_distance = CUT_DISTANCE, .side_output = squares);
    }
}

static void set_reference(const Solve *solve, const float *row_squares) {
    solve->progress->reference =
        fmax(sqrt(finish_sum(solve, row_squares)), solve->options->least_reference);
}

static void record_residual(const Solve *solve, double square) {
    PoissonProgress *progress = solve->progress;
    progress->residual = sqrt(square);
    progress->converged =
        progress->residual <= (double)solve->options->tolerance * progress->reference;
}

static void measure_residual(const Solve *solve, const float *x, const float *b) {
    find_residual(solve, NULL, x, b);
    if (solve->progress->reference == 0 && solve->options->reference_squares) {
        set_reference(solve, solve->options->reference_squares);
    }
    record_residual(solve, finish_sum(solve, solve->op->row_sums));
}

static int iterations_left(const Solve *solve) {
    return solve->options->max_iterations - solve->progress->iterations;
}

static bool should_continue(const Solve *solve) {
    return !solve->progress->converged && !solve->progress->stalled && iterations_left(solve) > 0;
}

static double dot(const Solve *solve, const float *a, const float *b) {
    const ReduceArgs args = {.a = a, .b = b, .row_sums = solve->op->row_sums};
    RUN_ON_LEVEL(solve->op, solve->finest, sum, args, .box = grid_split_box(solve->finest->grid));
    return finish_sum(solve, args.row_sums);
}

/* out = a + weight b, where b may be NULL. */
static void add_scaled(const Solve *solve, Output out, const float *a, double weight,
                       const float *b) {
    const BlendArgs args = {.out = out.values,
                            .a = a,
                            .b = b,
                            .a_weight = 1,
                            .b_weight = (float)weight,
                            .low = -LARGEST_ENTRY,
                            .high = LARGEST_ENTRY};
    RUN_ON_LEVEL(solve->op, solve->finest, blend, args, .box = grid_split_box(solve->finest->grid),
                 .out = {out});
}

/* Sweeps from `current` into `next` and back, until it is done, and returns the array that holds
 * the result. With one array for both, the sweeps are Gauss-Seidel's. */
static const float *sweep_until_done(const Solve *solve, float *current, float *next,
                                     const float *b, float omega) {
    do {
        const int sweeps = MIN(SWEEPS_PER_CHECK, iterations_left(solve));
        for (int sweep = 0; sweep < sweeps; sweep++) {
            smooth(solve->op, solve->finest, next, current, b, omega);
            float *previous = current;
            current = next;
            next = previous;
        }
        solve->progress->iterations += sweeps;
        measure_residual(solve, current, b);
    } while (should_continue(solve));
    return current;
}

static void solve_by_jacobi(const Solve *solve, float *x, const float *b) {
    float *other = scratch_borrow(solve->finest->state, "Jacobi iterate");
    clear_solution(solve->op, solve->finest, other);
    if (sweep_until_done(solve, x, other, b, JACOBI_DAMPING) == other) {
        add_scaled(solve, (Output){.values = x}, other, 0, NULL);
    }
    scratch_return(solve->finest->state, other);
}

/* Coarse levels cannot see a thin wall, which leaves a few modes that V-cycles barely touch. So the
 * cycle becomes the preconditioner of conjugate gradients. It is not symmetric, which calls for
 * their flexible form (Notay, 2000). */
static void solve_by_conjugate_gradients(const Solve *solve, float *x, float *b) {
    State *state = solve->finest->state;
    float *preconditioned = scratch_borrow(state, "preconditioned residual");
    float *direction = scratch_borrow(state, "search direction");
    float *response = scratch_borrow(state, "-L times the search direction");
    float *residual = b;
    find_residual(solve, residual, x, b);

    double curvature = 0; /* direction . response, which is 0 before the first direction */
    while (should_continue(solve)) {
        clear_solution(solve->op, solve->finest, preconditioned);
        v_cycle(solve->op, solve->finest, preconditioned, residual);
        const bool is_first = curvature == 0;
        const double overlap = is_first ? 0 : dot(solve, preconditioned, response) / curvature;
        add_scaled(solve, (Output){.values = direction, .halo = &solve->finest->split_halo},
                   preconditioned, -overlap, is_first ? NULL : direction);

        find_residual(solve, response, direction, NULL);
        curvature = dot(solve, direction, response);
        solve->progress->stalled = !(curvature > 0 && isfinite(curvature));
        if (!solve->progress->stalled) {
            const double step = -dot(solve, direction, residual) / curvature;
            add_scaled(solve, (Output){.values = x}, x, step, direction);
            add_scaled(solve, (Output){.values = residual}, residual, step, response);
            record_residual(solve, dot(solve, residual, residual));
        }
        solve->progress->iterations++;
    }
    scratch_return(state, response);
    scratch_return(state, direction);
    scratch_return(state, preconditioned);
}

/* Tries to finish with the least work that is likely to do it. It leaves room for a full cycle. */
static void try_short_finish(const Solve *solve, float *x, const float *b) {
    PoissonProgress *progress = solve->progress;
    const double excess =
        progress->residual / ((double)solve->options->tolerance * progress->reference);
    const double most = solve->finest->grid->dim == 2 ? TWO_SWEEP_GAIN_2D : TWO_SWEEP_GAIN_3D;
    if (!should_continue(solve) || iterations_left(solve) < 2 || excess > most) {
        return;
    }
    short_cycle(solve->op, x, b, excess > ONE_SWEEP_GAIN ? 2 : 1);
    progress->iterations++;
    measure_residual(solve, x, b);
}

static void solve_by_multigrid(const Solve *solve, float *x, float *b) {
    PoissonProgress *progress = solve->progress;
    const bool has_terms = solve->finest->laplacian.coefficient[0] || has_weights(solve->finest);
    double previous_residual = INFINITY;
    do {
        v_cycle(solve->op, solve->finest, x, b);
        progress->iterations++;
        measure_residual(solve, x, b);
        if (has_terms && should_continue(solve) &&
            progress->residual > SLOW_CYCLE * previous_residual) {
            solve_by_conjugate_gradients(solve, x, b);
            return;
        }
        progress->stalled = progress->residual > STALLED_CYCLE * previous_residual;
        if (solve->options->tries_short_finish) {
            try_short_finish(solve, x, b);
        }
        previous_residual = progress->residual;
    } while (should_continue(solve));
}

void poisson_solve(const PoissonOperator *op, float *x, float *b, const PoissonOptions *options,
                   PoissonProgress *progress) {
    const Solve solve = {.op = op, .finest = op->level, .options = options, .progress = progress};
    progress->stalled = false;
    clear_solution(op, op->level, x);
    if (progress->reference == 0 && !options->reference_squares) {
        find_residual(&solve, NULL, x, b); /* which is b */
        set_reference(&solve, op->row_sums);
    }
    if (options->method == FLUE_PRESSURE_MULTIGRID) {
        solve_by_multigrid(&solve, x, b);
    } else if (options->method == FLUE_PRESSURE_JACOBI) {
        solve_by_jacobi(&solve, x, b);
    } else {
        sweep_until_done(&solve, x, x, b, 1);
    }
}
