/* The kernels of the Poisson solver, with and without stored weights. */
#include "tests/kernels/split_rows.h"

/* Kernels work on the split arrays, and references read the same values from X and B. */
enum {
    X,
    B,
    SPLIT_X,
    SPLIT_B,
    SPLIT_OUT,
    COARSE_X,
    COEFFICIENT, /* three arrays */
    COARSE_VALUES = COEFFICIENT + 3,
    WEIGHT /* three arrays, which are split */
};

/* What cut rows find in the Laplacian. Without any, its coefficients are the open fractions. */
typedef struct Terms {
    bool own_coefficients; /* they are unrelated to the open fractions */
    bool no_open;          /* Laplacian.open is NULL */
    bool is_weighted;      /* the kernels that read stored weights run, on the same operator */
} Terms;

static const Level *level_of(const Fixture *f, int number) {
    return &f->sim->gas.projection.poisson.level[number];
}

/* The kernels may write -0 to the padding of a split row. This turns it into 0. */
static void clear_negative_zeros(const Grid *grid, float *array) {
    for (ptrdiff_t i = -grid->origin; i < grid->length - grid->origin; i++) {
        array[i] += 0.0f;
    }
}

/* Coefficients run up to 3, and a quarter of them are 0. */
static void prepare_arrays(Fixture *f) {
    uint64_t seed = f->width;
    for (ptrdiff_t i = -f->grid->origin; i < f->grid->length - f->grid->origin; i++) {
        for (int axis = 0; axis < 3; axis++) {
            f->now[COEFFICIENT + axis][i] = fmaxf(uniform(&seed, -1, 3), 0);
        }
    }
    copy_split(f, SPLIT_X, X);
    copy_split(f, SPLIT_B, B);
    set_bytes(f->grid, f->now[SPLIT_OUT], 0);
    keep_as_input(f);
}

/* A level's own geometry, with the fixture's arrays as its terms. */
static Laplacian laplacian_with(const Fixture *f, int level, Terms terms) {
    Laplacian op = level_of(f, level)->laplacian;
    for (int axis = 0; axis < 3; axis++) {
        op.coefficient[axis] = f->now[(terms.own_coefficients ? COEFFICIENT : SOLID_OPEN) + axis];
        op.open[axis] = terms.no_open ? NULL : f->now[SOLID_OPEN + axis];
    }
    return op;
}

/* x is zero on the fixture's open sides, which are the right and the bottom. */
static bool is_open_side(int axis, int up) {
    return (axis == 0 && up) || (axis == 1 && !up);
}

/* Of the face at `at`, which may be the last along its axis. A side is half a cell away. */
static double weight_at(const Fixture *f, const Laplacian *op, int axis, const int at[3]) {
    const double coefficient =
        f->cut ? op->coefficient[axis][grid_index(f->grid, at[0], at[1], at[2])] : 1;
    const bool is_side = at[axis] == 0 || at[axis] == f->grid->cells[axis];
    return !is_side ? coefficient : is_open_side(axis, at[axis] > 0) ? 2 * coefficient : 0;
}

static FaceWeights store_weights(Fixture *f, const Laplacian *op) {
    for (int axis = 0; axis < 3 && axis < f->dim; axis++) {
        set_bytes(f->grid, f->now[WEIGHT + axis], axis == 0 ? 0xff : 0); /* NaN, or zero */
        EACH_CELL (f, at, i) {
            for (int up = 0; up < 2; up++) {
                const int face[3] = {at[0] + (up && axis == 0), at[1] + (up && axis == 1),
                                     at[2] + (up && axis == 2)};
                f->now[WEIGHT + axis][split_index(f->grid, face)] =
                    (float)weight_at(f, op, axis, face);
            }
        }
    }
    keep_as_input(f);
    return (FaceWeights){.across = COMPONENTS(f, WEIGHT)};
}

/* One cell's equation. */
typedef struct Equation {
    double residual; /* b - L x */
    double diagonal; /* the sum of its faces' weights */
} Equation;

static Equation equation_at(const Fixture *f, const Laplacian *op, const int at[3]) {
    const ptrdiff_t i = grid_index(f->grid, at[0], at[1], at[2]);
    Equation equation = {.residual = f->old[B][i]};
    for (int axis = 0; axis < f->dim; axis++) {
        for (int up = 0; up < 2; up++) {
            double weight = f->cut ? op->coefficient[axis][face_of(f, i, axis, up)] : 1;
            double beyond = 0;
            if (up ? at[axis] + 1 < f->grid->cells[axis] : at[axis] > 0) {
                beyond = f->old[X][neighbour(f, i, axis, up)];
            } else {
                weight *= is_open_side(axis, up) ? 2 : 0; /* the side is half a cell away */
            }
            equation.residual -= weight * (beyond - f->old[X][i]);
            equation.diagonal += weight;
        }
    }
    return equation;
}

static void check_residual(Fixture *f, Terms terms) {
    prepare_arrays(f);
    const Laplacian op = laplacian_with(f, 0, terms);
    const ResidualArgs args = {.laplacian = &op,
                               .x = f->now[SPLIT_X],
                               .b = f->now[SPLIT_B],
                               .out = f->now[SPLIT_OUT],
                               .row_squares = f->row_results};
    if (terms.is_weighted) {
        const WeightedResidualArgs weighted = {.residual = args, .weights = store_weights(f, &op)};
        run_kernel(f, f->kernels->fire->residual_weighted, &weighted);
    } else {
        run_kernel(f, f->kernels->residual, &args);
    }
    double squares = 0;
    EACH_CELL (f, at, i) {
        const double residual = equation_at(f, &op, at).residual;
        EXPECT(f, SPLIT_OUT, split_index(f->grid, at), residual, 1e-5);
        squares += residual * residual;
    }
    NEAR(sum_of_row_results(f), squares, 1e-5 * squares);
    clear_negative_zeros(f->grid, f->now[SPLIT_OUT]);
}

static void check_relax(Fixture *f, Terms terms, int color) {
    prepare_arrays(f);
    const Laplacian op = laplacian_with(f, 0, terms);
    const RelaxArgs args = {.laplacian = &op,
                            .out = f->now[SPLIT_X],
                            .x = f->now[SPLIT_X],
                            .b = f->now[SPLIT_B],
                            .omega = 1.15f,
                            .color = color};
    if (terms.is_weighted) {
        const WeightedRelaxArgs weighted = {.relax = args, .weights = store_weights(f, &op)};
        run_kernel(f, f->kernels->fire->relax_weighted, &weighted);
    } else {
        run_kernel(f, f->kernels->relax, &args);
    }
    EACH_CELL (f, at, i) {
        const int lattice_sum = at[0] + f->offset[0] + at[1] + f->offset[1] + at[2] + f->offset[2];
        const Equation equation = equation_at(f, &op, at);
        const double x = f->old[X][i];
        const bool is_free = equation.diagonal > 0;
        const double target = is_free ? x - equation.residual / equation.diagonal : 0;
        const double omega = terms.is_weighted && !is_free ? 1 : args.omega;
        const double wanted = lattice_sum % 2 == color ? x + omega * (target - x) : x;
        EXPECT(f, SPLIT_X, split_index(f->grid, at), wanted, 1e-5 * (1 + fabs(wanted)));
    }
    clear_negative_zeros(f->grid, f->now[SPLIT_X]);
}

static void check_restriction(Fixture *f, Terms terms) {
    prepare_arrays(f);
    const Laplacian fine = laplacian_with(f, 0, terms);
    const Level *coarse = level_of(f, 1);
    const Grid *grid = coarse->grid;

    /* The coarse array is not one of the fixture's, so it has its own check for stray writes. */
    const float untouched = 123;
    float *actual = malloc(sizeof *actual * grid->length);
    double *wanted = malloc(sizeof *wanted * grid->length);
    assert_true(actual && wanted);
    for (ptrdiff_t k = 0; k < grid->length; k++) {
        actual[k] = untouched;
        wanted[k] = untouched;
    }
    const TransferArgs args = {.fine = &fine,
                               .coarse = &coarse->laplacian,
                               .coarse_stride = {1, grid->stride[1], grid->stride[2]},
                               .x = f->now[SPLIT_X],
                               .b = f->now[SPLIT_B],
                               .coarse_b = actual + grid->origin};
    if (terms.is_weighted) {
        const WeightedTransferArgs weighted = {.transfer = args,
                                               .weights = store_weights(f, &fine)};
        run_kernel(f, f->kernels->fire->restrict_weighted, &weighted);
    } else {
        run_kernel(f, f->kernels->restrict_residual, &args);
    }

    /* Both halves of every row are written, with zeros past the last cell. */
    for (int z = 0; z < grid->cells[2]; z++) {
        for (int y = 0; y < grid->cells[1]; y++) {
            for (int k = 0; k < 2 * grid->half; k++) {
                wanted[grid->origin + grid_index(grid, k, y, z)] = 0;
            }
        }
    }
    const double scale = 4.0 / (1 << f->dim); /* the children's mean, on cells twice as large */
    EACH_CELL (f, at, i) {
        const int parent[3] = {at[0] / 2, at[1] / 2, at[2] / 2};
        wanted[grid->origin + split_index(grid, parent)] +=
            scale * equation_at(f, &fine, at).residual;
    }
    for (ptrdiff_t k = 0; k < grid->length; k++) {
        const bool is_exact = wanted[k] == 0 || wanted[k] == untouched;
        NEAR(actual[k], wanted[k], is_exact ? 0 : 1e-4);
    }
    free(actual);
    free(wanted);
}

/* In fine cells, of which a coarse one covers two, or the one that is left. */
static double coarse_center(const Fixture *f, int axis, int at) {
    return (2 * at + MIN(2 * at + 2, f->grid->cells[axis])) / 2.0;
}

/* COARSE_X at a fine cell's centre: its parent's value, and a linear term along each axis. */
static double prolonged_at(const Fixture *f, const Laplacian *coarse, const int at[3]) {
    const float *coarse_x = f->old[COARSE_X];
    const ptrdiff_t parent = grid_index(f->grid, at[0] / 2, at[1] / 2, at[2] / 2);
    double value = coarse_x[parent];
    for (int axis = 0; axis < f->dim; axis++) {
        const int up = at[axis] % 2;
        const int other = at[axis] / 2 + (up ? 1 : -1);
        const bool is_inside = other >= 0 && other < coarse->cells[axis];
        if (!is_inside && !is_open_side(axis, up)) {
            continue;
        }
        const double here = coarse_center(f, axis, at[axis] / 2);
        const double there = is_inside ? coarse_center(f, axis, other) : up * f->grid->cells[axis];
        const bool has_walls = f->cut && coarse->open[axis];
        const double open = has_walls ? coarse->open[axis][face_of(f, parent, axis, up)] : 1;
        const double difference = coarse_x[neighbour(f, parent, axis, up)] - coarse_x[parent];
        value += open * difference * (at[axis] + 0.5 - here) / (there - here);
    }
    return value;
}

/* The coarse cells lie in a corner of the fixture's arrays, and so have the fine grid's strides. */
static void check_prolongation(Fixture *f, Terms terms) {
    const Laplacian fine = laplacian_with(f, 0, terms);
    const Laplacian coarse = laplacian_with(f, 1, terms);
    set_bytes(f->grid, f->now[COARSE_X], 0);
    EACH_CELL (f, at, i) {
        if (at[0] < coarse.cells[0] && at[1] < coarse.cells[1] && at[2] < coarse.cells[2]) {
            f->now[COARSE_X][i] = f->now[COARSE_VALUES][i];
        }
    }
    prepare_arrays(f);
    const float *const *parent_offset = level_of(f, 0)->parent_offset;
    const TransferArgs args = {
        .fine = &fine,
        .coarse = &coarse,
        .coarse_stride = {1, f->stride[1], f->stride[2]},
        .x = f->now[SPLIT_X],
        .coarse_x = f->now[COARSE_X],
        .parent_offset = {parent_offset[0], parent_offset[1], parent_offset[2]}};
    run_kernel(f, f->kernels->prolong, &args);
    EACH_CELL (f, at, i) {
        const double correction = prolonged_at(f, &coarse, at);
        EXPECT(f, SPLIT_X, split_index(f->grid, at), f->old[X][i] + correction, 1e-5);
    }
}

static void check_all_solver_kernels(Fixture *f, Terms terms) {
    check_residual(f, terms);
    assert_nothing_else_changed(f);
    check_relax(f, terms, 1);
    assert_nothing_else_changed(f);
    check_restriction(f, terms);
    assert_nothing_else_changed(f);
    check_prolongation(f, terms);
}

KERNEL_TEST(residual_applies_the_laplacian) {
    check_residual(f, (Terms){0});
}

KERNEL_TEST(relax_solves_for_the_cells_of_one_color) {
    check_relax(f, (Terms){0}, 0);
    assert_nothing_else_changed(f);
    check_relax(f, (Terms){0}, 1);
}

KERNEL_TEST(restriction_sums_the_children) {
    check_restriction(f, (Terms){0});
}

KERNEL_TEST(prolongation_continues_the_parent_linearly) {
    check_prolongation(f, (Terms){0});
}

KERNEL_TEST(coefficients_weight_the_fluxes_and_open_fractions_the_prolongation) {
    check_all_solver_kernels(f, (Terms){.own_coefficients = true});
}

KERNEL_TEST(the_open_fractions_may_be_missing) {
    check_all_solver_kernels(f, (Terms){.own_coefficients = true, .no_open = true});
}

QUICK_KERNEL_TEST(stored_weights_give_the_same_operator) {
    f->offset[0] = f->width >> 1;
    check_all_solver_kernels(f, (Terms){.own_coefficients = true, .is_weighted = true});
}

/* The width picks the offset, so that every combination of odd and even comes up. */
KERNEL_TEST(relax_colors_cells_by_their_place_in_the_lattice) {
    for (int axis = 0; axis < f->dim; axis++) {
        f->offset[axis] = f->width >> axis;
    }
    check_relax(f, (Terms){0}, 1);
}

/* The span is that of the cells, but for the last face along x. */
QUICK_KERNEL_TEST(a_face_weighs_its_open_fraction_over_its_density) {
    enum { DENSITY };
    const Laplacian op = laplacian_with(f, 0, (Terms){0});
    fill_uniformly(f, DENSITY, 0.1f, 3);
    for (int axis = 0; axis < 3 && axis < f->dim; axis++) {
        set_bytes(f->grid, f->now[WEIGHT], 0);
        keep_as_input(f);
        const FaceWeightArgs args = {.gas_density = f->now[DENSITY],
                                     .laplacian = &op,
                                     .weights = f->now[WEIGHT],
                                     .axis = axis,
                                     .solids = f->solids};
        f->width += axis == 0;
        run_kernel(f, f->kernels->fire->face_weights, &args);
        f->width -= axis == 0;
        EACH_CELL (f, at, i) {
            for (int up = 0; up <= (axis == 0 && at[0] == f->width - 1); up++) {
                const int face[3] = {at[0] + up, at[1], at[2]};
                const float *density = f->old[DENSITY] + i + up;
                const double wanted =
                    weight_at(f, &op, axis, face) * 2 / (density[0] + density[-f->stride[axis]]);
                EXPECT(f, WEIGHT, split_index(f->grid, face), wanted, 1e-6 * wanted);
            }
        }
        assert_nothing_else_changed(f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(residual_applies_the_laplacian),
        cmocka_unit_test(relax_solves_for_the_cells_of_one_color),
        cmocka_unit_test(restriction_sums_the_children),
        cmocka_unit_test(prolongation_continues_the_parent_linearly),
        cmocka_unit_test(coefficients_weight_the_fluxes_and_open_fractions_the_prolongation),
        cmocka_unit_test(the_open_fractions_may_be_missing),
        cmocka_unit_test(stored_weights_give_the_same_operator),
        cmocka_unit_test(a_face_weighs_its_open_fraction_over_its_density),
        cmocka_unit_test(relax_colors_cells_by_their_place_in_the_lattice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
