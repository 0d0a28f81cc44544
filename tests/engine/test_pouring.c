/* Adding, pouring, painting and saving liquids. */
#include "tests/engine/liquids.h"

#define PI 3.14159265358979323846

static void assert_refused(flue_sim *sim, flue_status status, flue_status wanted,
                           const char *cause) {
    assert_int_equal(status, wanted);
    if (!strstr(flue_message(sim), cause)) {
        fail_msg("\"%s\" does not name \"%s\"", flue_message(sim), cause);
    }
}

TEST(a_pour_has_the_volume_of_its_shape) {
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create(grid_of(32, 32, dim == 3 ? 32 : 0), NULL, NULL);
        const flue_shape ball = sphere_at(0.51f, 0.48f, 0.5f, 0.3f);
        OK(flue_pour(sim, &ball, add_liquid_of(sim, 1000), NULL));
        const double wanted = dim == 3 ? 4 * PI / 3 * 0.027 : PI * 0.09;
        NEAR(volume_of(sim, 0), wanted, 0.01 * wanted);
        flue_destroy(sim);
    }
}

TEST(a_pour_stays_inside_the_grid_and_outside_solids) {
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    const flue_shape block = slab_between(0.25f, -1, 0.5f, 0.25f);
    const flue_shape sea = slab_between(-5, -5, 5, 0.5f);
    DEFAULT(obstacle, obstacle);
    OK(flue_add_obstacle(sim, &block, &obstacle, NULL));
    OK(flue_pour(sim, &sea, add_liquid_of(sim, 1000), NULL));
    NEAR(volume_of(sim, 0), 0.5 - 0.0625, 1e-6);
    flue_destroy(sim);
}

TEST(a_later_pour_replaces_an_earlier_one) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    const flue_shape water = slab_between(0, 0, 1, 0.5f);
    const flue_shape oil = slab_between(0, 0.25f, 0.5f, 0.75f);
    OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
    OK(flue_pour(sim, &oil, add_liquid_of(sim, 800), NULL));
    NEAR(volume_of(sim, 0), 0.375, 1e-6);
    NEAR(volume_of(sim, 1), 0.25, 1e-6);
    flue_destroy(sim);
}

TEST(a_thrown_drop_flies_from_the_first_frame) {
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
        const flue_shape drop = sphere_at(0.25f, 0.75f, 0, 0.125f);
        OK(flue_pour(sim, &drop, add_liquid_of(sim, 1000), (float[3]){1, 0, 0}));
        run_frames(sim, fps / 4, 1.0 / fps);
        const flue_liquid_view particles = particles_of(sim);
        double center[2] = {0};
        for (int k = 0; k < particles.count; k++) {
            center[0] += (double)particles.position[0][k] / particles.count;
            center[1] += (double)particles.position[1][k] / particles.count;
        }
        NEAR(center[0], 0.5, 0.005);
        NEAR(center[1], 0.75 - 9.81 / 32, 0.02);
        flue_destroy(sim);
    }
}

TEST(brushes_pour_stir_and_erase) {
    flue_sim *sim = create(grid_of(64, 64, 0), NULL, NULL);
    DEFAULT(stroke, stroke);
    stroke.brush = FLUE_BRUSH_POUR;
    stroke.liquid = add_liquid_of(sim, 1000);
    stroke.radius = 0.125f;
    stroke.from[0] = 0.25f;
    stroke.to[0] = 0.75f;
    stroke.from[1] = stroke.to[1] = 0.5f;
    OK(flue_paint(sim, &stroke));
    const double poured = 0.5 * 0.25 + PI / 64;
    NEAR(volume_of(sim, 0), poured, 0.01 * poured);

    stroke.brush = FLUE_BRUSH_PAINT;
    stroke.to[0] = stroke.from[0];
    stroke.velocity[1] = 2;
    OK(flue_paint(sim, &stroke));
    const flue_liquid_view particles = particles_of(sim);
    for (int k = 0; k < particles.count; k++) {
        const double reach = hypot(particles.position[0][k] - 0.25, particles.position[1][k] - 0.5);
        WITHIN_RANGE(particles.velocity[1][k], reach < 0.03 ? 2 : 0, reach > 0.126 ? 0 : 2);
    }

    stroke.brush = FLUE_BRUSH_ERASE;
    OK(flue_paint(sim, &stroke));
    NEAR(volume_of(sim, 0), 0.5 * 0.25, 0.01 * poured);
    flue_destroy(sim);
}

TEST(bad_input_is_named_and_changes_nothing) {
    DEFAULT(settings, settings);
    settings.max_particles = 600;
    flue_sim *sim = create(grid_of(16, 16, 0), &settings, NULL);
    const flue_shape half = slab_between(0, 0, 1, 0.5f);
    const flue_shape whole = slab_between(0, 0, 1, 1);
    assert_refused(sim, flue_pour(sim, &half, 0, NULL), FLUE_ERROR_ARGUMENT, "no liquid 0");
    OK(flue_pour(sim, &half, add_liquid_of(sim, 1000), NULL));
    const uint64_t hash = hash_of(sim);

    DEFAULT(liquid, liquid);
    liquid.density = 0;
    assert_refused(sim, flue_add_liquid(sim, &liquid, NULL), FLUE_ERROR_ARGUMENT, "density");
    assert_refused(sim, flue_set_liquid(sim, 0, &liquid), FLUE_ERROR_ARGUMENT, "density");
    assert_refused(sim, flue_pour(sim, &whole, 0, NULL), FLUE_ERROR_LIMIT, "max_particles");
    assert_refused(sim, flue_pour(sim, &half, 0, (float[3]){NAN}), FLUE_ERROR_ARGUMENT, "velocity");
    assert_int_equal(hash_of(sim), hash);

    for (int number = 1; number < FLUE_MAX_LIQUIDS; number++) {
        assert_int_equal(add_liquid_of(sim, 900), number);
    }
    liquid.density = 1;
    assert_refused(sim, flue_add_liquid(sim, &liquid, NULL), FLUE_ERROR_LIMIT, "8 different");
    flue_destroy(sim);

    flue_grid ring = grid_of(16, 16, 0);
    ring.boundary[FLUE_LEFT] = ring.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    sim = create(ring, NULL, NULL);
    assert_refused(sim, flue_add_liquid(sim, &liquid, NULL), FLUE_ERROR_ARGUMENT, "periodic");
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pour_has_the_volume_of_its_shape),
        cmocka_unit_test(a_pour_stays_inside_the_grid_and_outside_solids),
        cmocka_unit_test(a_later_pour_replaces_an_earlier_one),
        cmocka_unit_test(a_thrown_drop_flies_from_the_first_frame),
        cmocka_unit_test(brushes_pour_stir_and_erase),
        cmocka_unit_test(bad_input_is_named_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
