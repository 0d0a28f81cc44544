/* The physical model at the ends of its parameters' ranges, and in checkpoints that no run made. */
#include "engine/api/sim.h"
#include "tests/engine/detailed.h"
#include "tests/engine/random_structs.h"

enum { FRAMES = 3 };

#ifndef SCENES
#define SCENES 24
#endif

/* One of a parameter's two ends, or a usual value. */
static float extreme(uint64_t *seed, float least, float usual, float most) {
    return (float[]){least, usual, usual, most}[pick(seed, 4)];
}

static flue_settings extreme_settings(uint64_t *seed) {
    DEFAULT(settings, settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    settings.fuel = pick(seed, FLUE_FUEL_WOOD + 1);
    settings.gravity = extreme(seed, -1e4f, pick(seed, 3) ? 9.81f : 1e-37f, 1e4f);
    settings.density_ratio = extreme(seed, 0.02f, 1, 50);
    settings.cooling = extreme(seed, 1, 0, 1e4f);
    settings.max_cfl = pick(seed, 3) ? settings.max_cfl : 0;
    settings.max_substeps = 1 + pick(seed, 2);
    settings.max_iterations = 6;
    return settings;
}

static flue_grid extreme_grid(uint64_t *seed) {
    flue_grid grid = pick(seed, 4) ? grid_of(8, 8, 0) : grid_of(5, 5, 5);
    const int boundary = pick(seed, 2) ? FLUE_BOUNDARY_OPEN : FLUE_BOUNDARY_WALL;
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = boundary;
    }
    grid.side_heated[FLUE_BOTTOM] = pick(seed, 2);
    grid.side_temperature[FLUE_BOTTOM] = extreme(seed, -1e6f, 0, 1e6f);
    grid.height = extreme(seed, 1e-3f, 1, 1e4f);
    grid.follow = pick(seed, 2);
    grid.detail =
        grid.cells[2] == 0 && pick(seed, 5) == 0 ? 2 : 1; /* its eddies are slow to make */
    return grid;
}

static flue_sim *create_extreme_fire(uint64_t seed) {
    const flue_settings settings = extreme_settings(&seed);
    const flue_grid grid = extreme_grid(&seed);
    flue_sim *sim = create_detailed(grid, grid.detail, &settings);
    const float middle = grid.height / 2;
    const flue_shape shape = sphere_at(middle, middle, middle, middle / 2);
    DEFAULT(emitter, burner);
    burner.power = extreme(&seed, 1e-20f, 100, 1e9f);
    burner.density = extreme(&seed, 1e-20f, 0, 1e6f);
    burner.fuel = extreme(&seed, 1e-20f, 0, 1e6f);
    burner.fuel_rate = extreme(&seed, 1e-20f, 0, 1e12f);
    burner.temperature = extreme(&seed, -1e6f, 0, 1e6f);
    burner.normal_speed = extreme(&seed, -1e4f, 0, 1e4f);
    OK(flue_add_emitter(sim, &shape, &burner, NULL));
    if (pick(&seed, 2)) {
        flue_shape plank = sphere_at(middle, 1.5f * middle, middle, middle / 8);
        plank.kind = FLUE_SHAPE_CAPSULE;
        plank.length = 4 * middle;
        plank.rotation[2] = 90;
        plank.spin[2] = sometimes(&seed, 400);
        add_solid(sim, plank);
    }
    return sim;
}

static void assert_all_finite(flue_sim *sim) {
    assert_fields_are_finite(sim);
    assert_true(
        isfinite(total_of(sim, FLUE_FIELD_FINE + FLUE_FIELD_FLAME) + total_of(sim, FINE_DENSITY)));
    assert_true(isfinite(total_of(sim, FLUE_FIELD_OXYGEN) + total_of(sim, FLUE_FIELD_GAS_DENSITY)));
}

static flue_host one_thread(void) {
    DEFAULT(host, host);
    host.threads = 1;
    return host;
}

TEST(extreme_fires_stay_finite_and_resume_exactly) {
    const flue_host host = one_thread();
    for (uint64_t scene = 0; scene < SCENES; scene++) {
        flue_sim *sims[2] = {create_extreme_fire(scene), create_extreme_fire(scene)};
        uint64_t seed = ~scene;
        for (int frame = 0; frame < FRAMES; frame++) {
            const double dt = extreme(&seed, 2e-9f, 0.02f, 1e6f);
            for (int k = 0; k < 2; k++) {
                OK(flue_refit(sims[k], dt));
                run_frames(sims[k], 1, dt);
            }
            assert_all_finite(sims[0]);
            sims[1] = reloaded(sims[1], &host);
            assert_int_equal(hash_of(sims[0]), hash_of(sims[1]));
        }
        flue_destroy(sims[0]);
        flue_destroy(sims[1]);
    }
}

/* Saves a closed box of gas with no fuel, after giving it a field with one value in a cell. */
static flue_status load_with(int field, float value, flue_sim **loaded) {
    DEFAULT(settings, settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    flue_sim *sim = create_detailed(grid_of(8, 8, 0), 1, &settings);
    Domain *domain = &sim->gas.domain;
    OK(domain_reserve(domain, FIELD_BIT(field), 0));
    field_array(domain, field)[grid_index(&domain->grid, 3, 3, 0)] = value;
    size_t size = 0;
    void *data = save_to_memory(sim, &size);
    flue_destroy(sim);
    const flue_host host = one_thread();
    const flue_status status = flue_load(data, size, &host, loaded, NULL, NULL, NULL);
    free(data);
    return status;
}

TEST(a_checkpoint_of_impossible_gas_is_refused) {
    flue_sim *sim = NULL;
    assert_int_equal(load_with(FIELD_GAS_DENSITY, 0, &sim), FLUE_ERROR_FORMAT);
    assert_int_equal(load_with(FIELD_COMPRESSION, -1, &sim), FLUE_ERROR_FORMAT);
}

TEST(a_checkpoint_with_oxygen_has_the_fields_that_it_is_found_from) {
    flue_sim *sim = NULL;
    OK(load_with(FIELD_OXYGEN, 0.1f, &sim));
    const float nothing[8 * 8] = {0};
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, nothing, 8 * 8));
    NEAR(total_of(sim, FLUE_FIELD_OXYGEN), 0.2095, 1e-6);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extreme_fires_stay_finite_and_resume_exactly),
        cmocka_unit_test(a_checkpoint_of_impossible_gas_is_refused),
        cmocka_unit_test(a_checkpoint_with_oxygen_has_the_fields_that_it_is_found_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
