/* Taps and drains, under both methods. */
#include "tests/engine/liquids.h"

#define PI 3.14159265358979323846
#define FOR_METHODS(method) for (int method = 0; method <= FLUE_LIQUIDS_SPH; method++)

static flue_sim *create_with_water(flue_grid grid, int method) {
    DEFAULT(settings, settings);
    settings.liquid_method = method;
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = create(grid, &settings, &host);
    add_liquid_of(sim, 1000);
    return sim;
}

static flue_id add_tap(flue_sim *sim, flue_shape shape, float down, float stop) {
    DEFAULT(tap, tap);
    tap.velocity[1] = -down;
    tap.stop = stop;
    flue_id id = 0;
    OK(flue_add_tap(sim, &shape, &tap, &id));
    return id;
}

/* Returns the warnings of all frames, with the last tap that was held back. */
static flue_stats run_for(flue_sim *sim, double seconds, int fps) {
    flue_stats all = {0};
    for (int frame = 0; frame < lround(seconds * fps); frame++) {
        const flue_stats stats = run_frames(sim, 1, 1.0 / fps);
        all.warnings |= stats.warnings;
        all.held_tap = stats.held_tap ? stats.held_tap : all.held_tap;
    }
    return all;
}

TEST(a_tap_gives_its_speed_times_its_cross_section) {
    FOR_METHODS (method) {
        for (int fps = 24; fps <= 240; fps *= 10) {
            for (int cells = 16; cells <= 32; cells *= 2) {
                flue_sim *sim = create_with_water(grid_of(cells, cells, 0), method);
                flue_shape nozzle = slab_between(0.3f, 0.7f, 0.425f, 0.8f);
                nozzle.rotation[2] = 30;
                add_tap(sim, nozzle, 2, 0.4f);
                assert_int_equal(run_for(sim, 0.5, fps).held_tap, 0);
                NEAR(volume_of(sim, 0), 0.125 * 2 * 0.4, 0.003);
                flue_destroy(sim);
            }
        }
    }
}

TEST(a_narrow_tap_is_not_rounded_to_whole_particles) {
    FOR_METHODS (method) {
        for (int k = 0; k < 8; k++) {
            const bool is_3d = k % 2;
            const double radius = (0.55 + 0.11 * k) / 16;
            flue_sim *sim = create_with_water(grid_of(8, 16, is_3d ? 8 : 0), method);
            add_tap(sim, sphere_at(0.25f, 0.8f, is_3d ? 0.25f : 0, (float)radius), 2, 1);
            run_for(sim, 0.25, 24);
            const double wanted = (is_3d ? PI * radius : 2) * radius * 2 * 0.25;
            NEAR(volume_of(sim, 0), wanted, 0.04 * wanted);
            flue_destroy(sim);
        }
    }
}

TEST(a_round_tap_with_no_velocity_runs_down) {
    flue_sim *sim = create_with_water(grid_of(16, 16, 16), FLUE_LIQUIDS_FLIP);
    add_tap(sim, sphere_at(0.5f, 0.8f, 0.5f, 0.125f), 0, 1);
    run_for(sim, 0.25, 24);
    const double wanted = PI * 0.125 * 0.125 * sqrt(2 * 9.81 * 0.25) * 0.25;
    NEAR(volume_of(sim, 0), wanted, 0.05 * wanted);
    flue_destroy(sim);
}

TEST(a_tap_that_is_partly_in_a_solid_or_outside_the_grid_still_runs) {
    flue_sim *sim = create_with_water(grid_of(32, 32, 0), FLUE_LIQUIDS_FLIP);
    add_solid(sim, slab_between(0.5f, 0.8f, 1, 1.1f));
    add_tap(sim, slab_between(0.25f, 0.9f, 0.375f, 1.1f), 1, 1);
    add_tap(sim, slab_between(0.625f, 0.7f, 0.75f, 0.9f), 1, 1);
    run_for(sim, 0.5, 24);
    NEAR(volume_of(sim, 0), 2 * 0.125 * 0.5, 0.003);
    flue_destroy(sim);
}

TEST(a_tap_under_water_raises_the_level) {
    FOR_METHODS (method) {
        flue_sim *sim = create_with_water(grid_of(24, 24, 0), method);
        const flue_shape pool = slab_between(0, 0, 1, 0.5f);
        OK(flue_pour(sim, &pool, 0, NULL));
        add_tap(sim, slab_between(0.5f, 0.2f, 0.625f, 0.3f), 0.8f, 1);
        run_for(sim, 2, 24);
        double filled = 0;
        OK(flue_total(sim, FLUE_FIELD_LIQUID, &filled));
        NEAR(filled, 0.6, 0.012);
        flue_destroy(sim);
    }
}

/* The left half is sealed by a thin wall, and the grid as a whole is far from full. */
TEST(a_tap_stops_when_its_sealed_space_is_full) {
    FOR_METHODS (method) {
        flue_sim *sim = create_with_water(grid_of(16, 16, 0), method);
        add_solid(sim, slab_between(0.495f, -1, 0.505f, 2));
        const flue_id tap = add_tap(sim, slab_between(0.2f, 0.8f, 0.325f, 0.9f), 1.5f, 1e9f);
        assert_int_equal(run_for(sim, 2, 24).held_tap, 0);
        const flue_stats stats = run_for(sim, 3, 24);
        assert_true(stats.warnings & FLUE_WARN_OVERFILLED);
        assert_int_equal(stats.held_tap, tap);
        NEAR(volume_of(sim, 0), 0.5, 0.02);
        flue_destroy(sim);
    }
}

TEST(a_tap_stops_at_the_particle_limit_and_goes_on_when_it_is_raised) {
    flue_sim *sim = create_with_water(grid_of(16, 16, 0), FLUE_LIQUIDS_FLIP);
    DEFAULT(settings, settings);
    settings.max_particles = 100;
    OK(flue_set_settings(sim, &settings));
    const flue_id tap = add_tap(sim, sphere_at(0.5f, 0.8f, 0, 0.1f), 1, 1e9f);
    const flue_stats stats = run_for(sim, 1, 24);
    assert_true(stats.warnings & FLUE_WARN_LIQUID_CAP);
    assert_int_equal(stats.held_tap, tap);
    assert_int_equal(particles_of(sim).count, 100);
    settings.max_particles = 1000;
    OK(flue_set_settings(sim, &settings));
    assert_int_equal(run_for(sim, 1, 24).held_tap, 0);
    assert_in_range(particles_of(sim).count, 280, 320);
    flue_destroy(sim);
}

/* Torricelli: through a hole of width w in the floor, the root of the depth falls at C w sqrt(g /
 * 2) over the tank's width. C is from 0.6, for a sharp edge, to 1. */
TEST(a_drain_empties_a_tank_as_torricelli_says) {
    FOR_METHODS (method) {
        for (int fps = 24; fps <= 240; fps *= 10) {
            flue_sim *sim = create_with_water(grid_of(32, 32, 0), method);
            add_solid(sim, slab_between(-1, 0.125f, 0.4375f, 0.1875f));
            add_solid(sim, slab_between(0.5625f, 0.125f, 2, 0.1875f));
            const flue_shape pool = slab_between(0, 0.1875f, 1, 0.9375f);
            const flue_shape below = slab_between(0, 0.05f, 1, 0.051f);
            DEFAULT(drain, drain);
            OK(flue_pour(sim, &pool, 0, NULL));
            OK(flue_add_drain(sim, &below, &drain, NULL));
            run_for(sim, 1.5, fps);
            const double fall = (sqrt(0.75) - sqrt(volume_of(sim, 0))) / 1.5;
            WITHIN_RANGE(fall / (0.125 * sqrt(9.81 / 2)), 0.5, 1);
            flue_destroy(sim);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tap_gives_its_speed_times_its_cross_section),
        cmocka_unit_test(a_narrow_tap_is_not_rounded_to_whole_particles),
        cmocka_unit_test(a_round_tap_with_no_velocity_runs_down),
        cmocka_unit_test(a_tap_that_is_partly_in_a_solid_or_outside_the_grid_still_runs),
        cmocka_unit_test(a_tap_under_water_raises_the_level),
        cmocka_unit_test(a_tap_stops_when_its_sealed_space_is_full),
        cmocka_unit_test(a_tap_stops_at_the_particle_limit_and_goes_on_when_it_is_raised),
        cmocka_unit_test(a_drain_empties_a_tank_as_torricelli_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
