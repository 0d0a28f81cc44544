#include "tests/kernels/fixture.h"

static double unless_closed(const Fixture *f, int axis, ptrdiff_t i, double u) {
    return f->cut && f->solids.open[axis][i] == 0 ? f->solids.velocity[axis][i] : u;
}

KERNEL_TEST(algebra_fills_blends_and_sums) {
    run_kernel(f, f->kernels->fill, &(FillArgs){f->now[2], 7});
    run_kernel(f, f->kernels->blend, &(BlendArgs){f->now[3], f->now[0], f->now[1], 2, -3, -1, 4});
    run_kernel(f, f->kernels->sum, &(ReduceArgs){f->now[0], f->now[1], f->rows});
    double sum = 0;
    EACH_CELL (f, at, i) {
        expect(f, 2, i, 7, 0);
        expect(f, 3, i, CLAMP(2.0 * f->old[0][i] - 3.0 * f->old[1][i], -1, 4), 1e-6);
        sum += (double)f->old[0][i] * f->old[1][i];
    }
    NEAR(rows_sum(f->grid, grid_box(f->grid), f->rows), sum, 1e-4);
}

KERNEL_TEST(kick_and_accelerate_follow_their_formulas) {
    const int axis = f->grid->cells[0] % f->dim;
    run_kernel(f, f->kernels->kick,
               &(KickArgs){f->now[5], f->now[0], f->now[1], 0.5f, axis, f->rows, f->solids});
    run_kernel(f, f->kernels->accelerate,
               &(AccelerateArgs){f->now[0],
                                 axis,
                                 0.9f,
                                 0.1f,
                                 2,
                                 f->now[2],
                                 {f->now[3], f->now[4]},
                                 {0.3f, -0.2f},
                                 f->now[1],
                                 0.5f,
                                 true,
                                 f->solids});
    double fastest = 0;
    EACH_CELL (f, at, i) {
        const ptrdiff_t j = i - f->step[axis];
        const double push = 0.5 * (f->old[1][i] - f->old[1][j]),
                     kicked = unless_closed(f, axis, i, f->old[0][i] - push);
        double u = 0.9 * f->old[0][i] + 0.1 + (f->old[2][i] + f->old[2][j]) / 2 +
                   0.15 * (f->old[3][i] + f->old[3][j]) - 0.1 * (f->old[4][i] + f->old[4][j]);
        u = f->cut && f->solids.links[i] & NO_SLIP_BIT(axis) ? f->solids.velocity[axis][i] : u;
        expect(f, 5, i, kicked, 1e-6);
        expect(f, 0, i, unless_closed(f, axis, i, CLAMP(u - push, -2, 2)), 1e-6);
        fastest = fmax(fastest, fabs(kicked));
    }
    NEAR(rows_largest(f->grid, grid_box(f->grid), f->rows), fastest, 1e-6);
}

static double slope(const Fixture *f, int array, ptrdiff_t i, int axis) {
    return axis < f->dim
               ? ((double)f->old[array][i + f->step[axis]] - f->old[array][i - f->step[axis]]) / 2
               : 0;
}

static double shear(const Fixture *f, int component, ptrdiff_t i, int axis) {
    return component < f->dim ? (slope(f, component, i, axis) +
                                 slope(f, component, i + f->step[component], axis)) /
                                    2
                              : 0;
}

KERNEL_TEST(curl_and_confinement_follow_their_formulas) {
    const VorticityArgs args = {{f->now[0], f->now[1], f->now[2]},
                                {f->now[3], f->now[4], f->now[5]},
                                f->now[6],
                                0.7f,
                                f->solids};
    run_kernel(f, f->kernels->curl, &args);
    EACH_CELL (f, at, i) {
        double square = 0;
        for (int a = f->dim == 2 ? 2 : 0; a < 3; a++) {
            const double spin =
                shear(f, (a + 2) % 3, i, (a + 1) % 3) - shear(f, (a + 1) % 3, i, (a + 2) % 3);
            expect(f, f->dim == 2 ? 3 : 3 + a, i, spin, 1e-6);
            square += spin * spin;
        }
        expect(f, 6, i, sqrt(square), 1e-6);
    }
    run_kernel(f, f->kernels->confine, &args);
    EACH_CELL (f, at, i) {
        const double n[3] = {slope(f, 6, i, 0), slope(f, 6, i, 1), slope(f, 6, i, 2)};
        const double w[3] = {f->dim == 2 ? 0 : f->old[3][i], f->dim == 2 ? 0 : f->old[4][i],
                             f->old[f->dim == 2 ? 3 : 5][i]};
        const double scale =
            f->cut && f->solids.distance[i] < 2 ? 0 : 0.7 / hypot(hypot(n[0], n[1]), n[2]);
        for (int a = 0; a < f->dim; a++) {
            expect(f, 3 + a, i,
                   scale * (n[(a + 1) % 3] * w[(a + 2) % 3] - n[(a + 2) % 3] * w[(a + 1) % 3]),
                   1e-5);
        }
    }
}

KERNEL_TEST(swirl_adds_the_curl_of_a_potential) {
    run_kernel(f, f->kernels->swirl,
               &(SwirlArgs){{f->now[0], f->now[1], f->now[2]}, f->now[3], 2, 0.25f});
    EACH_CELL (f, at, i) {
        expect(f, 0, i, f->old[0][i] + 0.5 * slope(f, 3, i, 1), 1e-6);
        expect(f, 1, i, f->old[1][i] - 0.5 * slope(f, 3, i, 0), 1e-6);
    }
}

/* With four cells to a lattice line, the ends of each four give away the values on the lines, and
 * the two between must be their smooth blend. */
KERNEL_TEST(noise_blends_smoothly_between_bounded_values) {
    run_kernel(f, f->kernels->noise, &(NoiseArgs){f->now[0], {0.25f, 0.3f, 5, 9}});
    const double near = 0.125 * 0.125 * (3 - 0.25), far = 0.375 * 0.375 * (3 - 0.75);
    double largest = 0;
    EACH_CELL (f, at, i) {
        const float *v = f->now[0] + i;
        if (at[0] % 4 == 0 && at[0] + 3 < f->grid->cells[0]) {
            NEAR(v[1], v[0] + (v[3] - v[0]) * (far - near) / (1 - 2 * near), 1e-5);
        }
        largest = fmax(largest, fabsf(*v));
        expect(f, 0, i, 0, 1);
    }
    assert_true(largest > 0.01);
}

KERNEL_TEST(a_long_row_of_noise_is_the_same_cell_by_cell) {
    float row[600], cell = 0;
    const Noise noise = {1 / (float)f->grid->cells[0], 0.3f, 5, 9};
    f->kernels->noise(&(NoiseArgs){row, noise}, &(Span){.width = 600, .rows = 1});
    for (int x = 0; x < 600; x++) {
        f->kernels->noise(&(NoiseArgs){&cell, noise}, &(Span){.x = x, .width = 1, .rows = 1});
        assert_true(cell == row[x]);
    }
}

KERNEL_TEST(diffuse_takes_one_chebyshev_step) {
    const int stagger = f->grid->cells[0] % 2 ? CENTERS : 1;
    run_kernel(
        f, f->kernels->diffuse,
        &(DiffuseArgs){f->now[2], f->now[0], f->now[1], 0.8f, 0.3f, 0.2f, stagger, f->solids});
    EACH_CELL (f, at, i) {
        const double q = f->old[0][i];
        const bool sticks = stagger == 1 && f->solids.links[i] & NO_SLIP_BIT(1);
        double total = 0;
        for (int side = 0; side < 2 * f->dim; side++) {
            total += is_linked(f, i, stagger, side)
                         ? f->old[0][beside(f, i, side)] - q
                         : sticks * (side / 2 == 1 ? 1 : 2) * (f->solids.velocity[1][i] - q);
        }
        expect(f, 2, i, q + 0.3 * (q - f->old[2][i]) + 0.2 * (f->old[1][i] - q + 0.8 * total),
               1e-5);
    }
}

KERNEL_TEST(fire_ignites_burns_and_radiates) {
    const BurnArgs args = {f->now[0],
                           f->now[1],
                           f->now[2],
                           f->now[3],
                           {f->now[4], f->now[5], f->now[6]},
                           0.7f,
                           3,
                           0.4f,
                           2,
                           0.5f,
                           0.6f,
                           0.1f,
                           {0.5f, 0.5f, 0.5f},
                           f->rows,
                           f->solids};
    run_kernel(f, f->kernels->ignite, &args);
    run_kernel(f, f->kernels->burn, &args);
    run_kernel(f, f->kernels->radiate, &(RadiateArgs){f->now[7], 0.01f, 2});
    double total = 0;
    EACH_CELL (f, at, i) {
        const double fuel = fmax(f->old[0][i], 0), t = f->old[7][i];
        double burnt = f->old[1][i] >= 0.7f ? 0.6 * fuel : 0;
        for (int side = 0; side < 2 * f->dim; side++) {
            const bool is_lit =
                is_linked(f, i, CENTERS, side) && f->old[1][beside(f, i, side)] >= 0.7f;
            burnt = fmax(burnt, is_lit ? fmin(0.6 * fuel, 0.1) : 0);
        }
        expect(f, 3, i, burnt / 0.5, 1e-6);
        expect(f, 0, i, (fuel - burnt) / (1 + 2 * burnt), 1e-6);
        expect(f, 1, i, f->old[1][i] + 3 * burnt, 1e-6);
        for (int array = 2; array < 7; array += array == 2 ? 2 : 1) {
            expect(f, array, i,
                   (f->old[array][i] + (array == 2 ? 0.4 : 0.2) * burnt) / (1 + 2 * burnt), 1e-6);
        }
        expect(f, 7, i, t / (1 + 0.01 * (pow(t + 2, 4) - 16) / t), 1e-6);
        total += burnt;
    }
    NEAR(rows_sum(f->grid, grid_box(f->grid), f->rows), total, 1e-4);
}

KERNEL_TEST(stamps_follow_a_turned_rounded_box) {
    const Shape shape = {{9, 1, f->dim == 3 ? 2 : 0},
                         {{0.8f, 0.6f, 0}, {-0.6f, 0.8f, 0}, {0, 0, 1}},
                         {6, 1, f->dim == 3},
                         0.5f};
    const Stamp stamp = {shape, 1, 3, CENTERS};
    double weighed = 0, total = 0;
    run_kernel(f, f->kernels->carve, &(CarveArgs){shape, f->now[1], false});
    run_kernel(f, f->kernels->weigh, &(WeighArgs){stamp, &weighed});
    run_kernel(f, f->kernels->emit,
               &(EmitArgs){stamp, .count = 1, {f->now[0]}, {0.8f}, {0.3f}, 1, .solids = f->solids});
    EACH_CELL (f, at, i) {
        const double x = at[0] - 8.5, y = at[1] - 0.5, q = f->old[0][i];
        const double out[3] = {fabs(0.8 * x + 0.6 * y) - 6, fabs(0.8 * y - 0.6 * x) - 1,
                               f->dim == 3 ? fabs(at[2] - 1.5) - 1 : -9};
        const double distance = hypot(hypot(fmax(out[0], 0), fmax(out[1], 0)), fmax(out[2], 0)) +
                                fmin(fmax(fmax(out[0], out[1]), out[2]), 0) - 0.5;
        const double t = CLAMP((1 - distance) / 3, 0, 1), weight = t * t * (3 - 2 * t);
        const double w = f->cut && f->solids.distance[i] <= 0 ? 0 : weight;
        expect(f, 1, i, fmin(f->old[1][i], distance), 1e-5);
        expect(f, 0, i, fmax(q, 0.8 * w + (1 - w) * fmin(q, 0)) + 0.3 * w, 1e-5);
        total += weight;
    }
    NEAR(weighed, total, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(algebra_fills_blends_and_sums),
        cmocka_unit_test(kick_and_accelerate_follow_their_formulas),
        cmocka_unit_test(curl_and_confinement_follow_their_formulas),
        cmocka_unit_test(swirl_adds_the_curl_of_a_potential),
        cmocka_unit_test(noise_blends_smoothly_between_bounded_values),
        cmocka_unit_test(a_long_row_of_noise_is_the_same_cell_by_cell),
        cmocka_unit_test(diffuse_takes_one_chebyshev_step),
        cmocka_unit_test(fire_ignites_burns_and_radiates),
        cmocka_unit_test(stamps_follow_a_turned_rounded_box)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
