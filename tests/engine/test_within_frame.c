/* Particles are born, move and age at the right times within a frame, and the pressure that a frame
 * leaves is its own. */
#include "tests/support.h"

static const int frame_rates[] = {24, 60, 240};
enum { FRAME_RATES = 3 };

/* Drops that go straight on until they are given a drag. */
static flue_body weightless_drops(float rate) {
    DEFAULT(body, body);
    body.kind = FLUE_BODY_DROPS;
    body.gravity = 0;
    body.rate = rate;
    return body;
}

static flue_id add_body(flue_sim *sim, flue_shape source, const flue_body *body) {
    flue_id id = 0;
    OK(flue_add_body(sim, &source, body, &id));
    return id;
}

static flue_body_view points_of(flue_sim *sim, flue_id id) {
    DEFAULT(body_view, points);
    OK(flue_view_body(sim, id, &points));
    return points;
}

TEST(a_nozzle_sprays_an_even_stream_of_drops_that_age) {
    for (int r = 0; r < FRAME_RATES; r++) {
        flue_sim *sim = create(grid_of(64, 16, 0), NULL, NULL);
        flue_body body = weightless_drops(1000);
        body.kind = FLUE_BODY_EMBERS;
        body.velocity[0] = 6;
        body.cooling = 2;
        body.lifetime = 0.3f;
        const flue_id id = add_body(sim, sphere_at(0.2f, 0.5f, 0, 1e-5f), &body);
        run_frames(sim, frame_rates[r] / 2, 1.0 / frame_rates[r]);
        const flue_body_view points = points_of(sim, id);
        int in_slot[30] = {0}; /* of 0.01 s each */
        NEAR(points.count, 300, 1);
        for (int k = 0; k < points.count; k++) {
            const double age = points.age[k];
            NEAR(points.position[0][k], 0.2 + 6 * age, 1e-4);
            WITHIN_RANGE(points.temperature[k] / exp(-2 * age), 0.75 * 1399, 1401);
            in_slot[(int)fmin(100 * age, 29)]++;
        }
        for (int slot = 0; slot < 30; slot++) {
            NEAR(in_slot[slot], 10, 1);
        }
        flue_destroy(sim);
    }
}

TEST(drops_that_die_within_the_frame_of_their_birth_take_no_room) {
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    flue_body body = weightless_drops(10000);
    body.lifetime = 0.01f;
    body.capacity = 110;
    const flue_id id = add_body(sim, sphere_at(0.5f, 0.5f, 0, 0.1f), &body);
    assert_int_equal(run_frames(sim, 3, 1.0 / 24).warnings, 0);
    NEAR(points_of(sim, id).count, 100, 1);
    flue_destroy(sim);
}

TEST(a_source_that_moves_leaves_particles_along_its_way_also_after_a_load) {
    DEFAULT(settings, settings);
    settings.confinement = 100; /* which splits the frame into substeps */
    flue_sim *sim = create(grid_of(16, 16, 0), &settings, NULL);
    const flue_body body = weightless_drops(2400);
    const flue_id id = add_body(sim, sphere_at(0.1f, 0.5f, 0, 1e-5f), &body);
    run_frames(sim, 1, 1.0 / 24);
    OK(flue_move(sim, id, (float[3]){0.9f, 0.5f, 0}, NULL));
    sim = reloaded(sim, NULL);
    assert_true(run_frames(sim, 1, 1.0 / 24).substeps > 1);
    run_frames(sim, 1, 1.0 / 24);
    const flue_body_view points = points_of(sim, id);
    NEAR(points.count, 300, 1);
    for (int k = 0; k < points.count; k++) {
        const double frames_of_travel = fmin(fmax(2 - 24 * points.age[k], 0), 1);
        NEAR(points.position[0][k], 0.1 + 0.8 * frames_of_travel, 1e-4);
    }
    flue_destroy(sim);
}

TEST(strong_drag_stops_a_drop_in_the_same_distance) {
    for (int r = 0; r < FRAME_RATES; r++) {
        flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
        flue_body body = weightless_drops(0);
        body.burst = 1;
        body.velocity[0] = 20;
        body.drag = 60;
        const flue_id id = add_body(sim, sphere_at(0.1f, 0.5f, 0, 1e-5f), &body);
        run_frames(sim, frame_rates[r] / 2, 1.0 / frame_rates[r]);
        NEAR(points_of(sim, id).position[0][0] - 0.1, 20.0 / 60, 0.015);
        flue_destroy(sim);
    }
}

TEST(particles_are_born_right_on_a_table_and_not_in_it) {
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    DEFAULT(obstacle, obstacle);
    flue_shape box = sphere_at(0.5f, 0.15f, 0, 1);
    box.kind = FLUE_SHAPE_BOX;
    box.extent[0] = 0.6f;
    box.extent[1] = 0.3f;
    OK(flue_add_obstacle(sim, &box, &obstacle, NULL));
    flue_body body = weightless_drops(0);
    body.burst = 1000;
    box.center[1] = 0.3f;
    box.extent[1] = 0.02f;
    const flue_body_view points = points_of(sim, add_body(sim, box, &body));
    NEAR(points.count, 500, 50);
    for (int k = 0; k < points.count; k++) {
        WITHIN_RANGE(points.position[1][k], 0.2999, 0.3101);
    }
    flue_destroy(sim);
}

TEST(a_paddle_that_turns_once_in_a_frame_hits_what_is_in_its_way) {
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    DEFAULT(obstacle, obstacle);
    flue_shape paddle = sphere_at(0.5f, 0.5f, 0, 1);
    paddle.kind = FLUE_SHAPE_BOX;
    paddle.extent[0] = 0.6f;
    paddle.extent[1] = 0.2f;
    paddle.spin[2] = 360 * 24;
    OK(flue_add_obstacle(sim, &paddle, &obstacle, NULL));
    flue_body body = weightless_drops(0);
    body.burst = 1;
    const flue_id id = add_body(sim, sphere_at(0.5f, 0.75f, 0, 1e-5f), &body);
    run_frames(sim, 1, 1.0 / 24);
    const flue_body_view points = points_of(sim, id);
    assert_true(hypotf(points.velocity[0][0], points.velocity[1][0]) > 1);
    flue_destroy(sim);
}

TEST(a_fast_ember_lights_a_thin_layer_of_fuel) {
    enum { WIDTH = 128, HEIGHT = 8 };
    float fuel[WIDTH * HEIGHT] = {0};
    for (int y = 0; y < HEIGHT; y++) {
        fuel[y * WIDTH + 45] = 1;
    }
    for (int r = 0; r < FRAME_RATES; r++) {
        DEFAULT(settings, settings);
        settings.burn_rate = 5;
        flue_sim *sim = create(grid_of(WIDTH, HEIGHT, 0), &settings, NULL);
        OK(flue_set_field(sim, FLUE_FIELD_FUEL, fuel, sizeof fuel / sizeof fuel[0]));
        flue_body body = weightless_drops(0);
        body.kind = FLUE_BODY_EMBERS;
        body.burst = 1;
        body.velocity[0] = 48;
        add_body(sim, sphere_at(0.5f, 0.5f, 0, 1e-5f), &body);
        assert_true(run_frames(sim, frame_rates[r] / 4, 1.0 / frame_rates[r]).fuel_burnt > 0);
        flue_destroy(sim);
    }
}

/* The force on a disc over its volume, from the pressure on a circle of twice its radius. That is a
 * dipole's, which falls as 1 / r. */
static double force_per_volume(flue_sim *sim, const float center[3], float radius) {
    enum { POINTS = 64 };
    double sum = 0;
    for (int k = 0; k < POINTS; k++) {
        const float angle = 6.2831853f * (float)k / POINTS;
        const float point[3] = {center[0] + 2 * radius * cosf(angle),
                                center[1] + 2 * radius * sinf(angle), 0};
        float pressure = 0;
        OK(flue_sample(sim, FLUE_FIELD_PRESSURE, point, 1, &pressure));
        sum += pressure * cosf(angle);
    }
    return 2 * (2 * sum / POINTS) / radius;
}

/* A disc's added mass is that of the air that it displaces. The walls add 3% to this measure of
 * it, and the cells make the disc a little larger. */
TEST(the_pressure_round_an_accelerating_disc_gives_its_added_mass_at_once_and_after_a_load) {
    for (int run = 0; run < 2 * FRAME_RATES; run++) {
        const int cells = run % 2 ? 256 : 160;
        const int fps = frame_rates[run / 2];
        const float dt = 1.0f / (float)fps;
        DEFAULT(settings, settings);
        settings.turbulence = 1e-9f;
        settings.turbulence_rate = 50; /* which gives the longer frames several substeps */
        flue_sim *sim = create(grid_of(cells, cells, 0), &settings, NULL);
        DEFAULT(obstacle, obstacle);
        flue_shape disc = sphere_at(0.5f, 0.5f, 0, 0.04f);
        flue_id id = 0;
        OK(flue_add_obstacle(sim, &disc, &obstacle, &id));
        const float acceleration = 1e-4f / (dt * dt);
        for (int frame = 1; frame <= 4; frame++) {
            disc.center[0] = 0.5f + 0.5e-4f * (float)(frame * frame);
            OK(flue_move(sim, id, disc.center, NULL));
            run_frames(sim, 1, dt);
            sim = frame == 3 ? reloaded(sim, NULL) : sim;
            if (frame > 1) {
                NEAR(force_per_volume(sim, disc.center, disc.radius) / acceleration, 1.06, 0.06);
            }
        }
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nozzle_sprays_an_even_stream_of_drops_that_age),
        cmocka_unit_test(drops_that_die_within_the_frame_of_their_birth_take_no_room),
        cmocka_unit_test(a_source_that_moves_leaves_particles_along_its_way_also_after_a_load),
        cmocka_unit_test(strong_drag_stops_a_drop_in_the_same_distance),
        cmocka_unit_test(particles_are_born_right_on_a_table_and_not_in_it),
        cmocka_unit_test(a_paddle_that_turns_once_in_a_frame_hits_what_is_in_its_way),
        cmocka_unit_test(a_fast_ember_lights_a_thin_layer_of_fuel),
        cmocka_unit_test(
            the_pressure_round_an_accelerating_disc_gives_its_added_mass_at_once_and_after_a_load)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
