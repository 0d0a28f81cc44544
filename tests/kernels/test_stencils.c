/* The kernels for arithmetic, forces and diffusion. */
#include "tests/kernels/fixture.h"

KERNEL_TEST(algebra_fills_blends_and_sums) {
    enum { A, B, FILLED, BLENDED };
    const FillArgs fill = {.out = f->now[FILLED], .value = 7};
    const BlendArgs blend = {.out = f->now[BLENDED],
                             .a = f->now[A],
                             .b = f->now[B],
                             .a_weight = 2,
                             .b_weight = -3,
                             .low = -1,
                             .high = 4};
    const ReduceArgs reduce = {.a = f->now[A], .b = f->now[B], .row_sums = f->row_results};
    run_kernel(f, f->kernels->fill, &fill);
    run_kernel(f, f->kernels->blend, &blend);
    run_kernel(f, f->kernels->sum, &reduce);
    double sum = 0;
    EACH_CELL (f, at, i) {
        const double a = f->old[A][i];
        const double b = f->old[B][i];
        const double blended = blend.a_weight * a + blend.b_weight * b;
        EXPECT(f, FILLED, i, fill.value, 0);
        EXPECT(f, BLENDED, i, CLAMP(blended, blend.low, blend.high), 1e-6);
        sum += a * b;
    }
    NEAR(sum_of_row_results(f), sum, 1e-4);
}

static double unless_closed(const Fixture *f, int axis, ptrdiff_t i, double u) {
    return f->cut && f->old[SOLID_OPEN + axis][i] == 0 ? f->old[SOLID_VELOCITY + axis][i] : u;
}

static double gradient_at_face(const Fixture *f, int array, ptrdiff_t i, int axis) {
    return (double)f->old[array][i] - f->old[array][i - f->stride[axis]];
}

static double mean_at_face(const Fixture *f, int array, ptrdiff_t i, int axis) {
    return ((double)f->old[array][i] + f->old[array][i - f->stride[axis]]) / 2;
}

KERNEL_TEST(kick_subtracts_the_pressure_gradient) {
    enum { VELOCITY, PRESSURE, KICKED };
    const int axis = f->width % f->dim;
    const KickArgs args = {.out = f->now[KICKED],
                           .velocity = f->now[VELOCITY],
                           .pressure = f->now[PRESSURE],
                           .pressure_weight = 0.5f,
                           .axis = axis,
                           .row_max_speeds = f->row_results,
                           .solids = f->solids};
    run_kernel(f, f->kernels->kick, &args);
    double max_speed = 0;
    EACH_CELL (f, at, i) {
        const double u =
            f->old[VELOCITY][i] - args.pressure_weight * gradient_at_face(f, PRESSURE, i, axis);
        const double wanted = unless_closed(f, axis, i, u);
        EXPECT(f, KICKED, i, wanted, 1e-6);
        max_speed = fmax(max_speed, fabs(wanted));
    }
    NEAR(rows_largest(f->grid, grid_box(f->grid), f->row_results), max_speed, 1e-6);
}

KERNEL_TEST(accelerate_adds_the_forces_within_the_speed_limit) {
    enum { VELOCITY, PRESSURE, FORCE, DENSITY, TEMPERATURE };
    const int axis = f->width % f->dim;
    const AccelerateArgs args = {.velocity = f->now[VELOCITY],
                                 .axis = axis,
                                 .decay_factor = 0.9f,
                                 .wind_gain = 0.1f,
                                 .speed_limit = 2,
                                 .force = f->now[FORCE],
                                 .buoyant = {f->now[DENSITY], f->now[TEMPERATURE]},
                                 .buoyancy = {0.3f, -0.2f},
                                 .pressure = f->now[PRESSURE],
                                 .pressure_weight = 0.5f,
                                 .enforces_no_slip = true,
                                 .solids = f->solids};
    run_kernel(f, f->kernels->accelerate, &args);
    EACH_CELL (f, at, i) {
        double u = (double)args.decay_factor * f->old[VELOCITY][i] + args.wind_gain;
        u += mean_at_face(f, FORCE, i, axis);
        u += args.buoyancy[0] * mean_at_face(f, DENSITY, i, axis);
        u += args.buoyancy[1] * mean_at_face(f, TEMPERATURE, i, axis);
        if (f->cut && links_at(f, i) & NO_SLIP_BIT(axis)) {
            u = f->old[SOLID_VELOCITY + axis][i];
        }
        u -= args.pressure_weight * gradient_at_face(f, PRESSURE, i, axis);
        u = CLAMP(u, -args.speed_limit, args.speed_limit);
        EXPECT(f, VELOCITY, i, unless_closed(f, axis, i, u), 1e-6);
    }
}

/* By central differences. Nothing varies along z in 2D. */
static double derivative(const Fixture *f, int array, ptrdiff_t i, int axis) {
    if (axis >= f->dim) {
        return 0;
    }
    return ((double)f->old[array][i + f->stride[axis]] - f->old[array][i - f->stride[axis]]) / 2;
}

/* Of a velocity component at a cell's centre. The components' arrays start at `velocity`. */
static double velocity_derivative(const Fixture *f, int velocity, int component, ptrdiff_t i,
                                  int axis) {
    if (component >= f->dim) {
        return 0;
    }
    const double low = derivative(f, velocity + component, i, axis);
    const double high = derivative(f, velocity + component, face_of(f, i, component, 1), axis);
    return (low + high) / 2;
}

KERNEL_TEST(curl_finds_the_vorticity_and_its_magnitude) {
    enum { VELOCITY, VORTICITY = VELOCITY + 3, MAGNITUDE = VORTICITY + 3 };
    const VorticityArgs args = {.velocity = COMPONENTS(f, VELOCITY),
                                .vector = COMPONENTS(f, VORTICITY),
                                .magnitude = f->now[MAGNITUDE],
                                .row_energy = f->row_results,
                                .solids = f->solids};
    run_kernel(f, f->kernels->curl, &args);
    double energy = 0;
    const int first_axis = f->dim == 2 ? 2 : 0; /* in 2D, the first array holds the z component */
    EACH_CELL (f, at, i) {
        double magnitude_squared = 0;
        for (int axis = first_axis; axis < 3; axis++) {
            const int b = (axis + 1) % 3;
            const int c = (axis + 2) % 3;
            const double vorticity = velocity_derivative(f, VELOCITY, c, i, b) -
                                     velocity_derivative(f, VELOCITY, b, i, c);
            EXPECT(f, VORTICITY + axis - first_axis, i, vorticity, 1e-6);
            magnitude_squared += vorticity * vorticity;
        }
        EXPECT(f, MAGNITUDE, i, sqrt(magnitude_squared), 1e-6);
        for (int axis = 0; axis < f->dim; axis++) {
            energy += pow(f->old[VELOCITY + axis][i], 2) / 2;
        }
    }
    NEAR(sum_of_row_results(f), energy, 1e-4);
}

KERNEL_TEST(confinement_pushes_round_the_vorticity_except_near_solids) {
    enum { VECTOR, MAGNITUDE = VECTOR + 3, VELOCITY };
    const VorticityArgs args = {.velocity = COMPONENTS(f, VELOCITY),
                                .row_work = f->row_results,
                                .vector = COMPONENTS(f, VECTOR),
                                .magnitude = f->now[MAGNITUDE],
                                .strength = 0.7f,
                                .solids = f->solids};
    run_kernel(f, f->kernels->confine, &args);
    double work = 0;
    const int first_axis = f->dim == 2 ? 2 : 0;
    EACH_CELL (f, at, i) {
        double gradient[3];
        double vorticity[3];
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] = derivative(f, MAGNITUDE, i, axis);
            vorticity[axis] = axis < first_axis ? 0 : f->old[VECTOR + axis - first_axis][i];
        }
        const bool is_near_solid = f->cut && f->solids.distance[i] < 2;
        const double length = hypot(hypot(gradient[0], gradient[1]), gradient[2]);
        const double scale = is_near_solid ? 0 : args.strength / length;
        for (int axis = 0; axis < f->dim; axis++) {
            const int b = (axis + 1) % 3;
            const int c = (axis + 2) % 3;
            const double cross = gradient[b] * vorticity[c] - gradient[c] * vorticity[b];
            EXPECT(f, VECTOR + axis, i, scale * cross, 1e-5);
            const float *faces = f->old[VELOCITY + axis];
            const double u = (faces[i] + faces[face_of(f, i, axis, 1)]) / 2;
            work += (pow(u + scale * cross, 2) - u * u) / 2;
        }
    }
    NEAR(sum_of_row_results(f), work, 1e-3);
}

KERNEL_TEST(swirl_adds_the_curl_of_a_potential) {
    enum { FORCE, POTENTIAL = FORCE + 3 };
    const SwirlArgs args = {.force = COMPONENTS(f, FORCE),
                            .potential = COMPONENTS(f, POTENTIAL),
                            .strength = 0.25f,
                            .adds_to_force = f->width % 2};
    run_kernel(f, f->kernels->swirl, &args);
    const double scale = 2 * args.strength; /* the strength is per difference over two cells */
    EACH_CELL (f, at, i) {
        for (int axis = 0; axis < f->dim; axis++) {
            const int b = (axis + 1) % 3;
            const int c = (axis + 2) % 3;
            /* In 2D nothing varies along z. */
            const double curl = (b < f->dim ? derivative(f, POTENTIAL + c, i, b) : 0) -
                                (c < f->dim ? derivative(f, POTENTIAL + b, i, c) : 0);
            const double before = args.adds_to_force ? f->old[FORCE + axis][i] : 0;
            EXPECT(f, FORCE + axis, i, before + scale * curl, 1e-6);
        }
    }
}

KERNEL_TEST(diffuse_takes_one_chebyshev_step) {
    enum { CURRENT, RHS, NEXT };
    const int stagger = f->width % 2 ? CENTERS : 1;
    const DiffuseArgs args = {.next = f->now[NEXT],
                              .current = f->now[CURRENT],
                              .rhs = f->now[RHS],
                              .alpha = 0.8f,
                              .momentum = 0.3f,
                              .step = 0.2f,
                              .stagger = stagger,
                              .solids = f->solids};
    run_kernel(f, f->kernels->diffuse, &args);
    EACH_CELL (f, at, i) {
        const double q = f->old[CURRENT][i];
        const bool is_no_slip = stagger != CENTERS && links_at(f, i) & NO_SLIP_BIT(stagger);
        double laplacian = 0;
        for (int axis = 0; axis < f->dim; axis++) {
            for (int up = 0; up < 2; up++) {
                if (is_linked(f, i, stagger, axis, up)) {
                    laplacian += f->old[CURRENT][neighbour(f, i, axis, up)] - q;
                } else if (is_no_slip) {
                    const double distance = axis == stagger ? 1 : 0.5;
                    laplacian += (f->old[SOLID_VELOCITY + stagger][i] - q) / distance;
                }
            }
        }
        const double residual = f->old[RHS][i] - q + args.alpha * laplacian;
        const double wanted = q + args.momentum * (q - f->old[NEXT][i]) + args.step * residual;
        EXPECT(f, NEXT, i, wanted, 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(algebra_fills_blends_and_sums),
        cmocka_unit_test(kick_subtracts_the_pressure_gradient),
        cmocka_unit_test(accelerate_adds_the_forces_within_the_speed_limit),
        cmocka_unit_test(curl_finds_the_vorticity_and_its_magnitude),
        cmocka_unit_test(confinement_pushes_round_the_vorticity_except_near_solids),
        cmocka_unit_test(swirl_adds_the_curl_of_a_potential),
        cmocka_unit_test(diffuse_takes_one_chebyshev_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
