/* The physical model beside the features that only the API shows. The others are in
 * tests/physics/test_fire_features.py. */
#include "tests/engine/detailed.h"

#define FRAME (1.0 / 30)
#define FINE_FLAME (FLUE_FIELD_FINE + FLUE_FIELD_FLAME)

static flue_settings physical_settings(void) {
    DEFAULT(settings, settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    return settings;
}

static flue_grid open_grid(int nx, int ny, int nz) {
    flue_grid grid = grid_of(nx, ny, nz);
    for (int side = 0; side < 6; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_OPEN;
    }
    return grid;
}

static flue_sim *create_fire(flue_grid grid, int detail) {
    const flue_settings settings = physical_settings();
    flue_sim *sim = create_detailed(grid, detail, &settings);
    const flue_shape shape = sphere_at(0.4f, 0.2f, 0.4f, 0.12f);
    DEFAULT(emitter, burner);
    burner.power = 40;
    OK(flue_add_emitter(sim, &shape, &burner, NULL));
    return sim;
}

static flue_sim *reloaded_alone(flue_sim *sim) {
    DEFAULT(host, host);
    host.threads = 1;
    return reloaded(sim, &host);
}

static double sample_at(flue_sim *sim, int32_t field, float x, float y) {
    float value = 0;
    OK(flue_sample(sim, field, (float[3]){x, y, 0.5f}, 1, &value));
    return value;
}

TEST(the_fine_flame_releases_the_heat_of_the_coarse_one) {
    for (int depth = 0; depth <= 10; depth += 10) {
        flue_sim *sim = create_fire(depth ? open_grid(10, 12, depth) : open_grid(20, 24, 0), 2);
        for (int frame = 0; frame < 8; frame++) {
            run_frames(sim, 1, FRAME);
            NEAR(total_of(sim, FINE_FLAME) / total_of(sim, FLUE_FIELD_FLAME), 1, 0.03);
        }
        flue_destroy(sim);
    }
}

TEST(a_fire_neither_flares_nor_dims_in_slow_motion) {
    flue_sim *sim = create_fire(open_grid(20, 24, 0), 2);
    run_frames(sim, 12, FRAME);
    const double flame = total_of(sim, FLUE_FIELD_FLAME);
    flue_sim *ahead = NULL;
    OK(flue_look_ahead(sim, FRAME, FRAME / 50, &ahead));
    NEAR(total_of(ahead, FLUE_FIELD_FLAME) / flame, 1, 0.05);
    NEAR(total_of(ahead, FINE_FLAME) / flame, 1, 0.05);
    flue_destroy(ahead);
    flue_destroy(sim);
}

TEST(the_gas_is_weighed_before_any_step) {
    flue_settings settings = physical_settings();
    flue_sim *sim = create_detailed(grid_of(16, 16, 0), 1, &settings);
    NEAR(sample_at(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.5f), 1, 0);
    NEAR(sample_at(sim, FLUE_FIELD_OXYGEN, 0.5f, 0.5f), 0.2095, 1e-6);

    float values[16 * 16];
    for (int k = 0; k < 16 * 16; k++) {
        values[k] = 1.833f / 4; /* a quarter is propane */
    }
    OK(flue_set_field(sim, FLUE_FIELD_FUEL, values, 16 * 16));
    NEAR(sample_at(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.5f), 0.75 + 44.1 / 28.96 / 4, 1e-3);
    NEAR(sample_at(sim, FLUE_FIELD_OXYGEN, 0.5f, 0.5f), 0.75 * 0.2095, 1e-3);

    DEFAULT(stroke, stroke);
    stroke.from[0] = stroke.from[1] = stroke.to[0] = stroke.to[1] = 0.5f;
    stroke.radius = 0.4f;
    stroke.brush = FLUE_BRUSH_ERASE;
    OK(flue_paint(sim, &stroke));
    stroke.brush = FLUE_BRUSH_PAINT;
    stroke.density = 1;
    stroke.temperature = 293.15f;
    OK(flue_paint(sim, &stroke));
    NEAR(sample_at(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.5f), 0.5, 1e-3);

    settings.density_ratio = 2;
    OK(flue_set_settings(sim, &settings));
    NEAR(sample_at(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.5f), 1.5, 1e-3);
    settings.combustion_model = FLUE_COMBUSTION_SIMPLE;
    OK(flue_set_settings(sim, &settings));
    NEAR(sample_at(sim, FLUE_FIELD_GAS_DENSITY, 0.5f, 0.5f), 1, 0);
    flue_destroy(sim);
}

TEST(a_fire_resumes_exactly_whatever_its_model_and_its_fuel_become) {
    flue_grid grid = open_grid(48, 48, 0);
    grid.follow = 1;
    flue_sim *sims[2] = {create_fire(grid, 2), create_fire(grid, 2)};
    flue_settings settings = physical_settings();
    settings.follow_margin = 4;
    for (int frame = 0; frame < 8; frame++) {
        settings.combustion_model = frame == 3 ? FLUE_COMBUSTION_SIMPLE : FLUE_COMBUSTION_PHYSICAL;
        settings.fuel = frame < 6 ? FLUE_FUEL_PROPANE : FLUE_FUEL_WOOD;
        for (int k = 0; k < 2; k++) {
            OK(flue_set_settings(sims[k], &settings));
            sims[k] = k ? reloaded_alone(sims[k]) : sims[k];
            OK(flue_refit(sims[k], FRAME));
            run_frames(sims[k], 1, FRAME);
        }
        assert_int_equal(hash_of(sims[0]), hash_of(sims[1]));
    }
    assert_true(total_of(sims[1], FLUE_FIELD_FLAME) > 0);
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
}

TEST(a_burner_keeps_its_power_while_it_grows) {
    for (int collides = 0; collides < 2; collides++) {
        const flue_settings settings = physical_settings();
        flue_sim *sim = create_detailed(open_grid(24, 24, 0), 1, &settings);
        const flue_shape shape = sphere_at(0.5f, 0.3f, 0, 0.08f);
        DEFAULT(emitter, burner);
        burner.power = 40;
        burner.collide = collides;
        flue_id id = 0;
        OK(flue_add_emitter(sim, &shape, &burner, &id));
        double released = 0;
        for (int frame = 1; frame <= 6; frame++) {
            const flue_shape grown = sphere_at(0, 0, 0, 0.08f + 0.015f * (float)frame);
            OK(flue_deform(sim, id, &grown));
            released += run_frames(sim, 1, FRAME).heat_released;
        }
        const double unburnt = total_of(sim, FLUE_FIELD_FUEL) * 43700; /* kJ, of propane */
        NEAR((released + unburnt) / (40 * 6 * FRAME), 1, 0.01);
        flue_destroy(sim);
    }
}

TEST(waves_ignore_the_model) {
    double heights[2];
    for (int model = 0; model < 2; model++) {
        DEFAULT(settings, settings);
        settings.combustion_model = model;
        flue_sim *sim = create_detailed(grid_of(16, 16, 0), 1, &settings);
        DEFAULT(waves, waves);
        waves.depth = 0.05f;
        waves.rain = 500;
        OK(flue_set_waves(sim, &waves));
        run_frames(sim, 2, FRAME);
        sim = reloaded_alone(sim);
        run_frames(sim, 2, FRAME);
        heights[model] = sample_at(sim, FLUE_FIELD_HEIGHT, 0.5f, 0.5f);
        flue_destroy(sim);
    }
    assert_true(heights[0] != 0 && heights[0] == heights[1]);
}

/* Its stresses take more scratch arrays than any stage of the gas. */
TEST(a_fire_burns_beside_an_elastic_liquid) {
    for (int depth = 0; depth <= 8; depth += 8) {
        flue_sim *sim = create_fire(grid_of(8, 8, depth), 1);
        DEFAULT(liquid, jelly);
        jelly.viscosity = 0.01f;
        jelly.elasticity = 10;
        jelly.surface_tension = 0.07f;
        const flue_shape blob = sphere_at(0.7f, 0.7f, 0.6f, 0.2f);
        OK(flue_add_liquid(sim, &jelly, NULL));
        OK(flue_pour(sim, &blob, 0, NULL));
        assert_true(run_frames(sim, 1, FRAME).heat_released > 0);
        flue_destroy(sim);
    }
}

TEST(the_simple_model_forgets_the_air_that_was_spent) {
    flue_sim *sim = create_fire(grid_of(12, 12, 0), 1);
    run_frames(sim, 6, FRAME);
    assert_true(total_of(sim, FLUE_FIELD_OXYGEN) < 0.2094);
    flue_settings settings = physical_settings();
    settings.combustion_model = FLUE_COMBUSTION_SIMPLE;
    OK(flue_set_settings(sim, &settings));
    const float nothing[12 * 12] = {0};
    for (int32_t field = FLUE_FIELD_DENSITY; field <= FLUE_FIELD_FUEL; field++) {
        OK(flue_set_field(sim, field, nothing, 12 * 12));
    }
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    OK(flue_set_settings(sim, &settings));
    NEAR(total_of(sim, FLUE_FIELD_OXYGEN), 0.2095, 1e-6);
    NEAR(total_of(sim, FLUE_FIELD_GAS_DENSITY), 1, 1e-6);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fine_flame_releases_the_heat_of_the_coarse_one),
        cmocka_unit_test(a_fire_neither_flares_nor_dims_in_slow_motion),
        cmocka_unit_test(the_gas_is_weighed_before_any_step),
        cmocka_unit_test(a_fire_resumes_exactly_whatever_its_model_and_its_fuel_become),
        cmocka_unit_test(a_burner_keeps_its_power_while_it_grows),
        cmocka_unit_test(waves_ignore_the_model),
        cmocka_unit_test(a_fire_burns_beside_an_elastic_liquid),
        cmocka_unit_test(the_simple_model_forgets_the_air_that_was_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
