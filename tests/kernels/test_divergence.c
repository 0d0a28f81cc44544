/* The kernels that lead into and out of the Poisson solver's split rows. */
#include "tests/kernels/split_rows.h"

/* The gas's density is 1, unless it `varies`. */
static void check_divergence(Fixture *f, bool varies) {
    enum { VELOCITY, PRESSURE = VELOCITY + 3, FLAME, SPLIT, UNSPLIT, TOTAL, DENSITY };
    fill_uniformly(f, DENSITY, varies ? 0.1f : 1, varies ? 3 : 1);
    copy_split(f, SPLIT, TOTAL); /* any values will do, with zeros round them */
    keep_as_input(f);
    const DivergenceArgs args = {.velocity = COMPONENTS(f, VELOCITY),
                                 .pressure = f->now[PRESSURE],
                                 .pressure_weight = 0.5f,
                                 .flame = f->now[FLAME],
                                 .expansion = 0.3f,
                                 .half = f->grid->half,
                                 .out = f->now[SPLIT],
                                 .row_squares = f->row_results,
                                 .solids = f->solids};
    const UnsplitArgs unsplit = {.split = f->now[SPLIT],
                                 .half = f->grid->half,
                                 .out = f->now[UNSPLIT],
                                 .total = f->now[TOTAL],
                                 .total_weight = 2,
                                 .out_weight = 3};
    if (varies) {
        const GasDivergenceArgs of_gas = {.divergence = args, .gas_density = f->now[DENSITY]};
        run_kernel(f, f->kernels->fire->gas_divergence, &of_gas);
    } else {
        run_kernel(f, f->kernels->divergence, &args);
    }
    run_kernel(f, f->kernels->unsplit, &unsplit);
    const float *pressure = f->old[PRESSURE];
    double squares = 0;
    EACH_CELL (f, at, i) {
        double b = -(double)args.expansion * f->old[FLAME][i];
        double pressure_laplacian = 0;
        for (int axis = 0; axis < f->dim; axis++) {
            for (int up = 0; up < 2; up++) {
                const ptrdiff_t face = face_of(f, i, axis, up);
                const double open = f->cut ? f->old[SOLID_OPEN + axis][face] : 1;
                const double flux = open * f->old[VELOCITY + axis][face] +
                                    (1 - open) * f->old[SOLID_VELOCITY + axis][face];
                b += up ? flux : -flux;
                const ptrdiff_t beyond = neighbour(f, i, axis, up);
                const double density = (f->old[DENSITY][i] + f->old[DENSITY][beyond]) / 2.0;
                pressure_laplacian += open * (pressure[beyond] - pressure[i]) / density;
            }
        }
        if (f->cut && !(links_at(f, i) & LINKS_OF(CENTERS))) {
            b = 0;
        }
        const double total = unsplit.total_weight * f->old[TOTAL][i] + unsplit.out_weight * b;
        EXPECT(f, SPLIT, split_index(f->grid, at), b, 1e-5);
        EXPECT(f, UNSPLIT, i, b, 1e-5);
        EXPECT(f, TOTAL, i, total, 1e-5);
        squares += pow(b + args.pressure_weight * pressure_laplacian, 2);
    }
    NEAR(sum_of_row_results(f), squares, 1e-5 * squares);
}

KERNEL_TEST(divergence_is_split_and_put_back_in_order) {
    check_divergence(f, false);
}

QUICK_KERNEL_TEST(a_gas_has_taken_the_old_pressure_through_its_density) {
    check_divergence(f, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(divergence_is_split_and_put_back_in_order),
        cmocka_unit_test(a_gas_has_taken_the_old_pressure_through_its_density)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
