/* flue_animate and smooth paths. */
#include "tests/support.h"

#include <string.h>

enum { KEY_COUNT = 7 };

static const flue_param *param_named(int32_t which, const char *name) {
    int index = 0;
    while (strcmp(flue_get_param(which, index)->name, name) != 0) {
        index++;
    }
    return flue_get_param(which, index);
}

static double rate_between(const flue_key *keys, size_t count, bool smooth, double from,
                           double to) {
    DEFAULT(emitter, emitter);
    const flue_param *param = param_named(FLUE_STRUCT_EMITTER, "density_rate");
    OK(flue_animate(param, keys, count, smooth, from, to, &emitter, NULL));
    return emitter.density_rate;
}

static void make_random_keys(uint64_t *seed, flue_key keys[KEY_COUNT]) {
    double time = -0.3;
    for (int k = 0; k < KEY_COUNT; k++) {
        time += uniform(seed, 0.001f, 0.4f);
        keys[k] = (flue_key){.time = time, .value = {uniform(seed, 0, 10)}};
    }
}

TEST(straight_lines_join_the_keys_and_the_ends_are_held) {
    const flue_key keys[] = {
        {.time = 0, .value = {1}}, {.time = 0.25, .value = {4}}, {.time = 1, .value = {0.1f}}};
    NEAR(rate_between(keys, 3, false, 0.125, 0.125), 2.5, 0);
    NEAR(rate_between(keys, 3, false, -2, -1), 1, 0);
    NEAR(rate_between(keys, 3, false, 1, 7.3), 0.1f, 0);
    NEAR(rate_between(keys, 3, false, -1, 2), (1 + 0.25 * 2.5 + 0.75 * 2.05 + 0.1) / 3, 1e-6);
}

TEST(two_smooth_keys_ease_in_and_out) {
    const flue_key keys[] = {{.time = 1, .value = {0}}, {.time = 3, .value = {1}}};
    for (int k = 0; k <= 8; k++) {
        const double t = k / 8.0;
        NEAR(rate_between(keys, 2, true, 1 + 2 * t, 1 + 2 * t), t * t * (3 - 2 * t), 1e-7);
    }
}

TEST(a_rate_adds_up_to_its_integral_at_any_frame_rate) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 10; trial++) {
        flue_key keys[KEY_COUNT];
        make_random_keys(&seed, keys);
        const bool smooth = trial % 2;
        enum { SAMPLES = 3000 }; /* of the midpoint rule, which uses only values */
        double integral = 0;
        for (int k = 0; k < SAMPLES; k++) {
            const double time = 2 * (k + 0.5) / SAMPLES;
            integral += rate_between(keys, KEY_COUNT, smooth, time, time) * 2 / SAMPLES;
        }
        for (int fps = 1; fps <= 240; fps += fps == 1 ? 23 : 216) {
            double total = 0;
            for (int k = 0; k < 2 * fps; k++) {
                total += rate_between(keys, KEY_COUNT, smooth, k / (double)fps, (k + 1.0) / fps);
            }
            NEAR(total / fps, integral, 1e-4);
        }
    }
}

TEST(a_smooth_curve_passes_through_its_keys_without_a_kink_and_never_turns_back_between_two) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 20; trial++) {
        flue_key keys[KEY_COUNT];
        make_random_keys(&seed, keys);
        for (int k = 0; k + 1 < KEY_COUNT; k++) {
            const double start = keys[k].time, seconds = keys[k + 1].time - start;
            const double rise = keys[k + 1].value[0] - keys[k].value[0];
            double before = rate_between(keys, KEY_COUNT, true, start, start);
            NEAR(before, keys[k].value[0], 0);
            for (int part = 1; part <= 16; part++) {
                const double time = start + seconds * part / 16;
                const double value = rate_between(keys, KEY_COUNT, true, time, time);
                WITHIN_RANGE((value - before) / rise, 0, 1);
                before = value;
            }
        }
    }
    const flue_key uneven[] = {
        {.time = 0, .value = {0}}, {.time = 1, .value = {1}}, {.time = 3, .value = {9}}};
    const double parabola_slope = 2; /* of t^2, which the keys lie on */
    NEAR((rate_between(uneven, 3, true, 1.001, 1.001) - 1) / 0.001, parabola_slope, 0.02);
    NEAR((1 - rate_between(uneven, 3, true, 0.999, 0.999)) / 0.001, parabola_slope, 0.02);
}

TEST(whole_numbers_round_and_each_component_has_its_own_curve) {
    const flue_key keys[] = {{.time = 0, .value = {1, 0, 8}}, {.time = 1, .value = {2, -4, 8}}};
    DEFAULT(settings, settings);
    const flue_param *substeps = param_named(FLUE_STRUCT_SETTINGS, "max_substeps");
    OK(flue_animate(substeps, keys, 2, 0, 0.49, 0.49, &settings, NULL));
    assert_int_equal(settings.max_substeps, 1);
    OK(flue_animate(substeps, keys, 2, 0, 0.51, 0.51, &settings, NULL));
    assert_int_equal(settings.max_substeps, 2);
    OK(flue_animate(param_named(FLUE_STRUCT_SETTINGS, "velocity"), keys, 2, 0, 0, 1, &settings,
                    NULL));
    assert_memory_equal(settings.wind, ((float[]){1.5f, -2, 8}), sizeof settings.wind);
}

static void assert_refused(const char *name, flue_key second, double to, const char *words) {
    const flue_key keys[] = {{.time = 0, .value = {1}}, second};
    DEFAULT(emitter, emitter);
    const flue_emitter before = emitter;
    flue_error error;
    const flue_param *param = param_named(FLUE_STRUCT_EMITTER, name);
    assert_int_equal(flue_animate(param, keys, 2, 0, 0, to, &emitter, &error), FLUE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
    assert_memory_equal(&emitter, &before, sizeof emitter);
}

TEST(wrong_keys_are_named_and_change_nothing) {
    assert_refused("density", (flue_key){.time = 0}, 1, "keyframe 2 is not later");
    assert_refused("density", (flue_key){.time = NAN}, 1, "time of keyframe 2");
    assert_refused("density", (flue_key){.time = 1, .value = {-1}}, 1, "keyframe 2 must be from");
    assert_refused("color", (flue_key){.time = 1, .value = {0, 0, NAN}}, 1, "keyframe 2 must be");
    assert_refused("density", (flue_key){.time = 1}, -1, "not a span of time");
    assert_refused("collide", (flue_key){.time = 1}, 1, "cannot have keyframes");
    assert_int_equal(flue_animate(NULL, NULL, 0, 0, 0, 0, NULL, NULL), FLUE_ERROR_ARGUMENT);
}

/* A ball that goes once round the middle of the grid in a second, and turns once as it does. */
static flue_sim *create_orbit(bool loop, flue_id *id) {
    const flue_keyframe keyframes[] = {
        {.time = 0, .center = {0.75f, 0.5f}},
        {.time = 0.25f, .center = {0.5f, 0.75f}, .rotation = {0, 0, 90}},
        {.time = 0.5f, .center = {0.25f, 0.5f}, .rotation = {0, 0, 180}},
        {.time = 0.75f, .center = {0.5f, 0.25f}, .rotation = {0, 0, 270}},
        {.time = 1, .center = {0.75f, 0.5f}, .rotation = {0, 0, 360}}};
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    *id = add_solid(sim, sphere_at(0, 0, 0, 0.1f));
    OK(flue_set_smooth_path(sim, *id, keyframes, 5, loop));
    return sim;
}

static flue_shape shape_after(flue_sim *sim, flue_id id, double seconds) {
    run_frames(sim, 1, seconds);
    DEFAULT(shape, shape);
    OK(flue_get_shape(sim, id, &shape));
    return shape;
}

TEST(a_smooth_path_is_the_curve_of_flue_animate) {
    const flue_key heights[] = {{.time = 0, .value = {0.5f}},
                                {.time = 0.25, .value = {0.75f}},
                                {.time = 0.5, .value = {0.5f}},
                                {.time = 0.75, .value = {0.25f}},
                                {.time = 1, .value = {0.5f}}};
    flue_id id = 0;
    flue_sim *sim = create_orbit(false, &id);
    for (int frame = 1; frame <= 12; frame++) {
        const double time = frame * 0.1;
        NEAR(shape_after(sim, id, 0.1).center[1], rate_between(heights, 5, true, time, time), 1e-6);
    }
    flue_destroy(sim);
}

TEST(a_smooth_loop_keeps_its_speed_and_its_spin_through_the_seam) {
    flue_id id = 0;
    flue_sim *sim = create_orbit(true, &id);
    const flue_shape before = shape_after(sim, id, 0.99);
    const flue_shape after = shape_after(sim, id, 0.02);
    NEAR((after.center[1] - before.center[1]) / 0.02, 1, 0.05);
    NEAR((after.center[0] - before.center[0]) / 0.02, 0, 1e-3);
    NEAR(remainder(after.rotation[2] - before.rotation[2], 360) / 0.02, 360, 0.1);
    flue_destroy(sim);
}

TEST(a_smooth_path_resumes_exactly) {
    flue_id id = 0;
    flue_sim *straight_through = create_orbit(true, &id);
    flue_sim *resumed = create_orbit(true, &id);
    run_frames(straight_through, 9, 0.14);
    run_frames(resumed, 3, 0.14);
    resumed = reloaded(resumed, NULL);
    run_frames(resumed, 6, 0.14);
    assert_int_equal(hash_of(resumed), hash_of(straight_through));
    flue_destroy(straight_through);
    flue_destroy(resumed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_lines_join_the_keys_and_the_ends_are_held),
        cmocka_unit_test(two_smooth_keys_ease_in_and_out),
        cmocka_unit_test(a_rate_adds_up_to_its_integral_at_any_frame_rate),
        cmocka_unit_test(
            a_smooth_curve_passes_through_its_keys_without_a_kink_and_never_turns_back_between_two),
        cmocka_unit_test(whole_numbers_round_and_each_component_has_its_own_curve),
        cmocka_unit_test(wrong_keys_are_named_and_change_nothing),
        cmocka_unit_test(a_smooth_path_is_the_curve_of_flue_animate),
        cmocka_unit_test(a_smooth_loop_keeps_its_speed_and_its_spin_through_the_seam),
        cmocka_unit_test(a_smooth_path_resumes_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
