/* Balls, springs and particles in liquids, under both methods. */
#include "engine/core/numbers.h"
#include "tests/engine/liquids.h"

#define FOR_METHODS(method) \
    for (int method = FLUE_LIQUIDS_FLIP; method <= FLUE_LIQUIDS_SPH; method++)

/* Water up to half of the height. */
static flue_sim *tank(int method, flue_grid grid) {
    DEFAULT(settings, settings);
    DEFAULT(host, host);
    settings.liquid_method = method;
    host.threads = 1;
    flue_sim *sim = create(grid, &settings, &host);
    const flue_shape water = slab_between(0, 0, 10, 0.5f);
    OK(flue_pour(sim, &water, add_liquid_of(sim, 1000), NULL));
    return sim;
}

/* One ball of this density, in the middle of the grid's floor plan. */
static flue_id add_ball(flue_sim *sim, int32_t kind, double radius, double density, double y) {
    const flue_info info = info_of(sim);
    const flue_point point = {.position = {(float)info.cells[0] * info.cell_size / 2, (float)y,
                                           (float)info.cells[2] * info.cell_size / 2}};
    DEFAULT(body, ball);
    ball.kind = kind;
    ball.radius = (float)radius;
    ball.mass =
        (float)(density * PI * radius * radius * (info.dimensions == 3 ? radius * 4 / 3 : 1));
    ball.point_count = 1;
    ball.points = &point;
    flue_id id = 0;
    OK(flue_add_body(sim, NULL, &ball, &id));
    return id;
}

/* Over the last of three seconds, in which the waves that the ball made go on. */
static double mean_height(flue_sim *sim, flue_id id, int fps) {
    double sum = 0;
    run_frames(sim, 2 * fps, 1.0 / fps);
    for (int frame = 0; frame < fps; frame++) {
        run_frames(sim, 1, 1.0 / fps);
        sum += (double)body_view_of(sim, id).position[1][0];
    }
    return sum / fps;
}

/* The fraction of a disc or a sphere that is under water, at a draught in radii. */
static double submerged(int dim, double draught) {
    const double rest = 1 - draught;
    return dim == 3 ? draught * draught * (3 - draught) / 4
                    : (acos(rest) - rest * sqrt(1 - rest * rest)) / PI;
}

static void assert_floats(int method, flue_grid grid, int fps, double radius, double draught) {
    flue_sim *sim = tank(method, grid);
    const double density = 1000 * submerged(info_of(sim).dimensions, draught);
    const flue_id id = add_ball(sim, FLUE_BODY_BALLS, radius, density, 0.5);
    NEAR(mean_height(sim, id, fps), 0.5 + radius * (1 - draught), 0.2 / grid.cells[1]);
    flue_destroy(sim);
}

TEST(a_ball_floats_at_the_draught_that_archimedes_gives) {
    FOR_METHODS (method) {
        assert_floats(method, grid_of(12, 16, 0), 240, 0.12, 0.5);
        assert_floats(method, grid_of(18, 24, 0), 24, 0.12, 1.3);
        assert_floats(method, grid_of(12, 16, 0), 24, 0.06, 0.4);
    }
    assert_floats(FLUE_LIQUIDS_FLIP, grid_of(8, 12, 8), 24, 0.15, 0.6);
    assert_floats(FLUE_LIQUIDS_FLIP, grid_of(8, 12, 8), 24, 0.08, 1.4);
}

/* This ball bobs at the period of a standing wave in the tank. */
TEST(a_ball_does_not_feed_its_own_waves) {
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim = tank(FLUE_LIQUIDS_FLIP, grid_of(24, 24, 0));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, 0.1, 500, 0.75);
        run_frames(sim, 10 * fps, 1.0 / fps);
        for (int frame = 0; frame < fps; frame++) {
            run_frames(sim, 1, 1.0 / fps);
            NEAR((double)body_view_of(sim, id).position[1][0], 0.5, 0.005);
        }
        flue_destroy(sim);
    }
}

TEST(a_float_falls_with_falling_water) {
    FOR_METHODS (method) {
        flue_sim *sim = tank(method, grid_of(12, 48, 0));
        const flue_shape drop = sphere_at(0.125f, 0.88f, 0, 0.09f);
        OK(flue_pour(sim, &drop, 0, NULL));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, 0.04, 300, 0.93);
        run_frames(sim, 12, 1.0 / 60);
        NEAR((double)body_view_of(sim, id).velocity[1][0], -9.81 * 0.2, 9.81 / 60);
        flue_destroy(sim);
    }
}

/* A speck as dense as the water marks where the column's top goes. */
TEST(a_float_rides_a_collapsing_column) {
    FOR_METHODS (method) {
        flue_sim *sim = tank(method, grid_of(24, 32, 0));
        const flue_shape column = slab_between(0, 0.5f, 0.45f, 0.9f);
        OK(flue_pour(sim, &column, 0, NULL));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, 0.02, 500, 0.9);
        const flue_id marker = add_ball(sim, FLUE_BODY_BALLS, 0.001, 1000, 0.87);
        run_frames(sim, 15, 1.0 / 60);
        const flue_body_view ball = body_view_of(sim, id), water = body_view_of(sim, marker);
        WITHIN_RANGE((double)water.position[1][0], 0.55, 0.75);
        NEAR((double)ball.position[0][0], (double)water.position[0][0], 0.03);
        NEAR((double)ball.position[1][0], (double)water.position[1][0] + 0.02, 0.03);
        flue_destroy(sim);
    }
}

/* The water starts with a sloping surface, and sloshes for the whole of this. */
TEST(a_float_rides_a_swell) {
    FOR_METHODS (method) {
        flue_sim *sim = tank(method, grid_of(24, 24, 0));
        flue_shape wedge = slab_between(-0.5f, 0.25f, 1.5f, 0.625f);
        wedge.rotation[2] = 12;
        OK(flue_pour(sim, &wedge, 0, NULL));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, 0.04, 500, 0.625);
        const flue_id marker = add_ball(sim, FLUE_BODY_BALLS, 0.001, 900, 0.625);
        double furthest = 0;
        for (int frame = 0; frame < 48; frame++) {
            run_frames(sim, 1, 1.0 / 48);
            const flue_body_view ball = body_view_of(sim, id), water = body_view_of(sim, marker);
            NEAR((double)ball.position[0][0], (double)water.position[0][0], 0.04);
            NEAR((double)ball.position[1][0], (double)water.position[1][0], 0.03);
            furthest = fmax(furthest, 0.5 - (double)ball.position[0][0]);
        }
        WITHIN_RANGE(furthest, 0.12, 0.25);
        flue_destroy(sim);
    }
}

TEST(a_ball_as_light_as_air_rises_and_comes_to_rest_on_the_surface) {
    for (int size = 0; size < 2; size++) {
        const double radius = size ? 0.12 : 0.005;
        flue_sim *sim = tank(FLUE_LIQUIDS_FLIP, grid_of(12, 16, 0));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, radius, 1, 0.35);
        NEAR(mean_height(sim, id, 24), 0.5 + radius, 0.015);
        flue_destroy(sim);
    }
}

TEST(a_small_stone_sinks_at_the_speed_where_drag_bears_its_weight) {
    const double radius = 0.002, drag_coefficient = 0.47, excess_density = 1.5;
    const double speed = sqrt(8 * radius * 9.81 * excess_density / (3 * drag_coefficient));
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim = tank(FLUE_LIQUIDS_FLIP, grid_of(4, 8, 4));
        const flue_id id = add_ball(sim, FLUE_BODY_BALLS, radius, 2500, 0.45);
        run_frames(sim, fps / 2, 1.0 / fps);
        NEAR((double)body_view_of(sim, id).velocity[1][0], -speed, 0.03 * speed);
        NEAR(mean_height(sim, id, 24), radius, 0.001);
        flue_destroy(sim);
    }
}

TEST(the_point_of_a_spring_rests_between_oil_and_water) {
    FOR_METHODS (method) {
        flue_sim *sim = tank(method, grid_of(12, 16, 0));
        const flue_shape oil = slab_between(0, 0.5f, 1, 0.875f);
        OK(flue_pour(sim, &oil, add_liquid_of(sim, 500), NULL));
        const flue_id id = add_ball(sim, FLUE_BODY_SPRINGS, 0.05, 750, 0.65);
        NEAR(mean_height(sim, id, 24), 0.5, 0.015);
        flue_destroy(sim);
    }
}

static double highest_liquid(flue_sim *sim) {
    const flue_liquid_view particles = particles_of(sim);
    float highest = 0;
    for (int k = 0; k < particles.count; k++) {
        highest = MAX(highest, particles.position[1][k]);
    }
    return (double)highest;
}

TEST(a_dropped_ball_makes_the_same_splash_at_any_frame_rate) {
    FOR_METHODS (method) {
        double rise[2] = {0};
        for (int k = 0, fps = 24; k < 2; k++, fps *= 10) {
            flue_sim *sim = tank(method, grid_of(24, 24, 0));
            add_ball(sim, FLUE_BODY_BALLS, 0.1, 2000, 0.89);
            for (int frame = 0; frame < fps / 2; frame++) {
                run_frames(sim, 1, 1.0 / fps);
                rise[k] = fmax(rise[k], highest_liquid(sim) - 0.5);
            }
            flue_destroy(sim);
        }
        WITHIN_RANGE(rise[1], 0.05, 0.4);
        NEAR(rise[0], rise[1], 0.3 * rise[1]);
    }
}

TEST(a_ball_does_not_push_air_that_is_not_simulated) {
    flue_sim *sim = tank(FLUE_LIQUIDS_FLIP, grid_of(16, 32, 0));
    const flue_id id = add_ball(sim, FLUE_BODY_BALLS, 0.05, 100, 0.9);
    flue_body ball = body_of(sim, id);
    ball.drag = 5;
    OK(flue_set_body(sim, id, &ball));
    run_frames(sim, 12, 1.0 / 120);
    NEAR((double)body_view_of(sim, id).velocity[1][0], -9.81 / 5 * (1 - exp(-0.5)), 0.001);
    flue_destroy(sim);
}

static flue_id add_particles(flue_sim *sim, int32_t kind, float y, bool dies_on_hit) {
    DEFAULT(body, particles);
    particles.kind = kind;
    particles.burst = 50;
    particles.cooling = 0;
    particles.dies_on_hit = dies_on_hit;
    const flue_shape source = sphere_at(0.3f, y, 0, 0.05f);
    flue_id id = 0;
    OK(flue_add_body(sim, &source, &particles, &id));
    return id;
}

TEST(embers_go_out_in_water_and_drops_die_or_float) {
    for (int fps = 24; fps <= 240; fps *= 10) {
        flue_sim *sim = tank(FLUE_LIQUIDS_FLIP, grid_of(12, 16, 0));
        const flue_id embers = add_particles(sim, FLUE_BODY_EMBERS, 0.9f, false);
        const flue_id rain = add_particles(sim, FLUE_BODY_DROPS, 0.9f, true);
        const flue_id chaff = add_particles(sim, FLUE_BODY_DROPS, 0.9f, false);
        run_frames(sim, fps / 4, 1.0 / fps);
        assert_int_equal(body_view_of(sim, embers).count + body_view_of(sim, rain).count, 100);
        run_frames(sim, fps / 8, 1.0 / fps); /* they would not have reached the floor yet */
        assert_int_equal(body_view_of(sim, embers).count + body_view_of(sim, rain).count, 0);
        run_frames(sim, fps / 2, 1.0 / fps);
        assert_int_equal(body_view_of(sim, chaff).count, 50);
        for (int k = 0; k < 50; k++) {
            NEAR((double)body_view_of(sim, chaff).position[1][k], 0.5, 0.005);
        }
        flue_destroy(sim);
    }
}

TEST(tracers_go_along_with_a_thrown_drop_whether_or_not_the_air_moves) {
    for (int run = 0; run < 4; run++) {
        DEFAULT(settings, settings);
        settings.liquid_method = run % 2;
        settings.liquid_gravity = 0;
        settings.turbulence = run < 2 ? 0 : 1e-3f;
        flue_sim *sim = create(grid_of(32, 24, 0), &settings, NULL);
        const flue_shape drop = sphere_at(0.3f, 0.5f, 0, 0.2f);
        OK(flue_pour(sim, &drop, add_liquid_of(sim, 1000), (float[3]){1, 0, 0}));
        const flue_id id = add_particles(sim, FLUE_BODY_TRACERS, 0.5f, false);
        const double start = (double)body_view_of(sim, id).position[0][0];
        run_frames(sim, 12, 1.0 / 24);
        NEAR((double)body_view_of(sim, id).position[0][0] - start, 0.5, 0.01);
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_floats_at_the_draught_that_archimedes_gives),
        cmocka_unit_test(a_ball_does_not_feed_its_own_waves),
        cmocka_unit_test(a_float_falls_with_falling_water),
        cmocka_unit_test(a_float_rides_a_collapsing_column),
        cmocka_unit_test(a_float_rides_a_swell),
        cmocka_unit_test(a_ball_as_light_as_air_rises_and_comes_to_rest_on_the_surface),
        cmocka_unit_test(a_small_stone_sinks_at_the_speed_where_drag_bears_its_weight),
        cmocka_unit_test(the_point_of_a_spring_rests_between_oil_and_water),
        cmocka_unit_test(a_dropped_ball_makes_the_same_splash_at_any_frame_rate),
        cmocka_unit_test(a_ball_does_not_push_air_that_is_not_simulated),
        cmocka_unit_test(embers_go_out_in_water_and_drops_die_or_float),
        cmocka_unit_test(tracers_go_along_with_a_thrown_drop_whether_or_not_the_air_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
