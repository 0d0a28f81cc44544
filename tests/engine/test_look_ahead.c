/* flue_look_ahead leaves the take alone, and joins each of its states to the next without a jump.
 */
#include "tests/engine/liquids.h"
#include "tests/engine/random_scene.h"

#define DT (1.0 / 24)

static flue_sim *looked_ahead(flue_sim *sim, double fraction) {
    flue_sim *ahead = NULL;
    OK(flue_look_ahead(sim, DT, fraction * DT, &ahead));
    return ahead;
}

/* The mean difference between a field of two simulations, in 2D. */
static double distance_between(flue_sim *a, flue_sim *b, int32_t field) {
    DEFAULT(view, first);
    DEFAULT(view, second);
    OK(flue_view_field(a, field, &first));
    OK(flue_view_field(b, field, &second));
    double sum = 0;
    for (int y = 0; y < first.count[1]; y++) {
        for (int x = 0; x < first.count[0]; x++) {
            sum +=
                fabsf(first.data[x + y * first.stride[1]] - second.data[x + y * second.stride[1]]);
        }
    }
    return sum / (first.count[0] * first.count[1]);
}

/* The largest change of a field between successive parts of the next step, over the mean change.
 * Even motion gives 1. This takes the step. */
static double unevenness(flue_sim *sim, int32_t field) {
    enum { PARTS = 24 };
    flue_sim *before = looked_ahead(sim, 0);
    double largest = 0;
    double total = 0;
    for (int part = 1; part <= PARTS; part++) {
        flue_sim *after = looked_ahead(sim, (double)part / PARTS);
        const double change = distance_between(before, after, field);
        largest = fmax(largest, change);
        total += change;
        flue_destroy(before);
        before = after;
    }
    run_frames(sim, 1, DT);
    assert_true(hash_of(before) == hash_of(sim));
    flue_destroy(before);
    return largest * PARTS / total;
}

TEST(a_look_ahead_changes_nothing_and_ends_where_the_step_does) {
    DEFAULT(host, host);
    host.threads = 1;
    for (uint64_t scene = 1; scene <= 4; scene++) {
        uint64_t seed = scene;
        flue_sim *sim = NULL;
        OK(random_create(&seed, &host, &sim));
        random_frames(sim, &seed, 2);
        for (int call = 0; call < 6; call++) {
            random_call(sim, &seed);
        }
        const uint64_t hash = hash_of(sim);
        const flue_info start = info_of(sim);
        flue_sim *part = looked_ahead(sim, 0.3);
        flue_sim *whole = looked_ahead(sim, 1);
        assert_true(hash_of(sim) == hash && info_of(sim).bytes == start.bytes);
        NEAR(info_of(part).time, start.time + 0.3 * DT, 1e-12);
        run_frames(sim, 1, DT);
        assert_true(hash_of(whole) == hash_of(sim));
        flue_destroy(part);
        flue_destroy(whole);
        flue_destroy(sim);
    }
}

TEST(a_fire_changes_evenly_through_its_substeps) {
    for (int detail = 1; detail <= 2; detail++) {
        flue_grid grid = grid_of(24, 32, 0);
        grid.detail = detail;
        grid.boundary[3] = FLUE_BOUNDARY_OPEN;
        DEFAULT(settings, settings);
        settings.heat_buoyancy = 0.002f;
        settings.burn_rate = 8;
        settings.cooling = 3;
        settings.ignition = 0; /* otherwise single cells catch light, each at its own moment */
        flue_sim *sim = create(grid, &settings, NULL);
        DEFAULT(emitter, burner);
        burner.fuel = 1;
        burner.temperature = 900;
        const flue_shape shape = sphere_at(0.4f, 0.2f, 0, 0.1f);
        OK(flue_add_emitter(sim, &shape, &burner, NULL));
        run_frames(sim, 8, DT);
        /* Each step of the fine fields also mends their totals, however short it is. */
        const double most = detail > 1 ? 3.5 : 1.5;
        WITHIN_RANGE(unevenness(sim, FLUE_FIELD_FINE + FLUE_FIELD_FLAME), 1, most);
        WITHIN_RANGE(unevenness(sim, FLUE_FIELD_FINE + FLUE_FIELD_TEMPERATURE), 1, 1.5);
        flue_destroy(sim);
    }
}

TEST(a_falling_dam_moves_evenly) {
    flue_sim *sim = create(grid_of(24, 16, 0), NULL, NULL);
    const flue_shape dam = slab_between(0, 0, 0.5f, 0.7f);
    OK(flue_pour(sim, &dam, add_liquid_of(sim, 1000), NULL));
    run_frames(sim, 6, DT);
    WITHIN_RANGE(unevenness(sim, FLUE_FIELD_LIQUID), 1, 2);
    WITHIN_RANGE(unevenness(sim, FLUE_FIELD_LIQUID_PRESSURE), 1, 2.5);
    flue_destroy(sim);
}

TEST(an_obstacle_is_part_of_the_way_to_its_target) {
    flue_sim *sim = create(grid_of(32, 32, 0), NULL, NULL);
    const flue_id id = add_solid(sim, sphere_at(0.3f, 0.5f, 0, 0.1f));
    OK(flue_move(sim, id, (float[3]){0.7f, 0.5f, 0}, NULL));
    flue_sim *ahead = looked_ahead(sim, 0.37);
    DEFAULT(shape, shape);
    OK(flue_get_shape(ahead, id, &shape));
    NEAR(shape.center[0], 0.3 + 0.37 * 0.4, 1e-6);
    flue_destroy(ahead);
    flue_destroy(sim);
}

TEST(a_wrong_time_or_too_little_memory_is_refused_and_loses_nothing) {
    flue_sim *sim = create(grid_of(64, 64, 0), NULL, NULL);
    DEFAULT(host, host);
    host.max_bytes = info_of(sim).bytes * 3 / 2;
    sim = reloaded(sim, &host);
    const uint64_t bytes = info_of(sim).bytes;
    flue_sim *ahead = sim;
    assert_int_equal(flue_look_ahead(sim, DT, 2 * DT, &ahead), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_look_ahead(sim, DT, NAN, &ahead), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_look_ahead(sim, DT, DT / 2, NULL), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_look_ahead(sim, DT, DT / 2, &ahead), FLUE_ERROR_LIMIT);
    assert_null(ahead);
    assert_non_null(strstr(flue_message(sim), "a copy does not fit"));
    assert_true(info_of(sim).bytes == bytes);
    run_frames(sim, 1, DT);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_look_ahead_changes_nothing_and_ends_where_the_step_does),
        cmocka_unit_test(a_fire_changes_evenly_through_its_substeps),
        cmocka_unit_test(a_falling_dam_moves_evenly),
        cmocka_unit_test(an_obstacle_is_part_of_the_way_to_its_target),
        cmocka_unit_test(a_wrong_time_or_too_little_memory_is_refused_and_loses_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
