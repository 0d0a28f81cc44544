/* The fixture's grid is open on the right and at the bottom. */
#include "tests/kernels/fixture.h"

static ptrdiff_t split(const Grid *grid, const int at[3]) {
    return grid_index(grid, at[0] / 2 + (at[0] % 2 ? 0 : grid->half), at[1], at[2]);
}

/* Zeroes all but the cells, as the solvers keep their arrays. */
static void clear_padding(Fixture *f, int array) {
    memset(f->now[array] - f->grid->origin, 0, sizeof(float) * f->grid->length);
    EACH_CELL (f, at, i) {
        f->now[array][split(f->grid, at)] = f->old[array + 8][i];
    }
    keep_input(f);
}

static Laplacian laplacian(Fixture *f, int level) {
    Laplacian l = f->sim->gas.projection.poisson.level[level].laplacian;
    memcpy(l.coefficient, f->solids.open, sizeof l.coefficient);
    memcpy(l.open, f->solids.open, sizeof l.open);
    clear_padding(f, 0);
    clear_padding(f, 1);
    return l;
}

static double residual_at(const Fixture *f, const int at[3], double *diagonal) {
    const ptrdiff_t i = grid_index(f->grid, at[0], at[1], at[2]);
    double residual = f->old[9][i];
    *diagonal = 0;
    for (int side = 0; side < 2 * f->dim; side++) {
        const int a = side / 2;
        const bool is_inner = side % 2 ? at[a] + 1 < f->grid->cells[a] : at[a] > 0;
        const double open = f->cut ? f->solids.open[a][i + side % 2 * f->step[a]] : 1;
        const double weight = open * (is_inner                                    ? 1
                                      : side == FLUE_RIGHT || side == FLUE_BOTTOM ? 2
                                                                                  : 0);
        residual -= weight * ((is_inner ? f->old[8][beside(f, i, side)] : 0) - f->old[8][i]);
        *diagonal += weight;
    }
    return residual;
}

KERNEL_TEST(relax_and_residual_apply_the_laplacian) {
    const Laplacian l = laplacian(f, 0);
    double squares = 0, diagonal = 0;
    clear_padding(f, 2);
    run_kernel(f, f->kernels->residual,
               &(ResidualArgs){&l, f->now[0], f->now[1], f->now[2], f->rows});
    run_kernel(f, f->kernels->relax, &(RelaxArgs){&l, f->now[0], f->now[0], f->now[1], 1.15f, 1});
    EACH_CELL (f, at, i) {
        const double r = residual_at(f, at, &diagonal), x = f->old[8][i];
        const double relaxed = diagonal > 0 ? x - 1.15 * r / diagonal : -0.15 * x;
        expect(f, 2, split(f->grid, at), r, 1e-5);
        expect(f, 0, split(f->grid, at), (at[0] + at[1] + at[2]) % 2 ? relaxed : x,
               1e-5 * (1 + fabs(relaxed)));
        squares += r * r;
    }
    NEAR(rows_sum(f->grid, grid_box(f->grid), f->rows), squares, 1e-5 * squares);
    for (ptrdiff_t i = -f->grid->origin; i < f->grid->length - f->grid->origin; i++) {
        f->now[2][i] += 0.0f, f->now[0][i] += 0.0f; /* the padding may hold -0 */
    }
}

KERNEL_TEST(restriction_sums_the_children) {
    const Laplacian l = laplacian(f, 0);
    const Level *coarse = &f->sim->gas.projection.poisson.level[1];
    const ptrdiff_t *step = coarse->grid->stride;
    float *b = state_array(coarse->state, LEVEL_B);
    double sums[2048] = {0}, diagonal = 0;
    run_kernel(
        f, f->kernels->restrict_residual,
        &(TransferArgs){&l, &coarse->laplacian, {1, step[1], step[2]}, f->now[0], f->now[1], b});
    for (int pass = 0; pass < 2; pass++) {
        EACH_CELL (f, at, i) {
            const ptrdiff_t parent = split(coarse->grid, (int[3]){at[0] / 2, at[1] / 2, at[2] / 2});
            sums[parent] += pass ? 0 : residual_at(f, at, &diagonal) / (f->dim - 1);
            assert_true(!pass || fabs(b[parent] - sums[parent]) < 1e-4);
        }
    }
}

/* In fine cells, of which a coarse one covers two, or the one that is left. */
static double coarse_center(const Fixture *f, int axis, int at) {
    return (2 * at + MIN(2 * at + 2, f->grid->cells[axis])) / 2.0;
}

KERNEL_TEST(prolongation_continues_the_parent_linearly) {
    const Laplacian l = laplacian(f, 0), coarse = laplacian(f, 1);
    const Level *level = f->sim->gas.projection.poisson.level;
    const int *n = level[1].grid->cells;
    memset(f->now[2] - f->grid->origin, 0, sizeof(float) * f->grid->length);
    EACH_CELL (f, at, i) {
        f->now[2][i] = at[0] < n[0] && at[1] < n[1] && at[2] < n[2] ? f->old[10][i] : 0;
    }
    keep_input(f);
    run_kernel(f, f->kernels->prolong,
               &(TransferArgs){
                   &l,
                   &coarse,
                   {1, f->step[1], f->step[2]},
                   f->now[0],
                   NULL,
                   NULL,
                   f->now[2],
                   {level->parent_offset[0], level->parent_offset[1], level->parent_offset[2]}});
    EACH_CELL (f, at, i) {
        const ptrdiff_t parent = grid_index(f->grid, at[0] / 2, at[1] / 2, at[2] / 2);
        double gain = f->old[2][parent];
        for (int a = 0; a < f->dim; a++) {
            const int up = at[a] % 2, other = at[a] / 2 + 2 * up - 1, side = 2 * a + up;
            const bool is_inner = other >= 0 && other < n[a];
            const double here = coarse_center(f, a, at[a] / 2),
                         there = is_inner ? coarse_center(f, a, other) : up * f->grid->cells[a];
            const double open = f->cut ? f->solids.open[a][parent + up * f->step[a]] : 1;
            if (is_inner || side == FLUE_RIGHT || side == FLUE_BOTTOM) {
                gain += open * (f->old[2][beside(f, parent, side)] - f->old[2][parent]) *
                        (at[a] + 0.5 - here) / (there - here);
            }
        }
        expect(f, 0, split(f->grid, at), f->old[8][i] + gain, 1e-5);
    }
}

KERNEL_TEST(divergence_is_split_and_put_back_in_order) {
    clear_padding(f, 0);
    run_kernel(f, f->kernels->divergence,
               &(DivergenceArgs){{f->now[1], f->now[2], f->now[3]},
                                 f->now[4],
                                 0.5f,
                                 f->now[5],
                                 0.3f,
                                 f->grid->half,
                                 f->now[0],
                                 f->rows,
                                 f->solids});
    run_kernel(f, f->kernels->unsplit,
               &(UnsplitArgs){f->now[0], f->grid->half, f->now[6], f->now[7], 2, 3});
    double squares = 0;
    EACH_CELL (f, at, i) {
        double b = -0.3 * f->old[5][i], carried = 0;
        for (int side = 0; side < 2 * f->dim; side++) {
            const int a = side / 2;
            const ptrdiff_t face = i + side % 2 * f->step[a];
            const double open = f->cut ? f->solids.open[a][face] : 1;
            b += (side % 2 ? 1 : -1) *
                 (open * f->old[1 + a][face] + (1 - open) * f->solids.velocity[a][face]);
            carried += open * (f->old[4][beside(f, i, side)] - f->old[4][i]);
        }
        b = f->cut && !(f->solids.links[i] & LINKS_OF(CENTERS)) ? 0 : b;
        expect(f, 0, split(f->grid, at), b, 1e-5);
        expect(f, 6, i, b, 1e-5);
        expect(f, 7, i, 2 * f->old[7][i] + 3 * b, 1e-5);
        squares += pow(b + 0.5 * carried, 2);
    }
    NEAR(rows_sum(f->grid, grid_box(f->grid), f->rows), squares, 1e-5 * squares);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(relax_and_residual_apply_the_laplacian),
                                       cmocka_unit_test(restriction_sums_the_children),
                                       cmocka_unit_test(prolongation_continues_the_parent_linearly),
                                       cmocka_unit_test(divergence_is_split_and_put_back_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
