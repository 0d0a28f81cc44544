/* The kernels of the physical model, but for those in test_pressure.c and test_divergence.c. */
#include "kernels/fire/kernels.h"
#include "tests/kernels/fixture.h"

enum {
    VELOCITY, /* three arrays */
    TEMPERATURE = VELOCITY + 3,
    WARMTH,
    SMOKE,
    FUEL,
    PRODUCTS,
    COMPRESSION,
    GAS_DENSITY,
    EDDY_SPEED,
    SWELLING,
    FLAME,
    OXYGEN,
    OUT,
    OTHER_OUT
};

#define T0 293.15

#define EXPECT_CLOSE(f, array, i, wanted) EXPECT(f, array, i, (wanted), 2e-5 * (1 + fabs(wanted)))

/* Each row is clean air for a stretch, which ends within a vector, so that some are skipped. */
static void fill_gas(Fixture *f) {
    fill_uniformly(f, TEMPERATURE, -100, 2000);
    fill_uniformly(f, WARMTH, -0.5f, 0.9f);
    fill_uniformly(f, SMOKE, 0, 2);
    fill_uniformly(f, FUEL, 0, 0.05f);
    fill_uniformly(f, PRODUCTS, 0, 0.4f);
    fill_uniformly(f, COMPRESSION, 0, 0.3f);
    fill_uniformly(f, GAS_DENSITY, 0.1f, 3);
    fill_uniformly(f, EDDY_SPEED, 0, 1);
    fill_uniformly(f, SWELLING, 0, 0.1f);
    fill_uniformly(f, FLAME, 0, 1);
    const int clean[] = {TEMPERATURE, WARMTH, SMOKE, FUEL, PRODUCTS, EDDY_SPEED, SWELLING, FLAME};
    EACH_CELL (f, at, i) {
        for (int k = 0; k < COUNT_OF(clean) && at[0] > 10 && at[0] < 50; k++) {
            f->now[clean[k]][i] = 0;
        }
    }
    keep_as_input(f);
}

/* Grids of odd width are compressed. */
static Mixture mixture_of(const Fixture *f) {
    return (Mixture){.smoke = f->now[SMOKE],
                     .fuel = f->now[FUEL],
                     .compression = f->width % 2 ? f->now[COMPRESSION] : NULL,
                     .smoke_excess = 0.5f,
                     .fuel_excess = 0.25f,
                     .temperature = f->now[TEMPERATURE],
                     .gas_density = f->now[GAS_DENSITY]};
}

static double pressure_at(const Fixture *f, ptrdiff_t i) {
    return f->width % 2 ? 1.0 + f->old[COMPRESSION][i] : 1;
}

static double opening(const Fixture *f, ptrdiff_t i, int axis, int up) {
    return f->cut ? f->old[SOLID_OPEN + axis][face_of(f, i, axis, up)] : 1;
}

QUICK_KERNEL_TEST(the_gas_is_ideal) {
    fill_gas(f);
    const WarmthArgs warmth = {.temperature = f->now[TEMPERATURE], .warmth = f->now[OUT]};
    const WeighGasArgs weighing = {.warmth = f->now[OUT], .mixture = mixture_of(f)};
    run_kernel(f, f->kernels->fire->find_warmth, &warmth);
    run_kernel(f, f->kernels->fire->weigh_gas, &weighing);
    EACH_CELL (f, at, i) {
        const double temperature = f->old[TEMPERATURE][i];
        const double gas = T0 / (T0 + temperature);
        const double density =
            pressure_at(f, i) * gas + 0.5 * f->old[SMOKE][i] + 0.25 * f->old[FUEL][i];
        EXPECT_CLOSE(f, OUT, i, 1 - gas);
        EXPECT_CLOSE(f, TEMPERATURE, i, temperature);
        EXPECT_CLOSE(f, GAS_DENSITY, i, density);
    }
}

static double centered_velocity(const Fixture *f, ptrdiff_t i, int axis) {
    return (f->old[VELOCITY + axis][i] + f->old[VELOCITY + axis][face_of(f, i, axis, 1)]) / 2.0;
}

/* What a 1 2 1 blur across each component takes off the velocity. */
static double unresolved_speed(const Fixture *f, ptrdiff_t i) {
    double squares = 0;
    for (int component = 0; component < f->dim; component++) {
        double lost = 0;
        for (int side = 0; side < 2 * f->dim; side++) {
            const int axis = side / 2, up = side % 2;
            if (axis != component && is_linked(f, i, CENTERS, axis, up)) {
                lost += (centered_velocity(f, i, component) -
                         centered_velocity(f, neighbour(f, i, axis, up), component)) /
                        4;
            }
        }
        squares += lost * lost;
    }
    return sqrt(squares);
}

QUICK_KERNEL_TEST(eddies_have_the_speed_that_a_blur_removes_and_none_in_clean_air) {
    fill_gas(f);
    const EddySpeedArgs args = {.velocity = COMPONENTS(f, VELOCITY),
                                .warmth = f->now[WARMTH],
                                .smoke = f->now[SMOKE],
                                .fuel = f->now[FUEL],
                                .molecular_speed = 0.01f,
                                .speed = f->now[OUT],
                                .solids = f->solids};
    run_kernel(f, f->kernels->fire->find_eddy_speed, &args);
    EACH_CELL (f, at, i) {
        const double speed = unresolved_speed(f, i) + 0.01 * pow(1 - f->old[WARMTH][i], -1.75);
        EXPECT_CLOSE(f, OUT, i, f->old[SMOKE][i] > 0 ? speed : 0);
    }
}

QUICK_KERNEL_TEST(mixing_exchanges_gas_through_open_faces_up_to_a_limit) {
    fill_gas(f);
    const int in[] = {WARMTH, COMPRESSION};
    const MixGasArgs args = {.eddy_speed = f->now[EDDY_SPEED],
                             .exchange_per_speed = 0.3f,
                             .count = COUNT_OF(in),
                             .in = {f->now[in[0]], f->now[in[1]]},
                             .out = {f->now[OUT], f->now[OTHER_OUT]},
                             .solids = f->solids};
    run_kernel(f, f->kernels->fire->mix_gas, &args);
    EACH_CELL (f, at, i) {
        for (int k = 0; k < COUNT_OF(in); k++) {
            const float *field = f->old[in[k]];
            double wanted = field[i];
            for (int side = 0; side < 2 * f->dim; side++) {
                const ptrdiff_t beyond = neighbour(f, i, side / 2, side % 2);
                const double speed = (f->old[EDDY_SPEED][i] + f->old[EDDY_SPEED][beyond]) / 2.0;
                wanted += fmin(0.3 * speed, 0.45 / f->dim) * opening(f, i, side / 2, side % 2) *
                          (field[beyond] - field[i]);
            }
            EXPECT_CLOSE(f, OUT + k, i, wanted);
        }
    }
}

/* The noise is that of the turbulence's kernel, which has a test of its own. */
QUICK_KERNEL_TEST(stirring_grows_with_the_flame) {
    fill_gas(f);
    const Noise noise = {.frequency = 0.3f, .phase = 0.4f, .epoch = 5, .seed = 6};
    run_kernel(f, f->kernels->noise, &(NoiseArgs){.out = f->now[OUT], .noise = noise});
    keep_as_input(f);
    for (int axis = 0; axis < f->dim; axis++) {
        const StirArgs args = {.velocity = f->now[VELOCITY],
                               .axis = axis,
                               .flame = f->now[FLAME],
                               .full_flame = 0.7f,
                               .strength = 2,
                               .noise = noise};
        run_kernel(f, f->kernels->fire->stir, &args);
        EACH_CELL (f, at, i) {
            const double flame = (f->old[FLAME][i] + f->old[FLAME][neighbour(f, i, axis, 0)]) / 2.0;
            const double weight = flame / 0.7 > 0.01 ? fmin(flame / 0.7, 1) : 0;
            EXPECT_CLOSE(f, VELOCITY, i, f->old[VELOCITY][i] + 2 * weight * f->old[OUT][i]);
        }
    }
}

/* The ambient volumes of gas in a cell, and of its parts. */
typedef struct Contents {
    double gas, air;
    double heat; /* the gas times its temperature */
} Contents;

static Contents contents_at(const Fixture *f, const ReactArgs *args, ptrdiff_t i) {
    const double old_gas = pressure_at(f, i) * T0 / (T0 + f->old[TEMPERATURE][i]);
    const double gas = old_gas + f->old[SWELLING][i];
    return (Contents){
        .gas = gas,
        .air = fmax(gas - (double)args->reaction.volume * f->old[FUEL][i] - f->old[PRODUCTS][i], 0),
        .heat = old_gas * f->old[TEMPERATURE][i]};
}

/* With Beyler's limit: 13.5% of oxygen in cold air, and none at 1430 K above ambient. */
static double exact_burning(const Fixture *f, const ReactArgs *args, ptrdiff_t i) {
    const Contents cell = contents_at(f, args, i);
    const double oxygen = 0.2095 * cell.air / (cell.air + f->old[PRODUCTS][i]);
    if (oxygen < 0.135 * (1 - cell.heat / cell.gas / 1430)) {
        return 0;
    }
    const double mixing =
        fmax((double)args->mixing_per_speed * f->old[EDDY_SPEED][i], args->least_mixing);
    return fmin(f->old[FUEL][i], cell.air / args->reaction.air) * -expm1(-mixing);
}

/* The rest follows from what the kernel did burn. */
static void expect_reaction(Fixture *f, const ReactArgs *args, ptrdiff_t i, double burnt) {
    const Reaction *reaction = &args->reaction;
    const Contents cell = contents_at(f, args, i);
    double walls = 0;
    for (int side = 0; side < 2 * f->dim; side++) {
        walls += args->wall_exchange * (1 - opening(f, i, side / 2, side % 2));
    }
    const double temperature =
        (cell.heat + burnt * reaction->heat) * args->cooling_factor / (cell.gas + walls);
    const double volume = cell.gas * (T0 + temperature) / T0 / pressure_at(f, i);
    const double fuel = f->old[FUEL][i] - burnt;
    const double smoke = f->old[SMOKE][i] + burnt * reaction->soot;
    EXPECT_CLOSE(f, FUEL, i, fuel);
    EXPECT_CLOSE(f, SMOKE, i, smoke);
    EXPECT_CLOSE(f, PRODUCTS, i, f->old[PRODUCTS][i] + burnt * (reaction->air + reaction->volume));
    EXPECT_CLOSE(f, OXYGEN, i, 0.2095 * (cell.air - burnt * reaction->air) / cell.gas);
    EXPECT_CLOSE(f, TEMPERATURE, i, temperature);
    EXPECT_CLOSE(f, SWELLING, i, (volume - 1) * args->per_second);
    EXPECT_CLOSE(f, GAS_DENSITY, i, (cell.gas + 0.5 * smoke + 0.25 * fuel) / volume);
}

QUICK_KERNEL_TEST(fuel_burns_as_it_mixes_and_the_gas_takes_its_new_volume) {
    fill_gas(f);
    const ReactArgs args = {.mixture = mixture_of(f),
                            .products = f->now[PRODUCTS],
                            .flame = f->now[FLAME],
                            .oxygen = f->now[OXYGEN],
                            .swelling = f->now[SWELLING],
                            .eddy_speed = f->now[EDDY_SPEED],
                            .mixing_per_speed = 3,
                            .least_mixing = 0.2f,
                            .reaction = {.volume = 0.5f, .air = 13, .heat = 5000, .soot = 200},
                            .cooling_factor = 0.9f,
                            .wall_exchange = 0.02f,
                            .per_second = 4,
                            .row_burnt = f->row_results,
                            .solids = f->solids};
    run_kernel(f, f->kernels->fire->react, &args);
    double total = 0;
    EACH_CELL (f, at, i) {
        const double burnt = f->now[FLAME][i] / args.per_second;
        const double flame = exact_burning(f, &args, i) * args.per_second;
        EXPECT(f, FLAME, i, flame, 0.02 * flame + 1e-7); /* its exponential is that rough */
        expect_reaction(f, &args, i, burnt);
        total += burnt;
    }
    NEAR(sum_of_row_results(f), total, 1e-5 * total);
}

QUICK_KERNEL_TEST(buoyancy_and_pressure_act_through_the_density) {
    enum { PRESSURE = OTHER_OUT };
    fill_gas(f);
    for (int axis = 0; axis < f->dim; axis++) {
        const GasKickArgs args = {.kick = {.out = f->now[OUT],
                                           .velocity = f->now[VELOCITY],
                                           .pressure = f->now[PRESSURE],
                                           .pressure_weight = 0.5f,
                                           .axis = axis,
                                           .row_max_speeds = axis == 1 ? NULL : f->row_results,
                                           .solids = f->solids},
                                  .gas_density = f->now[GAS_DENSITY],
                                  .lift = 0.3f,
                                  .speed_limit = 2};
        run_kernel(f, f->kernels->fire->gas_kick, &args);
        double fastest = 0;
        EACH_CELL (f, at, i) {
            const ptrdiff_t below = neighbour(f, i, axis, 0);
            const double density = (f->old[GAS_DENSITY][i] + f->old[GAS_DENSITY][below]) / 2.0;
            const double gradient = f->old[PRESSURE][i] - f->old[PRESSURE][below];
            const double u =
                f->old[VELOCITY][i] + 0.3 * (1 / density - 1) - 0.5 * gradient / density;
            const double wanted = opening(f, i, axis, 0) > 0 ? fmax(fmin(u, 2), -2)
                                                             : f->old[SOLID_VELOCITY + axis][i];
            EXPECT_CLOSE(f, OUT, i, wanted);
            fastest = fmax(fastest, fabs(wanted));
        }
        if (args.kick.row_max_speeds) {
            NEAR(rows_largest(f->grid, grid_box(f->grid), f->row_results), fastest, 1e-5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gas_is_ideal),
        cmocka_unit_test(eddies_have_the_speed_that_a_blur_removes_and_none_in_clean_air),
        cmocka_unit_test(mixing_exchanges_gas_through_open_faces_up_to_a_limit),
        cmocka_unit_test(stirring_grows_with_the_flame),
        cmocka_unit_test(fuel_burns_as_it_mixes_and_the_gas_takes_its_new_volume),
        cmocka_unit_test(buoyancy_and_pressure_act_through_the_density)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
