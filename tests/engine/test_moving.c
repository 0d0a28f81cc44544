/* Listing, moving and reshaping what is in a simulation. */
#include "tests/support.h"

/* A long box in the middle of the grid, that spins about z at so many degrees a second. */
static flue_shape plank(float spin) {
    flue_shape shape = sphere_at(0.5f, 0.5f, 0.5f, 0.1f);
    shape.kind = FLUE_SHAPE_BOX;
    shape.extent[0] = 0.6f;
    shape.extent[1] = 0.1f;
    shape.spin[2] = spin;
    return shape;
}

static flue_id add_plank(flue_sim *sim, float spin) {
    const flue_shape shape = plank(spin);
    DEFAULT(obstacle, obstacle);
    flue_id id = 0;
    OK(flue_add_obstacle(sim, &shape, &obstacle, &id));
    return id;
}

static flue_shape shape_of(flue_sim *sim, flue_id id) {
    DEFAULT(shape, shape);
    OK(flue_get_shape(sim, id, &shape));
    return shape;
}

static float sample(flue_sim *sim, int32_t field, float x, float y) {
    float value = NAN;
    OK(flue_sample(sim, field, (float[3]){x, y, 0}, 1, &value));
    return value;
}

/* How fast the air moves after a plank turns between two rotations. `depth` is 0 in 2D. */
static double cfl_of_a_turn(int depth, const float from[3], const float to[3]) {
    const float center[3] = {0.5f, 0.5f, 0.5f};
    flue_sim *sim = create(grid_of(24, 24, depth), NULL, NULL);
    const flue_id id = add_plank(sim, 0);
    flue_shape shape = shape_of(sim, id);
    memcpy(shape.rotation, from, sizeof shape.rotation);
    OK(flue_set_shape(sim, id, &shape));
    OK(flue_move(sim, id, center, to));
    const flue_stats stats = run_frames(sim, 2, 0.02);
    flue_destroy(sim);
    return stats.cfl;
}

TEST(a_move_turns_the_short_way_round) {
    const double plain = cfl_of_a_turn(0, (float[3]){0, 0, -1}, (float[3]){0, 0, 1});
    assert_true(plain > 0.01);
    NEAR(cfl_of_a_turn(0, (float[3]){0, 0, 179}, (float[3]){0, 0, -179}), plain, plain / 10);

    /* These two targets are the same rotation, written with different Euler angles. */
    const double past_upright = cfl_of_a_turn(24, (float[3]){0, 88, 0}, (float[3]){0, 92, 0});
    assert_true(past_upright > 0.01);
    NEAR(cfl_of_a_turn(24, (float[3]){0, 88, 0}, (float[3]){180, 88, 180}), past_upright,
         past_upright / 10);
}

TEST(a_spin_counts_from_when_the_shape_is_added) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    run_frames(sim, 7, 0.1);
    const flue_id id = add_plank(sim, 100);
    NEAR(remainder(shape_of(sim, id).rotation[2], 360), 0, 1e-3);
    assert_true(sample(sim, FLUE_FIELD_DISTANCE, 0.75f, 0.5f) < 0);
    run_frames(sim, 9, 0.1);
    NEAR(remainder(shape_of(sim, id).rotation[2], 360), 90, 1e-3);
    assert_true(sample(sim, FLUE_FIELD_DISTANCE, 0.5f, 0.75f) < 0);
    flue_destroy(sim);
}

TEST(a_looping_path_must_close_and_has_no_seam) {
    flue_keyframe turn[2] = {{.time = 0, .center = {0.5f, 0.5f, 0}},
                             {.time = 1, .center = {0.5f, 0.5f, 0}, .rotation = {0, 0, 90}}};
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    const flue_shape shape = plank(0);
    DEFAULT(emitter, emitter);
    flue_id id = 0;
    emitter.density = 1;
    OK(flue_add_emitter(sim, &shape, &emitter, &id));
    assert_int_equal(flue_set_path(sim, id, turn, 2, 1), FLUE_ERROR_ARGUMENT);
    turn[1].rotation[2] = 360;
    OK(flue_set_path(sim, id, turn, 2, 1));

    /* The 50th frame crosses the path's end. Going back through 360 degrees in it would fill the
     * whole disc with smoke. */
    run_frames(sim, 49, 0.0201);
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, (float[32 * 32]){0}, 32 * 32));
    run_frames(sim, 1, 0.0201);
    assert_true(sample(sim, FLUE_FIELD_DENSITY, 0.75f, 0.5f) > 0.5f);
    assert_true(sample(sim, FLUE_FIELD_DENSITY, 0.5f, 0.75f) == 0);
    flue_destroy(sim);
}

TEST(a_new_shape_jumps_and_pushes_nothing) {
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    const flue_id id = add_plank(sim, 0);
    const flue_shape ball = sphere_at(0.2f, 0.2f, 0, 0.1f);
    OK(flue_set_shape(sim, id, &ball));
    assert_true(run_frames(sim, 2, 0.02).cfl == 0);
    assert_true(sample(sim, FLUE_FIELD_DISTANCE, 0.5f, 0.5f) > 0);
    NEAR(sample(sim, FLUE_FIELD_DISTANCE, 0.2f, 0.31f), 0.01, 0.003);
    flue_destroy(sim);
}

/* The door is far from both the inflow and the open side. */
TEST(a_door_that_shuts_traps_an_inflow_until_it_opens) {
    for (int axis = 0; axis < 2; axis++) {
        const int low_side = 2 * axis;
        flue_grid grid = grid_of(96, 96, 0);
        grid.boundary[low_side] = FLUE_BOUNDARY_INFLOW;
        grid.boundary[low_side + 1] = FLUE_BOUNDARY_OPEN;
        grid.side_velocity[low_side][axis] = 0.1f;
        flue_sim *sim = create(grid, NULL, NULL);
        DEFAULT(obstacle, obstacle);
        flue_shape wall = plank(0);
        wall.extent[axis] = 0.05f;
        wall.extent[!axis] = 1.6f;
        wall.center[!axis] = 0;
        OK(flue_add_obstacle(sim, &wall, &obstacle, NULL));
        flue_shape door = wall;
        door.extent[!axis] = 0.3f;
        door.center[!axis] = 0.7f;
        flue_id id = 0;
        OK(flue_add_obstacle(sim, &door, &obstacle, &id));
        for (int move = 0; move < 4; move++) {
            const bool is_shut = move % 2;
            door.center[!axis] = is_shut ? 0.9f : 0.72f;
            OK(flue_move(sim, id, door.center, NULL));
            const uint32_t warnings = run_frames(sim, 2, 0.02).warnings;
            assert_int_equal(warnings & FLUE_WARN_TRAPPED_INFLOW,
                             is_shut ? FLUE_WARN_TRAPPED_INFLOW : 0);
        }
        flue_destroy(sim);
    }
}

TEST(particles_are_born_where_their_source_was_moved) {
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    const flue_shape source = sphere_at(0.2f, 0.2f, 0, 0.05f);
    DEFAULT(body, dust);
    flue_id id = 0;
    dust.rate = 1000;
    OK(flue_add_body(sim, &source, &dust, &id));
    OK(flue_move(sim, id, (float[3]){0.8f, 0.6f, 0}, NULL));
    run_frames(sim, 1, 0.02);
    const flue_body_view points = body_view_of(sim, id);
    assert_true(points.count >= 19);
    for (int k = 0; k < points.count; k++) {
        assert_true(hypot(points.position[0][k] - 0.8, points.position[1][k] - 0.6) < 0.0501);
    }
    flue_destroy(sim);
}

TEST(a_loaded_simulation_tells_what_it_holds) {
    enum { KINDS = FLUE_KIND_BODY + 1 };
    flue_sim *sim = create(grid_of(9, 7, 0), NULL, NULL);
    const flue_shape ball = sphere_at(0.2f, 0.2f, 0, 0.1f);
    DEFAULT(emitter, emitter);
    DEFAULT(body, body);

    /* Add three of each kind, and remove the middle ones. */
    flue_id ids[KINDS][3] = {0};
    for (int k = 0; k < 3; k++) {
        emitter.fuel = (float)k;
        OK(flue_add_body(sim, &ball, &body, &ids[FLUE_KIND_BODY][k]));
        OK(flue_add_emitter(sim, &ball, &emitter, &ids[FLUE_KIND_EMITTER][k]));
        ids[FLUE_KIND_OBSTACLE][k] = add_plank(sim, 0);
    }
    for (int kind = 0; kind < KINDS; kind++) {
        OK(flue_remove(sim, ids[kind][1]));
    }

    /* More room than it needs, so the size must come back as the bytes used. */
    static char data[1 << 20];
    size_t size = sizeof data;
    flue_sim *copy = NULL;
    OK(flue_save(sim, NULL, 0, data, &size));
    OK(flue_load(data, size, NULL, &copy, NULL, NULL, NULL));
    for (int kind = 0; kind < KINDS; kind++) {
        assert_int_equal(flue_next_id(copy, kind, 0), ids[kind][0]);
        assert_int_equal(flue_next_id(copy, kind, ids[kind][0]), ids[kind][2]);
        assert_int_equal(flue_next_id(copy, kind, ids[kind][2]), 0);
    }
    DEFAULT(grid, grid);
    OK(flue_get_grid(copy, &grid));
    assert_memory_equal(grid.cells, ((int32_t[3]){9, 7, 0}), sizeof grid.cells);
    OK(flue_get_emitter(copy, ids[FLUE_KIND_EMITTER][2], &emitter));
    assert_true(emitter.fuel == 2);
    flue_destroy(sim);
    flue_destroy(copy);
}

TEST(queries_wrap_round_and_stand_in_for_absent_fields) {
    flue_grid grid = grid_of(4, 4, 0);
    grid.boundary[FLUE_LEFT] = FLUE_BOUNDARY_PERIODIC;
    grid.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    flue_sim *sim = create(grid, NULL, NULL);
    const float density[16] = {8, 0, 0, 2};
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, density, 16));
    NEAR(sample(sim, FLUE_FIELD_DENSITY, 0, 0.125f), 5, 1e-6); /* between 2 and 8 */
    NEAR(sample(sim, FLUE_FIELD_DENSITY, -2.125f, -1), 2, 1e-6);
    NEAR(sample(sim, FLUE_FIELD_GREEN, 0.125f, 0.125f), 8, 1e-6);      /* smoke is white */
    assert_true(sample(sim, FLUE_FIELD_DISTANCE, 0.5f, 0.5f) > 0.25f); /* no solid is near */
    OK(flue_sample(sim, FLUE_FIELD_U, NULL, 0, NULL)); /* no points need no arrays */
    flue_destroy(sim);
}

TEST(smoke_keeps_its_colour_when_its_density_is_set) {
    flue_sim *sim = create(grid_of(2, 2, 0), NULL, NULL);
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, (float[4]){2}, 4));
    OK(flue_set_field(sim, FLUE_FIELD_RED, (float[4]){0.5f}, 4));
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, (float[4]){4, 3}, 4));
    NEAR(sample(sim, FLUE_FIELD_RED, 0.25f, 0.25f), 1, 1e-6); /* still a quarter */
    NEAR(sample(sim, FLUE_FIELD_RED, 0.75f, 0.25f), 3, 1e-6); /* new smoke is white */
    flue_destroy(sim);
}

TEST(each_colour_keeps_its_total_round_a_spinning_paddle) {
    DEFAULT(settings, settings);
    settings.density_buoyancy = 2;
    flue_sim *sim = create(grid_of(48, 48, 0), &settings, NULL);
    flue_shape paddle = sphere_at(0.5f, 0.65f, 0, 0.1f);
    paddle.kind = FLUE_SHAPE_BOX;
    paddle.extent[0] = 0.5f;
    paddle.extent[1] = 0.06f;
    paddle.spin[2] = 200;
    DEFAULT(obstacle, obstacle);
    OK(flue_add_obstacle(sim, &paddle, &obstacle, NULL));
    double before[3];
    for (int channel = 0; channel < 3; channel++) {
        DEFAULT(stroke, puff);
        puff.from[0] = puff.to[0] = 0.25f * (float)(channel + 1);
        puff.from[1] = puff.to[1] = 0.2f;
        puff.radius = 0.15f;
        puff.density = 1;
        for (int other = 0; other < 3; other++) {
            puff.color[other] = other == channel ? 1 : 0;
        }
        OK(flue_paint(sim, &puff));
    }
    for (int channel = 0; channel < 3; channel++) {
        OK(flue_total(sim, FLUE_FIELD_RED + channel, &before[channel]));
        assert_true(before[channel] > 0.01);
    }
    run_frames(sim, 96, 1.0 / 24);
    for (int channel = 0; channel < 3; channel++) {
        double after = 0;
        OK(flue_total(sim, FLUE_FIELD_RED + channel, &after));
        NEAR(after / before[channel], 1, 1e-4);
    }
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_colour_keeps_its_total_round_a_spinning_paddle),
        cmocka_unit_test(a_move_turns_the_short_way_round),
        cmocka_unit_test(a_spin_counts_from_when_the_shape_is_added),
        cmocka_unit_test(a_looping_path_must_close_and_has_no_seam),
        cmocka_unit_test(a_new_shape_jumps_and_pushes_nothing),
        cmocka_unit_test(a_door_that_shuts_traps_an_inflow_until_it_opens),
        cmocka_unit_test(particles_are_born_where_their_source_was_moved),
        cmocka_unit_test(a_loaded_simulation_tells_what_it_holds),
        cmocka_unit_test(queries_wrap_round_and_stand_in_for_absent_fields),
        cmocka_unit_test(smoke_keeps_its_colour_when_its_density_is_set)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
