/* The multigrid for liquids by itself. Each test applies a plain double-precision operator to a
 * known x, and wants that x back. All that the solver must not read is NaN. */
#include "engine/poisson/free_surface.h"
#include "tests/engine/internals.h"

enum { COEFFICIENT, LEVEL_SET = COEFFICIENT + 3, EXACT, X, B, ARRAY_COUNT };

/* A function of a point, in heights of the grid. */
typedef double PointFunction(const double p[3]);

typedef struct Scene {
    PointFunction *level_set;
    PointFunction *open; /* a face's open fraction; or NULL */
    double bubble_density;
    bool has_open_top;
} Scene;

typedef struct Problem {
    Runtime *runtime;
    Grid grid;
    State state;
    FreeSurfaceSolver *solver;
    FreeSurfaceOptions options;
    PoissonProgress progress;
} Problem;

static double distance_to(const double p[3], double x, double y) {
    return hypot(hypot(p[0] - x, p[1] - y), p[2] - 0.5);
}

static double dam(const double p[3]) {
    return fmax(p[0] - 0.4, p[1] - 0.6);
}

static double puddle(const double p[3]) {
    return p[1] - 0.04 - 0.05 * sin(9 * p[0]) * cos(7 * p[2] - 3.5);
}

/* Waves, under a spray of drops and sheets. */
static double splash(const double p[3]) {
    const double spray = 0.3 + sin(31 * p[0] + 9 * p[1]) * sin(23 * p[1]) * cos(27 * p[2] - 13.5);
    return fmin(p[1] - 0.25 - 0.15 * sin(6 * p[0] + 3 * p[2]), 0.05 * spray + 0.02 * p[1]);
}

static double tank(const double p[3]) {
    return p[1] - 0.8;
}

static double everywhere(const double p[3]) {
    return p[1] - 2;
}

static double nowhere(const double p[3]) {
    return p[1] + 1;
}

/* A solid ball whose skin cuts cells, and a wall of no thickness with a gap under it. */
static double ball_and_wall(const double p[3]) {
    const bool is_wall = p[0] == 0.75 && p[1] > 0.1;
    return is_wall ? 0 : CLAMP(30 * (distance_to(p, 0.35, 0.3) - 0.15), 0, 1);
}

/* Two sealed rooms on the floor, side by side. */
static double two_rooms(const double p[3]) {
    return !((p[1] == 0.25 && p[0] < 0.75) || (p[1] < 0.25 && (p[0] == 0.25 || p[0] == 0.75)));
}

static float *array(const Problem *problem, int id) {
    return state_array(&problem->state, id);
}

/* A cell's centre, or its low face across an axis. */
static void locate(const Grid *grid, const int at[3], int stagger, double p[3]) {
    for (int axis = 0; axis < 3; axis++) {
        p[axis] = axis < grid->dim ? (at[axis] + 0.5 * (axis != stagger)) / grid->cells[1] : 0.5;
    }
}

static double face_coefficient(const Problem *problem, const Scene *scene, const int at[3],
                               int axis) {
    const Grid *grid = &problem->grid;
    const float *level_set = array(problem, LEVEL_SET) + index_of(grid, at);
    if (at[axis] == 0 || at[axis] == grid->cells[axis]) {
        return scene->has_open_top && axis == 1 && at[1] > 0 ? 2 : 0;
    }
    const double low = fminf(level_set[0], level_set[-grid->stride[axis]]);
    const double high = fmaxf(level_set[0], level_set[-grid->stride[axis]]);
    if (low >= 0) {
        return NAN;
    }
    double p[3];
    locate(grid, at, axis, p);
    const bool is_bubble = scene->bubble_density > 0 && distance_to(p, 0.5, 0.45) < 0.2;
    const double liquid_fraction = high < 0 ? 1 : fmax(low / (low - high), 0.01);
    return (scene->open ? scene->open(p) : 1) /
           (liquid_fraction * (is_bubble ? scene->bubble_density : 1));
}

static double apply_operator(const Problem *problem, const float *x, const int at[3]) {
    const Grid *grid = &problem->grid;
    const ptrdiff_t i = index_of(grid, at);
    double sum = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        const float *coefficient = array(problem, COEFFICIENT + axis) + i;
        const ptrdiff_t stride = grid->stride[axis];
        sum += coefficient[0] * ((double)x[i - stride] - x[i]) +
               coefficient[stride] * ((double)x[i + stride] - x[i]);
    }
    return sum;
}

static bool is_liquid(const Problem *problem, const int at[3]) {
    return array(problem, LEVEL_SET)[index_of(&problem->grid, at)] < 0;
}

static void pose_b(const Problem *problem) {
    FOR_BOX (grid_box(&problem->grid), at) {
        array(problem, B)[index_of(&problem->grid, at)] =
            is_liquid(problem, at) ? (float)apply_operator(problem, array(problem, EXACT), at)
                                   : NAN;
    }
}

/* The exact solution has long waves and noise, and falls to zero at the surface as a pressure. */
static void pose(Problem *problem, const Scene *scene) {
    const Grid *grid = &problem->grid;
    for (int slot = 0; slot < problem->state.slot_count; slot++) {
        memset(problem->state.slot_start[slot], 0xff, sizeof(float) * (size_t)grid->length);
    }
    memset(array(problem, EXACT) - grid->origin, 0, sizeof(float) * (size_t)grid->length);
    uint64_t seed = 1;
    FOR_BOX (grid_box(grid), at) {
        double p[3];
        locate(grid, at, CENTERS, p);
        const double level = scene->level_set(p);
        const double wave = (1 - p[1]) * (2 + cos(3 * p[0] + p[2]) + uniform(&seed, 0, 0.002f));
        array(problem, LEVEL_SET)[index_of(grid, at)] = (float)level;
        array(problem, EXACT)[index_of(grid, at)] = (float)(fmax(-level, 0) * wave);
    }
    for (int axis = 0; axis < grid->dim; axis++) {
        FOR_BOX (grid_faces_across(grid, axis), at) {
            array(problem, COEFFICIENT + axis)[index_of(grid, at)] =
                (float)face_coefficient(problem, scene, at, axis);
        }
    }
    pose_b(problem);
}

static Problem *create_problem(int dim, Box cells, int threads) {
    DEFAULT(host, host);
    host.threads = threads;
    Problem *problem = calloc(1, sizeof *problem);
    Runtime *runtime = problem->runtime = create_runtime(dim, &host);
    problem->grid = grid_make(dim, cells, (bool[3]){0});
    problem->options = (FreeSurfaceOptions){.tolerance = 1e-6f, .max_iterations = 100};
    OK(state_reserve(&problem->state, ARRAY_BITS(0, ARRAY_COUNT), FREE_SURFACE_SCRATCH,
                     &problem->grid, &runtime->memory, &runtime->team));
    OK(free_surface_create(&problem->solver, runtime, &problem->grid, &problem->state));
    return problem;
}

static Problem *create_odd_problem(int dim, int threads) {
    return create_problem(dim, dim == 2 ? (Box){.high = {133, 124}} : (Box){.high = {39, 36, 27}},
                          threads);
}

static void destroy_problem(Problem *problem) {
    free_surface_free(problem->solver);
    state_free(&problem->state, &problem->runtime->memory);
    destroy_runtime(problem->runtime);
    free(problem);
}

static void solve_job(void *context) {
    Problem *problem = context;
    FreeSurfaceTerms terms = {.level_set = array(problem, LEVEL_SET)};
    for (int axis = 0; axis < problem->grid.dim; axis++) {
        terms.coefficient[axis] = array(problem, COEFFICIENT + axis);
    }
    free_surface_begin(problem->solver, &terms);
    problem->progress = free_surface_solve(problem->solver, array(problem, X), array(problem, B),
                                           &problem->options);
    free_surface_end(problem->solver);
}

static void solve(Problem *problem) {
    runtime_run(problem->runtime, 1e9, solve_job, problem);
}

/* The largest error in the difference of x across an open face, over the largest difference. That
 * is what moves the liquid, and it ignores the level of a sealed region. */
static double gradient_error(const Problem *problem) {
    const Grid *grid = &problem->grid;
    const float *x = array(problem, X);
    const float *exact = array(problem, EXACT);
    double error = 0;
    double largest = 1e-30;
    FOR_BOX (grid_box(grid), at) {
        const ptrdiff_t i = index_of(grid, at);
        assert_true(is_liquid(problem, at) ? isfinite(x[i]) : x[i] == 0);
        for (int axis = 0; axis < grid->dim; axis++) {
            const ptrdiff_t low = i - grid->stride[axis];
            if (array(problem, COEFFICIENT + axis)[i] > 0) {
                error = fmax(error, fabsf((x[i] - x[low]) - (exact[i] - exact[low])));
                largest = fmax(largest, fabsf(exact[i] - exact[low]));
            }
        }
    }
    return error / largest;
}

static void check_solution(Problem *problem, int most_iterations) {
    solve(problem);
    assert_true(problem->progress.converged);
    assert_in_range(problem->progress.iterations, 0, most_iterations);
    assert_true(gradient_error(problem) < 2e-3);
}

static void check_scenes(const Scene *scenes, int count, int most_iterations) {
    for (int dim = 2; dim <= 3; dim++) {
        Problem *problem = create_odd_problem(dim, 1);
        for (int k = 0; k < count; k++) {
            pose(problem, &scenes[k]);
            check_solution(problem, most_iterations);
        }
        destroy_problem(problem);
    }
}

TEST(a_liquid_of_any_shape_takes_few_iterations) {
    const Scene scenes[] = {{.level_set = dam},
                            {.level_set = splash},
                            {.level_set = puddle},
                            {.level_set = nowhere},
                            {.level_set = everywhere, .has_open_top = true}};
    check_scenes(scenes, COUNT_OF(scenes), 10);
}

TEST(densities_may_jump_a_thousandfold_among_solids) {
    const Scene scenes[] = {{.level_set = tank, .bubble_density = 1e-3},
                            {.level_set = tank, .bubble_density = 1e3},
                            {.level_set = tank, .open = ball_and_wall},
                            {.level_set = tank, .open = ball_and_wall, .bubble_density = 1e-3},
                            {.level_set = everywhere, .bubble_density = 1e-3}};
    check_scenes(scenes, COUNT_OF(scenes), 25);
}

TEST(each_sealed_room_loses_the_inflow_that_it_cannot_hold) {
    for (int dim = 2; dim <= 3; dim++) {
        Problem *problem = create_odd_problem(dim, 1);
        const int wall = problem->grid.cells[1] / 4;
        pose(problem, &(Scene){.level_set = tank, .open = two_rooms});
        FOR_BOX (((Box){.high = {3 * wall, wall, problem->grid.cells[2]}}), at) {
            array(problem, B)[index_of(&problem->grid, at)] += at[0] < wall ? 0.01f : -0.02f;
        }
        check_solution(problem, 40);
        destroy_problem(problem);
    }
}

TEST(a_good_first_guess_needs_no_iteration) {
    Problem *problem = create_odd_problem(2, 1);
    pose(problem, &(Scene){.level_set = splash});
    check_solution(problem, 10);
    FOR_BOX (grid_box(&problem->grid), at) {
        array(problem, X)[index_of(&problem->grid, at)] += is_liquid(problem, at) ? 0 : NAN;
    }
    pose_b(problem);
    problem->options.starts_from_x = true;
    problem->options.tolerance = 1e-3f;
    check_solution(problem, 0);
    destroy_problem(problem);
}

TEST(tiny_and_thin_grids_are_solved) {
    const Box sizes[] = {
        {.high = {1, 2, 1}}, {.high = {2, 3, 5}}, {.high = {300, 4, 2}}, {.high = {2, 200, 3}}};
    for (int k = 0; k < 2 * COUNT_OF(sizes); k++) {
        Problem *problem = create_problem(2 + k % 2, sizes[k / 2], 1);
        pose(problem, &(Scene){.level_set = tank, .has_open_top = true});
        check_solution(problem, 14);
        destroy_problem(problem);
    }
}

static Problem *solved_with_every_term(int dim, int threads, KernelIsa isa) {
    Problem *problem = create_odd_problem(dim, threads);
    problem->runtime->kernels = kernels_for(isa, dim);
    problem->runtime->chain.reach_check.is_on = threads == 1;
    pose(problem, &(Scene){.level_set = splash, .open = ball_and_wall, .bubble_density = 0.1});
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
                const ptrdiff_t i = index_of(&plain->grid, at);
                assert_memory_equal(array(plain, X) + i, array(other, X) + i, sizeof(float));
            }
            destroy_problem(other);
        }
        destroy_problem(plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_liquid_of_any_shape_takes_few_iterations),
        cmocka_unit_test(densities_may_jump_a_thousandfold_among_solids),
        cmocka_unit_test(each_sealed_room_loses_the_inflow_that_it_cannot_hold),
        cmocka_unit_test(a_good_first_guess_needs_no_iteration),
        cmocka_unit_test(tiny_and_thin_grids_are_solved),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
