/* The contract of flue_obstacle_force. tests/physics/test_loads.py holds its values to theory. */
#include "tests/support.h"

#define FRAME (1.0 / 24)

typedef struct Reading {
    double force[3], torque[3];
} Reading;

static Reading reading_of(flue_sim *sim, flue_id id) {
    Reading reading;
    OK(flue_obstacle_force(sim, id, reading.force, reading.torque));
    return reading;
}

/* A no-slip ball that spins about this axis, in viscous air. */
static flue_sim *spinning_ball(int axis, int threads, flue_id *id) {
    DEFAULT(settings, settings);
    DEFAULT(host, host);
    DEFAULT(obstacle, obstacle);
    settings.viscosity = 0.01f;
    host.threads = threads;
    obstacle.no_slip = 1;
    flue_sim *sim = create(grid_of(24, 24, 24), &settings, &host);
    flue_shape shape = sphere_at(0.5f, 0.5f, 0.5f, 0.2f);
    shape.spin[axis] = 90;
    OK(flue_add_obstacle(sim, &shape, &obstacle, id));
    return sim;
}

TEST(friction_opposes_a_spin_alike_about_each_axis) {
    double first = 0;
    for (int axis = 0; axis < 3; axis++) {
        flue_id id = 0;
        flue_sim *sim = spinning_ball(axis, 1, &id);
        run_frames(sim, 2, FRAME);
        const Reading reading = reading_of(sim, id);
        first = axis == 0 ? reading.torque[0] : first;
        assert_true(first < 0);
        for (int k = 0; k < 3; k++) {
            NEAR(reading.torque[k], k == axis ? first : 0, -0.02 * first);
        }
        flue_destroy(sim);
    }
}

TEST(the_mean_has_the_same_bits_on_any_threads_and_changes_no_result) {
    Reading readings[3];
    uint64_t hashes[3];
    for (int k = 0; k < 3; k++) {
        flue_id id = 0;
        flue_sim *sim = spinning_ball(2, k == 1 ? 3 : 1, &id);
        OK(flue_set_obstacle_averaging(sim, id, k < 2));
        OK(flue_move(sim, id, (float[3]){0.7f, 0.5f, 0.5f}, NULL));
        run_frames(sim, 1, FRAME);
        readings[k] = reading_of(sim, id);
        hashes[k] = hash_of(sim);
        flue_destroy(sim);
    }
    assert_memory_equal(&readings[0], &readings[1], sizeof(Reading));
    assert_true(readings[0].force[0] < readings[2].force[0]); /* the last substep has no start */
    assert_true(hashes[0] == hashes[1] && hashes[0] == hashes[2]);
}

TEST(only_a_solid_in_air_or_liquid_has_a_force) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    const flue_shape shape = sphere_at(0.5f, 0.5f, 0, 0.2f);
    const flue_id solid = add_solid(sim, shape);
    DEFAULT(emitter, emitter);
    flue_id source = 0;
    OK(flue_add_emitter(sim, &shape, &emitter, &source));
    const Reading before_any_step = reading_of(sim, solid);
    assert_memory_equal(&before_any_step, &(Reading){0}, sizeof(Reading));
    OK(flue_obstacle_force(sim, solid, NULL, NULL));
    assert_int_equal(flue_obstacle_force(NULL, solid, NULL, NULL), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_obstacle_force(sim, source, NULL, NULL), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_set_obstacle_averaging(sim, 99, 1), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_set_obstacle_averaging(sim, solid, 2), FLUE_ERROR_ARGUMENT);
    OK(flue_remove(sim, source));
    DEFAULT(waves, waves);
    OK(flue_set_waves(sim, &waves));
    assert_int_equal(flue_obstacle_force(sim, solid, NULL, NULL), FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(flue_message(sim), "waves"));
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(friction_opposes_a_spin_alike_about_each_axis),
        cmocka_unit_test(the_mean_has_the_same_bits_on_any_threads_and_changes_no_result),
        cmocka_unit_test(only_a_solid_in_air_or_liquid_has_a_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
