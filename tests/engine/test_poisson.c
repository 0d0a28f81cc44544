/* The Poisson solver by itself, on operators that no smoke scene makes. Each test applies a plain
 * double-precision operator to a known x, and wants that x back. */
#include "engine/poisson/solve.h"
#include "tests/engine/internals.h"

enum { COEFFICIENT, OPEN = COEFFICIENT + 3, EXACT = OPEN + 3, X, B, ARRAY_COUNT };

typedef struct Problem {
    Runtime *runtime;
    Grid grid;
    State state;
    PoissonSides sides;
    PoissonOperator op;
    float *row_distance; /* zero unless a test sets it, so that every row reads the terms */
    bool has_walls;
    PoissonOptions options;
    PoissonProgress progress;
} Problem;

static float *array(const Problem *problem, int id) {
    return state_array(&problem->state, id);
}

/* A cell's centre, or with an axis its low face, as a fraction of the grid's height. */
static double coordinate(const Problem *problem, const int at[3], int axis, int face_axis) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    return (at[axis] + (axis == face_axis ? 0 : 0.5)) / problem->grid.cells[1];
}

/* The grid has odd sizes, x is zero at its top, and all of its faces are open. */
static Problem *create_problem(int dim, int height, const flue_host *host) {
    Problem *problem = calloc(1, sizeof *problem);
    Runtime *runtime = problem->runtime = create_runtime(dim, host);
    problem->grid = grid_make(dim, (Box){.high = {height + 3, height, height - 5}}, (bool[3]){0});
    problem->sides.is_zero[1][1] = true;
    problem->options = (PoissonOptions){
        .method = FLUE_PRESSURE_MULTIGRID, .tolerance = 1e-6f, .max_iterations = 100};
    OK(state_reserve(&problem->state, ARRAY_BITS(0, ARRAY_COUNT),
                     poisson_scratch_count(FLUE_PRESSURE_MULTIGRID, true), &problem->grid,
                     &runtime->memory, &runtime->team));
    OK(runtime_get_rows(runtime, &problem->grid, &problem->row_distance));
    for (int axis = 0; axis < dim; axis++) {
        FOR_BOX (grid_faces_across(&problem->grid, axis), at) {
            array(problem, COEFFICIENT + axis)[index_of(&problem->grid, at)] = 1;
            array(problem, OPEN + axis)[index_of(&problem->grid, at)] = 1;
        }
    }
    return problem;
}

static void destroy_problem(Problem *problem) {
    poisson_operator_free(&problem->op);
    state_free(&problem->state, &problem->runtime->memory);
    memory_release(&problem->runtime->memory, problem->row_distance);
    destroy_runtime(problem->runtime);
    free(problem);
}

static double apply_operator(const Problem *problem, const float *x, const int at[3]) {
    const Grid *grid = &problem->grid;
    const ptrdiff_t i = index_of(grid, at);
    double sum = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        for (int up = 0; up < 2; up++) {
            const ptrdiff_t step = up ? grid->stride[axis] : -grid->stride[axis];
            const double coefficient = array(problem, COEFFICIENT + axis)[up ? i + step : i];
            if (at[axis] != (up ? grid->cells[axis] - 1 : 0)) {
                sum += coefficient * ((double)x[i + step] - x[i]);
            } else if (problem->sides.is_zero[axis][up]) { /* half a cell away */
                sum -= 2 * coefficient * x[i];
            }
        }
    }
    return sum;
}

/* The exact solution has long waves and noise. */
static void pose(Problem *problem) {
    const Grid *grid = &problem->grid;
    float *exact = array(problem, EXACT);
    uint64_t seed = 1;
    FOR_BOX (grid_box(grid), at) {
        const double wave =
            cos(3 * coordinate(problem, at, 0, -1) + coordinate(problem, at, 2, -1)) *
            cos(PI / 2 * coordinate(problem, at, 1, -1));
        const ptrdiff_t i = index_of(grid, at);
        exact[i] = (float)wave + uniform(&seed, -0.01f, 0.01f);
    }
    FOR_BOX (grid_box(grid), at) {
        array(problem, B)[grid_split_index(grid, at[0], at[1], at[2])] =
            (float)apply_operator(problem, exact, at);
    }
}

static void set_terms_and_solve(void *context) {
    Problem *problem = context;
    PoissonTerms terms = {.row_distance = problem->row_distance};
    for (int axis = 0; axis < problem->grid.dim; axis++) {
        terms.coefficient[axis] = array(problem, COEFFICIENT + axis);
        terms.open[axis] = problem->has_walls ? array(problem, OPEN + axis) : NULL;
    }
    poisson_operator_set_terms(&problem->op, &terms, grid_face_box(&problem->grid));
    poisson_solve(&problem->op, array(problem, X), array(problem, B), &problem->options,
                  &problem->progress);
}

/* Returns the largest error in x, whose values are about 1. It may be called again with new terms.
 */
static double solve(Problem *problem) {
    const Grid *grid = &problem->grid;
    if (!problem->op.runtime) {
        OK(poisson_operator_create(&problem->op, problem->runtime, grid, &problem->state,
                                   &problem->sides));
    }
    OK(poisson_operator_reserve(
        &problem->op, POISSON_COEFFICIENTS | (problem->has_walls ? POISSON_SEPARATE_OPEN : 0)));
    pose(problem);
    problem->progress = (PoissonProgress){0};
    runtime_run(problem->runtime, INFINITY, set_terms_and_solve, problem);
    assert_true(problem->progress.converged);
    double error = 0;
    FOR_BOX (grid_box(grid), at) {
        const double x = array(problem, X)[grid_split_index(grid, at[0], at[1], at[2])];
        const ptrdiff_t i = index_of(grid, at);
        assert_true(isfinite(x));
        error = fmax(error, fabs(x - array(problem, EXACT)[i]));
    }
    return error;
}

/* A ball of fluid that is `ratio` times as light as the rest. */
static void add_bubble(Problem *problem, float ratio) {
    for (int axis = 0; axis < problem->grid.dim; axis++) {
        FOR_BOX (grid_faces_across(&problem->grid, axis), at) {
            double square = 0;
            for (int k = 0; k < problem->grid.dim; k++) {
                square += pow(coordinate(problem, at, k, axis) - 0.4, 2);
            }
            array(problem, COEFFICIENT + axis)[index_of(&problem->grid, at)] *=
                square < 0.06 ? ratio : 1;
        }
    }
}

/* A wall with no thickness, from the floor to most of the way up. */
static void add_wall(Problem *problem) {
    const Grid *grid = &problem->grid;
    const int x = grid->cells[0] / 2 | 1;
    FOR_BOX (((Box){.low = {x}, .high = {x + 1, grid->cells[1] * 2 / 3, grid->cells[2]}}), at) {
        array(problem, COEFFICIENT)[index_of(grid, at)] = 0;
        array(problem, OPEN)[index_of(grid, at)] = 0;
    }
    problem->has_walls = true;
}

typedef struct Size {
    int dim, height;
} Size;

static const Size sizes[] = {{.dim = 2, .height = 30},
                             {.dim = 2, .height = 128},
                             {.dim = 3, .height = 14},
                             {.dim = 3, .height = 40}};

static void check_solution(Problem *problem, int most_iterations) {
    WITHIN_RANGE(solve(problem), 0, 1e-3);
    WITHIN_RANGE(problem->progress.iterations, 1, most_iterations);
}

TEST(a_light_or_heavy_bubble_takes_few_cycles) {
    const float ratios[] = {6, 1000, 0.001f}; /* flame in air, air in water, and water in air */
    for (const Size *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        for (int k = 0; k < COUNT_OF(ratios); k++) {
            Problem *problem = create_problem(size->dim, size->height, NULL);
            add_bubble(problem, ratios[k]);
            check_solution(problem, 12);
            destroy_problem(problem);
        }
    }
}

TEST(a_thin_wall_through_hot_gas_is_solved) {
    for (const Size *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        Problem *problem = create_problem(size->dim, size->height, NULL);
        add_wall(problem);
        add_bubble(problem, 6);
        check_solution(problem, 28);
        destroy_problem(problem);
    }
}

TEST(terms_may_change_between_solves) {
    for (const Size *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        Problem *problem = create_problem(size->dim, size->height, NULL);
        add_bubble(problem, 2);
        check_solution(problem, 12);
        add_wall(problem);
        add_bubble(problem, 3);
        check_solution(problem, 28); /* as for the same operator, when it is made at once */
        destroy_problem(problem);
    }
}

TEST(rows_far_from_a_bubble_need_not_be_cut) {
    for (const Size *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        Problem *problem = create_problem(size->dim, size->height, NULL);
        add_bubble(problem, 6); /* its top is below 0.65 of the height */
        FOR_BOX (grid_box(&problem->grid), at) {
            problem->row_distance[grid_row(&problem->grid, at[1], at[2])] =
                (float)at[1] - 0.65f * (float)size->height;
        }
        check_solution(problem, 12);
        destroy_problem(problem);
    }
}

TEST(plain_sweeps_solve_the_same_operator) {
    for (int method = FLUE_PRESSURE_JACOBI; method <= FLUE_PRESSURE_GAUSS_SEIDEL; method++) {
        Problem *problem = create_problem(2, 5, NULL);
        add_bubble(problem, 6);
        problem->options.method = method;
        problem->options.max_iterations = 2000;
        check_solution(problem, 1000);
        destroy_problem(problem);
    }
}

static Problem *solved_with_every_term(int dim, int threads, KernelIsa isa) {
    DEFAULT(host, host);
    host.threads = threads;
    Problem *problem = create_problem(dim, dim == 2 ? 150 : 33, &host);
    problem->runtime->kernels = kernels_for(isa, dim);
    add_wall(problem);
    add_bubble(problem, 30);
    solve(problem);
    return problem;
}

TEST(threads_and_instruction_sets_change_no_bit) {
    for (int dim = 2; dim <= 3; dim++) {
        Problem *plain = solved_with_every_term(dim, 1, KERNELS_BASELINE);
        for (KernelIsa isa = KERNELS_BASELINE; isa <= KERNELS_NEON; isa++) {
            if (!kernels_for(isa, dim)) {
                continue;
            }
            Problem *other = solved_with_every_term(dim, 3, isa);
            FOR_BOX (grid_box(&plain->grid), at) {
                const ptrdiff_t i = grid_split_index(&plain->grid, at[0], at[1], at[2]);
                assert_true(array(plain, X)[i] == array(other, X)[i]);
            }
            destroy_problem(other);
        }
        destroy_problem(plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_light_or_heavy_bubble_takes_few_cycles),
        cmocka_unit_test(a_thin_wall_through_hot_gas_is_solved),
        cmocka_unit_test(terms_may_change_between_solves),
        cmocka_unit_test(rows_far_from_a_bubble_need_not_be_cut),
        cmocka_unit_test(plain_sweeps_solve_the_same_operator),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
