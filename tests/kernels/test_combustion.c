/* The kernels of burning, cooling and the flame front, against plain double-precision references.
 */
#include "kernels/combustion.h"
#include "tests/kernels/fixture.h"

enum { FUEL, TEMPERATURE, DENSITY, FLAME, COLOR, DISTANCE = COLOR + 3 };

#define FAR 8 /* the distance of a cell that the front is not crossing */

static Fire fire_of(Fixture *f) {
    return (Fire){.fuel = f->now[FUEL],
                  .temperature = f->now[TEMPERATURE],
                  .density = f->now[DENSITY],
                  .flame = f->now[FLAME],
                  .color = COMPONENTS(f, COLOR),
                  .ignition = 0.5f,
                  .heat = 3,
                  .soot = 0.4f,
                  .expansion = 2,
                  .soot_color = {0.2f, 0.5f, 0.9f},
                  .per_substep = 2,
                  .row_burnt = f->row_results};
}

static void expect_burnt(Fixture *f, const Fire *fire, ptrdiff_t i, double burnt) {
    const double volume = 1 + fire->expansion * burnt;
    const double soot = fire->soot * burnt;
    EXPECT(f, FUEL, i, (f->old[FUEL][i] - burnt) / volume, 1e-5);
    EXPECT(f, DENSITY, i, (f->old[DENSITY][i] + soot) / volume, 1e-5);
    for (int channel = 0; channel < 3; channel++) {
        const double color = f->old[COLOR + channel][i] + soot * fire->soot_color[channel];
        EXPECT(f, COLOR + channel, i, color / volume, 1e-5);
    }
}

static void make_fuel_positive(Fixture *f) {
    EACH_CELL (f, at, i) {
        f->now[FUEL][i] = fabsf(f->now[FUEL][i]) + 0.01f;
    }
    keep_as_input(f);
}

/* The temperature's equation over one step, in a hundred steps of the midpoint rule. */
static double integrate_temperature(const BurnArgs *args, double temperature, double heating) {
    enum { STEPS = 100 };
    for (int step = 0; step < STEPS; step++) {
        double at = temperature;
        for (int stage = 1; stage <= 2; stage++) {
            const double radiated = pow(at + args->ambient, 4) - pow(args->ambient, 4);
            const double slope = heating - args->cooling * at - args->radiation * radiated;
            at = temperature + slope * stage / (2 * STEPS);
        }
        temperature = at;
    }
    return temperature;
}

KERNEL_TEST(lit_fuel_burns_while_the_gas_cools) {
    make_fuel_positive(f);
    const BurnArgs args = {.fire = fire_of(f),
                           .starts_substep = true,
                           .burn_fraction = 0.05f,
                           .cooling = 0.05f,
                           .radiation = 0.001f,
                           .ambient = 2};
    run_kernel(f, f->kernels->burn, &args);
    double total = 0;
    EACH_CELL (f, at, i) {
        const double temperature = f->old[TEMPERATURE][i];
        const double burnt = temperature >= args.fire.ignition ? 0.05 * f->old[FUEL][i] : 0;
        expect_burnt(f, &args.fire, i, burnt);
        EXPECT(f, FLAME, i, burnt * args.fire.per_substep, 1e-6);
        EXPECT(f, TEMPERATURE, i, integrate_temperature(&args, temperature, 3 * burnt), 6e-4);
        total += burnt;
    }
    NEAR(sum_of_row_results(f), total, 1e-4);
}

KERNEL_TEST(the_fiercest_cooling_keeps_the_sign) {
    const BurnArgs args = {.fire = {.temperature = f->now[TEMPERATURE]},
                           .cooling = 1e6f,
                           .radiation = 1,
                           .ambient = 2};
    run_kernel(f, f->kernels->radiate, &args);
    EACH_CELL (f, at, i) {
        assert_true(f->now[TEMPERATURE][i] * f->old[TEMPERATURE][i] >= 0);
        EXPECT(f, TEMPERATURE, i, 0, 1e-6);
    }
}

static bool is_flammable(const Fixture *f, const Fire *fire, ptrdiff_t i) {
    const float wanted = fire->ignition - f->old[TEMPERATURE][i];
    return wanted > 0 && wanted < f->old[FUEL][i] * fire->heat;
}

KERNEL_TEST(the_front_lies_in_flammable_cells_beside_lit_ones) {
    const FrontArgs args = {.fire = fire_of(f),
                            .row_flammable = f->row_results,
                            .distance = f->now[DISTANCE],
                            .reheating = 1.1f,
                            .solids = f->solids};
    run_kernel(f, f->kernels->find_flammable, &args);
    run_kernel(f, f->kernels->locate_front, &args);
    bool row_is_flammable = false;
    EACH_CELL (f, at, i) {
        bool is_beside_flame = false;
        for (int side = 0; side < 2 * f->dim; side++) {
            const float beside = f->old[TEMPERATURE][neighbour(f, i, side / 2, side % 2)];
            is_beside_flame |= is_linked(f, i, CENTERS, side / 2, side % 2) && beside >= 0.5f;
        }
        const double distance = fmin(0.5 - 1.1 * f->old[TEMPERATURE][i], 1);
        const bool burns = is_flammable(f, &args.fire, i);
        EXPECT(f, DISTANCE, i, burns && is_beside_flame ? distance : FAR, 1e-6);
        row_is_flammable = (at[0] > 0 && row_is_flammable) || burns;
        if (at[0] == f->grid->cells[0] - 1) {
            NEAR(f->row_results[grid_row(f->grid, at[1], at[2])], (double)row_is_flammable, 0);
        }
    }
}

/* Solves the sum over the axes of max(d - nearest, 0)^2 = 1, by bisection. */
static double upwind_distance(const Fixture *f, ptrdiff_t i) {
    double nearest[3] = {FAR, FAR, FAR};
    for (int side = 0; side < 2 * f->dim; side++) {
        if (is_linked(f, i, CENTERS, side / 2, side % 2)) {
            const double beside = f->old[DISTANCE][neighbour(f, i, side / 2, side % 2)];
            nearest[side / 2] = fmin(nearest[side / 2], beside);
        }
    }
    double distance = -2;
    for (int halving = 0; halving < 30; halving++) {
        const double tried = distance + ldexp(FAR, -halving);
        double squares = 0;
        for (int axis = 0; axis < 3; axis++) {
            squares +=
                tried > nearest[axis] ? (tried - nearest[axis]) * (tried - nearest[axis]) : 0;
        }
        distance = squares <= 1 ? tried : distance;
    }
    return distance;
}

KERNEL_TEST(the_front_heats_two_layers_of_cells_by_their_distance) {
    EACH_CELL (f, at, i) {
        f->now[DISTANCE][i] = f->now[DISTANCE][i] < 0 ? FAR : f->now[DISTANCE][i];
    }
    make_fuel_positive(f);
    float row_flammable[ROW_RESULTS];
    for (int row = 0; row < ROW_RESULTS; row++) {
        row_flammable[row] = 1;
        f->row_results[row] = 0;
    }
    const FrontArgs args = {.fire = fire_of(f),
                            .row_flammable = row_flammable,
                            .distance = f->now[DISTANCE],
                            .advance = 0.4f,
                            .later_advance = 0.4f,
                            .burn_per_cell = 0.2f,
                            .burn_fraction = 0.13f,
                            .solids = f->solids};
    run_kernel(f, f->kernels->ignite, &args);
    double total = 0;
    EACH_CELL (f, at, i) {
        const double own = f->old[DISTANCE][i];
        const double distance = (own < FAR ? own : upwind_distance(f, i)) - args.advance;
        const double temperature = f->old[TEMPERATURE][i];
        double heating = 0;
        if (is_flammable(f, &args.fire, i) && distance < 1) {
            heating = fmax(args.fire.ignition - fmax(distance, 0) - temperature, 0);
        }
        if (heating > 0 && distance <= 0) {
            const double fuel_left = f->old[FUEL][i] - heating / args.fire.heat;
            heating += args.fire.heat * fuel_left * fmin(0.2 * (0.4 - distance), 0.13);
        }
        const double burnt = heating / args.fire.heat;
        expect_burnt(f, &args.fire, i, burnt);
        EXPECT(f, TEMPERATURE, i, temperature + heating, 1e-5);
        EXPECT(f, FLAME, i, f->old[FLAME][i] + burnt * args.fire.per_substep, 1e-5);
        total += burnt;
    }
    NEAR(sum_of_row_results(f), total, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lit_fuel_burns_while_the_gas_cools),
        cmocka_unit_test(the_fiercest_cooling_keeps_the_sign),
        cmocka_unit_test(the_front_lies_in_flammable_cells_beside_lit_ones),
        cmocka_unit_test(the_front_heats_two_layers_of_cells_by_their_distance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
