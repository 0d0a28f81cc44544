/* The Poisson solver on stored weights, as a gas of varying density uses it. Its solutions and its
 * coarse levels are held to plain sums in double precision. */
#include "engine/poisson/solve.h"
#include "tests/engine/internals.h"

enum { WEIGHT, X = WEIGHT + 3, B, ARRAY_COUNT };

typedef enum Sides { OPEN_ABOVE, SEALED, PERIODIC } Sides;

/* A ball of gas in the air, beside a wall with no thickness that has a door at its foot. */
typedef struct Room {
    int dim;
    int cells[3];
    Sides sides;
    double density; /* of the ball */
    bool has_wall;
} Room;

typedef struct Problem {
    Room room;
    Runtime *runtime;
    Grid grid;
    State state;
    PoissonOperator op;
    PoissonProgress progress;
} Problem;

/* A cell's centre, from 0 to 1. Beyond a side, it is the nearest cell's or the far one's. */
static double place(const Room *room, const int at[3], int axis) {
    const int n = room->cells[axis];
    return ((room->sides == PERIODIC ? (at[axis] + n) % n : CLAMP(at[axis], 0, n - 1)) + 0.5) / n;
}

static double density_at(const Room *room, const int at[3]) {
    double square = 0;
    for (int axis = 0; axis < room->dim; axis++) {
        square += pow(place(room, at, axis) - 0.4, 2);
    }
    return square < 0.08 ? room->density : 1;
}

/* Long waves, and a ripple from cell to cell. */
static double solution_at(const Room *room, const int at[3]) {
    const double x = place(room, at, 0), y = place(room, at, 1), z = place(room, at, 2);
    return cos(3 * x + z) * cos(PI / 2 * y) + 0.01 * sin(1e3 * (x + y * y + z));
}

/* Of the low face of a cell, which may lie just past the last. */
static double coefficient_at(const Room *room, const int at[3], int axis) {
    int below[3] = {at[0], at[1], at[2]};
    below[axis]--;
    const bool is_door = place(room, at, 1) < 0.4 && fabs(place(room, at, 2) - 0.5) < 0.2;
    const bool is_wall = room->has_wall && axis == 0 && at[0] == (room->cells[0] / 2 | 1);
    return is_wall && !is_door ? 0 : 2 / (density_at(room, at) + density_at(room, below));
}

static bool is_open_side(const Room *room, int axis, int face) {
    return room->sides == OPEN_ABOVE && axis == 1 && face == room->cells[1];
}

/* On a level whose cells are `scale` times the finest, and narrower at its end. */
static double width_of(const Room *room, int scale, int axis, int at) {
    return axis < room->dim ? fmin((double)room->cells[axis] / scale - at, 1) : 1;
}

/* The sum of the finest coefficients on a face, in the level's units, over the distance across it.
 */
static double weight_at(const Room *room, int scale, const int at[3], int axis) {
    const int cells = (room->cells[axis] + scale - 1) / scale;
    const int face = at[axis];
    double distance = width_of(room, scale, axis, (face + cells - 1) % cells) / 2;
    if (!is_open_side(room, axis, face == cells ? room->cells[axis] : -1)) {
        const bool wraps = room->sides == PERIODIC && cells > 1;
        if (!wraps && (face == 0 || face == cells)) {
            return 0;
        }
        distance += width_of(room, scale, axis, face % cells) / 2;
    }
    Box finest = {0};
    for (int k = 0; k < 3; k++) {
        finest.low[k] = MIN(at[k] * scale, room->cells[k]);
        finest.high[k] = k == axis ? finest.low[k] + 1 : MIN(finest.low[k] + scale, room->cells[k]);
    }
    double sum = 0;
    FOR_BOX (finest, child) {
        sum += coefficient_at(room, child, axis);
    }
    return sum / pow(scale, room->dim - 1) / distance;
}

static double apply_operator(const Room *room, const int at[3]) {
    double sum = 0;
    for (int axis = 0; axis < room->dim; axis++) {
        for (int up = 0; up < 2; up++) {
            int face[3] = {at[0], at[1], at[2]}, beyond[3] = {at[0], at[1], at[2]};
            face[axis] += up;
            beyond[axis] += up ? 1 : -1;
            const double there =
                is_open_side(room, axis, face[axis]) ? 0 : solution_at(room, beyond);
            sum += weight_at(room, 1, face, axis) * (there - solution_at(room, at));
        }
    }
    return sum;
}

static float *entry(const Problem *problem, int array, const int at[3]) {
    return state_array(&problem->state, array) +
           grid_split_index(&problem->grid, at[0], at[1], at[2]);
}

static void set_weights(void *context) {
    Problem *problem = context;
    FaceWeights weights = {0};
    for (int axis = 0; axis < problem->grid.dim; axis++) {
        weights.across[axis] = state_array(&problem->state, WEIGHT + axis);
        FOR_BOX (grid_faces_across(&problem->grid, axis), at) {
            *entry(problem, WEIGHT + axis, at) = (float)weight_at(&problem->room, 1, at, axis);
        }
    }
    poisson_operator_set_weights(&problem->op, weights);
}

static Problem *create_problem(Room room, int threads, KernelIsa isa) {
    DEFAULT(host, host);
    host.threads = threads;
    Problem *problem = calloc(1, sizeof *problem);
    assert_non_null(problem);
    Runtime *runtime = problem->runtime = create_runtime(room.dim, &host);
    runtime->kernels = kernels_for(isa, room.dim);
    const bool wraps = room.sides == PERIODIC;
    problem->room = room;
    problem->grid =
        grid_make(room.dim, (Box){.high = {room.cells[0], room.cells[1], room.cells[2]}},
                  (bool[3]){wraps, wraps, wraps});
    OK(state_reserve(&problem->state, ARRAY_BITS(0, ARRAY_COUNT),
                     poisson_scratch_count(FLUE_PRESSURE_MULTIGRID, true), &problem->grid,
                     &runtime->memory, &runtime->team));
    PoissonSides sides = {0};
    sides.is_zero[1][1] = room.sides == OPEN_ABOVE;
    OK(poisson_operator_create(&problem->op, runtime, &problem->grid, &problem->state, &sides));
    OK(poisson_operator_reserve(&problem->op, POISSON_WEIGHTS));
    runtime_run(runtime, INFINITY, set_weights, problem);
    return problem;
}

static void destroy_problem(Problem *problem) {
    poisson_operator_free(&problem->op);
    state_free(&problem->state, &problem->runtime->memory);
    destroy_runtime(problem->runtime);
    free(problem);
}

static void solve(void *context) {
    Problem *problem = context;
    FOR_BOX (grid_box(&problem->grid), at) {
        *entry(problem, B, at) = (float)apply_operator(&problem->room, at);
    }
    const PoissonOptions options = {.method = FLUE_PRESSURE_MULTIGRID,
                                    .tolerance = 1e-6f,
                                    .max_iterations = 100,
                                    .tries_short_finish = true};
    poisson_solve(&problem->op, state_array(&problem->state, X), state_array(&problem->state, B),
                  &options, &problem->progress);
}

static void check_solution(Room room, int most_iterations) {
    Problem *problem = create_problem(room, 1, KERNELS_BASELINE);
    runtime_run(problem->runtime, INFINITY, solve, problem);
    assert_true(problem->progress.converged);
    WITHIN_RANGE(problem->progress.iterations, 1, most_iterations);
    const int corner[3] = {0};
    const double offset =
        room.sides == OPEN_ABOVE ? 0 : *entry(problem, X, corner) - solution_at(&room, corner);
    FOR_BOX (grid_box(&problem->grid), at) {
        NEAR(*entry(problem, X, at) - offset, solution_at(&room, at), 1e-3);
    }
    destroy_problem(problem);
}

static const Room rooms[] = {{.dim = 2, .cells = {64, 37, 1}}, {.dim = 3, .cells = {19, 14, 11}}};

TEST(gas_fifty_times_as_light_or_heavy_takes_few_cycles_between_any_sides) {
    for (int k = 0; k < COUNT_OF(rooms); k++) {
        Room room = rooms[k];
        for (room.sides = OPEN_ABOVE; room.sides <= PERIODIC; room.sides++) {
            for (int is_heavy = 0; is_heavy < 2; is_heavy++) {
                room.density = is_heavy ? 50 : 1.0 / 50;
                room.has_wall = false;
                check_solution(room, 12);
                room.has_wall = true;
                check_solution(room, 17);
            }
        }
    }
}

static void check_coarse_levels(Room room, KernelIsa isa) {
    Problem *problem = create_problem(room, 1, isa);
    for (int k = 1; k < problem->op.level_count; k++) {
        const Level *level = &problem->op.level[k];
        for (int axis = 0; axis < room.dim; axis++) {
            FOR_BOX (grid_faces_across(level->grid, axis), at) {
                const ptrdiff_t i = grid_split_index(level->grid, at[0], at[1], at[2]);
                const double wanted = weight_at(&room, 1 << k, at, axis);
                NEAR(level->weights.across[axis][i], wanted, 1e-5 * wanted);
            }
        }
    }
    destroy_problem(problem);
}

/* The widths lie round those at which a split row, or its coarse one, is full. */
TEST(a_coarse_face_has_the_mean_coefficient_of_the_fine_ones) {
    const int widths[] = {1, 2, 7, 31, 32, 33, 63, 64, 65, 66};
    for (int k = 0; k < 2 * COUNT_OF(widths); k++) {
        const int dim = 2 + k % 2;
        const Room room = {.dim = dim,
                           .cells = {widths[k / 2], 5, dim == 3 ? 3 : 1},
                           .sides = k % 3,
                           .density = 0.2,
                           .has_wall = true};
        for (KernelIsa isa = KERNELS_BASELINE; isa <= KERNELS_NEON; isa++) {
            if (kernels_for(isa, dim)) {
                check_coarse_levels(room, isa);
            }
        }
    }
}

TEST(threads_and_instruction_sets_change_no_bit) {
    const Room room = {.dim = 3, .cells = {37, 12, 24}, .density = 0.1, .has_wall = true};
    Problem *plain = create_problem(room, 1, KERNELS_BASELINE);
    runtime_run(plain->runtime, INFINITY, solve, plain);
    for (KernelIsa isa = KERNELS_AVX2; isa <= KERNELS_NEON; isa++) {
        if (!kernels_for(isa, room.dim)) {
            continue;
        }
        Problem *other = create_problem(room, 2, isa);
        runtime_run(other->runtime, INFINITY, solve, other);
        FOR_BOX (grid_box(&plain->grid), at) {
            assert_true(*entry(plain, X, at) == *entry(other, X, at));
        }
        destroy_problem(other);
    }
    destroy_problem(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gas_fifty_times_as_light_or_heavy_takes_few_cycles_between_any_sides),
        cmocka_unit_test(a_coarse_face_has_the_mean_coefficient_of_the_fine_ones),
        cmocka_unit_test(threads_and_instruction_sets_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
