/* Liquids that are stirred into each other part again, down to their last particle. */
#include "tests/engine/several_liquids.h"

enum { WATER, OIL, SYRUP, LIQUIDS };

#define TANK_HEIGHT 0.2f /* m */

/* Oil under water, and syrup over both. */
static flue_sim *create_upside_down(int dim, int cells) {
    flue_grid grid = grid_of(cells, cells, dim == 3 ? cells / 2 : 0);
    grid.height = TANK_HEIGHT;
    DEFAULT(host, host);
    host.threads = 1;
    flue_sim *sim = create(grid, NULL, &host);
    pour(sim, add_liquid_of(sim, 1000), slab_between(0, 0, 0.2f, 0.15f));
    pour(sim, add_liquid_of(sim, 800), slab_between(0.025f, 0, 0.15f, 0.075f));
    pour(sim, add_liquid_of(sim, 1400), slab_between(0.05f, 0.1f, 0.2f, 0.15f));
    return sim;
}

/* The particles that are more than a cell outside their own liquid. */
static int count_strays(flue_sim *sim) {
    const flue_liquid_view particles = particles_of(sim);
    int strays = 0;
    for (int k = 0; k < particles.count; k++) {
        const float point[3] = {particles.position[0][k], particles.position[1][k],
                                particles.position[2] ? particles.position[2][k] : 0};
        const int32_t field = FLUE_FIELD_DISTANCE_TO_LIQUID + (int32_t)particles.liquid[k];
        float distance = 0;
        OK(flue_sample(sim, field, point, 1, &distance));
        strays += distance > 2 * particles.spacing;
    }
    return strays;
}

/* The cells of a liquid that lie directly on a cell of a lighter one. */
static int count_overturned(flue_sim *sim, int32_t heavy, int32_t light) {
    const flue_view upper = own_distance_view(sim, heavy);
    const flue_view lower = own_distance_view(sim, light);
    Box cells = nodes_of(&lower);
    cells.high[1]--;
    int count = 0;
    FOR_BOX (cells, at) {
        count +=
            value_in(&lower, at) < 0 && value_in(&upper, (int[3]){at[0], at[1] + 1, at[2]}) < 0;
    }
    return count;
}

static void assert_parts_into_layers(flue_sim *sim, int fps) {
    run_frames(sim, 2 * fps, 1.0 / fps);
    assert_no_gap_or_overlap(sim);
    assert_true(count_overturned(sim, WATER, OIL) > 5);
    run_frames(sim, 8 * fps, 1.0 / fps);
    assert_no_gap_or_overlap(sim);
    assert_int_equal(count_overturned(sim, WATER, OIL), 0);
    assert_int_equal(count_overturned(sim, SYRUP, WATER), 0);
    assert_int_equal(count_overturned(sim, SYRUP, OIL), 0);
    assert_int_equal(count_strays(sim), 0);
}

TEST(oil_rises_and_syrup_sinks_into_clean_layers_that_keep_their_volumes) {
    const struct { int dim, cells, fps; } runs[] = {{2, 40, 24}, {2, 24, 240}, {3, 16, 24}};
    for (int k = 0; k < COUNT_OF(runs); k++) {
        flue_sim *sim = create_upside_down(runs[k].dim, runs[k].cells);
        assert_parts_into_layers(sim, runs[k].fps);
        for (int number = 0; number < LIQUIDS; number++) {
            NEAR(level_set_volume(sim, number) / volume_of(sim, number), 1, 0.02);
        }
        flue_destroy(sim);
    }
}

TEST(sph_parts_liquids_into_layers_that_keep_their_volumes) {
    const struct { int cells, fps; } runs[] = {{24, 24}, {16, 240}};
    for (int k = 0; k < COUNT_OF(runs); k++) {
        flue_sim *sim = create_upside_down(2, runs[k].cells);
        DEFAULT(settings, settings);
        settings.liquid_method = FLUE_LIQUIDS_SPH;
        OK(flue_set_settings(sim, &settings));
        run_frames(sim, 5 * runs[k].fps, 1.0 / runs[k].fps);
        assert_int_equal(count_strays(sim), 0);
        for (int number = 0; number < LIQUIDS; number++) {
            NEAR(level_set_volume(sim, number) / volume_of(sim, number), 1, 0.02);
        }
        flue_destroy(sim);
    }
}

TEST(liquids_part_round_a_post) {
    flue_sim *sim = create_upside_down(2, 32);
    DEFAULT(obstacle, obstacle);
    const flue_shape post = sphere_at(0.1f, 0.07f, 0, 0.015f);
    OK(flue_add_obstacle(sim, &post, &obstacle, NULL));
    assert_parts_into_layers(sim, 60);
    flue_destroy(sim);
}

/* One particle is too little for the grid to feel its buoyancy. */
TEST(a_speck_of_oil_rises_through_water_and_hardly_through_honey) {
    for (int is_honey = 0; is_honey < 2; is_honey++) {
        flue_sim *sim = create(grid_of(8, 32, 0), NULL, NULL);
        DEFAULT(liquid, host);
        host.viscosity = is_honey ? 0.01f : 0;
        OK(flue_add_liquid(sim, &host, NULL));
        pour(sim, WATER, slab_between(0, 0, 1, 0.75f));
        pour(sim, add_liquid_of(sim, 800), sphere_at(8.5f / 64, 8.5f / 64, 0, 0.4f / 64));
        run_frames(sim, 72, 1.0 / 24);
        const flue_liquid_view particles = particles_of(sim);
        int speck = 0;
        while (speck < particles.count && particles.liquid[speck] != OIL) {
            speck++;
        }
        assert_true(speck < particles.count);
        const double stokes_speed = 0.2 * 9.81 / (64 * 64) / (18 * 0.01);
        NEAR(particles.position[1][speck], is_honey ? 8.5 / 64 + 3 * stokes_speed : 0.74, 0.02);
        flue_destroy(sim);
    }
}

TEST(the_most_unlike_liquids_stay_slower_than_a_fall_through_the_box) {
    flue_sim *sim = create(grid_of(24, 24, 0), NULL, NULL);
    pour(sim, add_liquid_of(sim, 1e6f), slab_between(0, 0, 1, 1));
    pour(sim, add_liquid_of(sim, 1e-3f), sphere_at(0.5f, 0.3f, 0, 0.2f));
    run_frames(sim, 120, 1.0 / 60);
    const flue_liquid_view particles = particles_of(sim);
    for (int k = 0; k < particles.count; k++) {
        WITHIN_RANGE(hypotf(particles.velocity[0][k], particles.velocity[1][k]), 0, sqrt(2 * 9.81));
    }
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(oil_rises_and_syrup_sinks_into_clean_layers_that_keep_their_volumes),
        cmocka_unit_test(sph_parts_liquids_into_layers_that_keep_their_volumes),
        cmocka_unit_test(liquids_part_round_a_post),
        cmocka_unit_test(a_speck_of_oil_rises_through_water_and_hardly_through_honey),
        cmocka_unit_test(the_most_unlike_liquids_stay_slower_than_a_fall_through_the_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
