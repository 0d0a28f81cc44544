/* Every exported call refuses a null pointer, a NaN, an infinity, an unknown id and an id of the
 * wrong kind, and changes nothing. test_refused_structs.c tries the members of structs. */
#include "tests/engine/one_of_each.h"

enum { MAX_NAMES = 8192, MISSING_FIELD = 99, MISSING_LIQUID = 1 };

/* The names of the calls that have been tried, each between a space and a bracket. */
static char tried[MAX_NAMES];

static void note_call(const char *text) {
    char name[64];
    snprintf(name, sizeof name, " %.*s(", (int)strcspn(text, "("), text);
    if (!strstr(tried, name)) {
        snprintf(tried + strlen(tried), sizeof tried - strlen(tried), "%s", name);
    }
}

#define GIVES(call, result) \
    do { \
        note_call(#call); \
        assert_int_equal(call, result); \
    } while (0)
#define BAD(call) GIVES(call, FLUE_ERROR_ARGUMENT)

static const float good[4] = {0.5f, 0.5f, 0, 1};

/* In these each call has one bad argument, unless `sim` is NULL too. */
static void check_null_pointers(flue_sim *sim) {
    DEFAULT(shape, shape);
    DEFAULT(emitter, emitter);
    DEFAULT(tap, tap);
    DEFAULT(drain, drain);
    float value = 0;
    BAD(flue_set_settings(sim, NULL));
    BAD(flue_get_settings(sim, NULL));
    BAD(flue_get_grid(sim, NULL));
    BAD(flue_get_info(sim, NULL));
    BAD(flue_state_hash(sim, NULL));
    BAD(flue_save(sim, NULL, 0, NULL, NULL));
    BAD(flue_look_ahead(sim, 0.1, 0.05, NULL));

    BAD(flue_add_emitter(sim, NULL, &emitter, NULL));
    BAD(flue_add_obstacle(sim, &shape, NULL, NULL));
    BAD(flue_add_force(sim, &shape, NULL, NULL));
    BAD(flue_get_emitter(sim, EMITTER, NULL));
    BAD(flue_set_emitter(sim, EMITTER, NULL));
    BAD(flue_get_obstacle(sim, OBSTACLE, NULL));
    BAD(flue_set_obstacle(sim, OBSTACLE, NULL));
    BAD(flue_get_force(sim, FORCE, NULL));
    BAD(flue_set_force(sim, FORCE, NULL));
    BAD(flue_get_shape(sim, EMITTER, NULL));
    BAD(flue_set_shape(sim, EMITTER, NULL));
    BAD(flue_deform(sim, EMITTER, NULL));
    BAD(flue_move(sim, EMITTER, NULL, NULL));
    BAD(flue_set_path(sim, EMITTER, NULL, 2, 0));
    BAD(flue_set_smooth_path(sim, EMITTER, NULL, 2, 0));
    BAD(flue_paint(sim, NULL));

    BAD(flue_add_body(sim, NULL, NULL, NULL));
    BAD(flue_get_body(sim, BALLS, NULL));
    BAD(flue_set_body(sim, BALLS, NULL));
    BAD(flue_view_body(sim, BALLS, NULL));
    BAD(flue_body_energy(sim, BALLS, NULL));

    BAD(flue_add_liquid(sim, NULL, NULL));
    BAD(flue_get_liquid(sim, 0, NULL));
    BAD(flue_set_liquid(sim, 0, NULL));
    BAD(flue_pour(sim, NULL, 0, NULL));
    BAD(flue_add_tap(sim, NULL, &tap, NULL));
    BAD(flue_add_tap(sim, &shape, NULL, NULL));
    BAD(flue_get_tap(sim, TAP, NULL));
    BAD(flue_set_tap(sim, TAP, NULL));
    BAD(flue_add_drain(sim, NULL, &drain, NULL));
    BAD(flue_add_drain(sim, &shape, NULL, NULL));
    BAD(flue_get_drain(sim, DRAIN, NULL));
    BAD(flue_set_drain(sim, DRAIN, NULL));
    BAD(flue_view_liquids(sim, NULL));
    BAD(flue_liquid_swirl(sim, 20, NULL, 1));
    BAD(flue_set_waves(sim, NULL));
    BAD(flue_get_waves(sim, NULL));

    BAD(flue_view_field(sim, FLUE_FIELD_U, NULL));
    BAD(flue_set_field(sim, FLUE_FIELD_FUEL, NULL, 4));
    BAD(flue_sample(sim, FLUE_FIELD_U, NULL, 1, &value));
    BAD(flue_sample(sim, FLUE_FIELD_U, good, 1, NULL));
    BAD(flue_total(sim, FLUE_FIELD_U, NULL));
    BAD(flue_transmittance(sim, NULL, good, 1, &value));
    BAD(flue_transmittance(sim, good, good, 1, NULL));
}

static void check_bad_number(flue_sim *sim, float number) {
    DEFAULT(shape, shape);
    flue_sim *ahead = NULL;
    float value = 0;
    BAD(flue_step(sim, number, NULL));
    BAD(flue_refit(sim, number));
    BAD(flue_look_ahead(sim, number, 0.01, &ahead));
    BAD(flue_look_ahead(sim, 0.1, number, &ahead));
    BAD(flue_liquid_swirl(sim, number, &value, 0));
    BAD(flue_transmittance(sim, good, good, number, &value));
    BAD(flue_set_path(sim, EMITTER, &(flue_keyframe){.time = number}, 1, 0));
    BAD(flue_set_smooth_path(sim, FORCE, &(flue_keyframe){.time = number}, 1, 0));
    for (int axis = 0; axis < 3; axis++) {
        float bad[4] = {0};
        flue_keyframe moved = {0}, turned = {0};
        bad[axis] = moved.center[axis] = turned.rotation[axis] = number;
        BAD(flue_move(sim, EMITTER, bad, NULL));
        BAD(flue_move(sim, PARTICLES, good, bad));
        BAD(flue_set_path(sim, TAP, &moved, 1, 0));
        BAD(flue_set_smooth_path(sim, DRAIN, &turned, 1, 0));
        BAD(flue_grab(sim, BALLS, 0, bad));
        BAD(flue_pour(sim, &shape, 0, bad));
        BAD(flue_set_field(sim, FLUE_FIELD_DENSITY, bad, 4));
        BAD(flue_set_field(sim, FLUE_FIELD_FINE + FLUE_FIELD_TEMPERATURE, bad, 4));
        BAD(flue_sample(sim, FLUE_FIELD_U, bad, 1, &value));
        BAD(flue_transmittance(sim, good, bad, 1, &value));
        BAD(flue_transmittance(sim, bad, good, 1, &value));
    }
}

/* `id` is unknown, or of a kind that none of these calls takes. */
static void check_bad_object(flue_sim *sim, flue_id id) {
    DEFAULT(shape, shape);
    DEFAULT(emitter, emitter);
    DEFAULT(obstacle, obstacle);
    DEFAULT(force, force);
    DEFAULT(tap, tap);
    DEFAULT(drain, drain);
    double load[3];
    BAD(flue_get_emitter(sim, id, &emitter));
    BAD(flue_set_emitter(sim, id, &emitter));
    BAD(flue_get_obstacle(sim, id, &obstacle));
    BAD(flue_set_obstacle(sim, id, &obstacle));
    BAD(flue_obstacle_force(sim, id, load, NULL));
    BAD(flue_set_obstacle_averaging(sim, id, 1));
    BAD(flue_get_force(sim, id, &force));
    BAD(flue_set_force(sim, id, &force));
    BAD(flue_get_tap(sim, id, &tap));
    BAD(flue_set_tap(sim, id, &tap));
    BAD(flue_get_drain(sim, id, &drain));
    BAD(flue_set_drain(sim, id, &drain));
    BAD(flue_get_shape(sim, id, &shape));
    BAD(flue_set_shape(sim, id, &shape));
    BAD(flue_deform(sim, id, &shape));
    BAD(flue_move(sim, id, good, NULL));
    BAD(flue_set_path(sim, id, &(flue_keyframe){0}, 1, 0));
    BAD(flue_set_smooth_path(sim, id, &(flue_keyframe){0}, 1, 0));
}

static void check_bad_body(flue_sim *sim, flue_id id) {
    DEFAULT(body, body);
    DEFAULT(body_view, points);
    double energy = 0;
    BAD(flue_get_body(sim, id, &body));
    BAD(flue_set_body(sim, id, &body));
    BAD(flue_grab(sim, id, 0, good));
    BAD(flue_view_body(sim, id, &points));
    BAD(flue_body_energy(sim, id, &energy));
}

static void check_bad_integers(flue_sim *sim) {
    DEFAULT(shape, shape);
    DEFAULT(liquid, liquid);
    DEFAULT(view, view);
    float value = 0;
    double total = 0;
    BAD(flue_step(sim, 0, NULL));
    BAD(flue_set_threads(sim, -1));
    BAD(flue_remove(sim, MISSING_ID));
    BAD(flue_grab(sim, BALLS, 1, good));
    BAD(flue_set_field(sim, FLUE_FIELD_DENSITY, good, 3));
    BAD(flue_liquid_swirl(sim, 20, &value, 1));
    for (int32_t number = -1; number <= MISSING_LIQUID; number += 2) {
        BAD(flue_get_liquid(sim, number, &liquid));
        BAD(flue_set_liquid(sim, number, &liquid));
        BAD(flue_pour(sim, &shape, number, NULL));
    }
    const int32_t fields[] = {INT32_MIN,
                              -1,
                              MISSING_FIELD,
                              FLUE_FIELD_DISTANCE_TO_LIQUID + FLUE_MAX_LIQUIDS,
                              FLUE_FIELD_FINE + FLUE_FIELD_U,
                              FLUE_FIELD_FINE + FLUE_FIELD_PRESSURE,
                              INT32_MAX};
    for (size_t k = 0; k < sizeof fields / sizeof *fields; k++) {
        BAD(flue_view_field(sim, fields[k], &view));
        BAD(flue_set_field(sim, fields[k], good, 4));
        BAD(flue_sample(sim, fields[k], good, 1, &value));
        BAD(flue_total(sim, fields[k], &total));
    }
    GIVES(flue_next_id(sim, -1, 0), 0);
}

static void check_all(flue_sim *sim) {
    check_null_pointers(sim);
    check_bad_number(sim, NAN);
    check_bad_number(sim, INFINITY);
    check_bad_number(sim, -INFINITY);
    check_bad_object(sim, MISSING_ID);
    check_bad_object(sim, BALLS);
    check_bad_body(sim, MISSING_ID);
    check_bad_body(sim, EMITTER);
    check_bad_integers(sim);
}

TEST(bad_arguments_are_refused_and_change_nothing) {
    check_all(NULL);
    flue_sim *sim = create_one_of_each(0);
    const Snapshot before = take_snapshot(sim);
    check_all(sim);
    assert_unchanged(sim, before);
    flue_destroy(sim);
}

TEST(so_are_those_of_calls_without_a_simulation) {
    flue_sim *sim = NULL;
    const flue_grid grid = grid_of(2, 2, 0);
    DEFAULT(drain, drain);
    BAD(flue_create(NULL, NULL, NULL, &sim, NULL));
    BAD(flue_create(&grid, NULL, NULL, NULL, NULL));
    BAD(flue_load(NULL, 9, NULL, &sim, NULL, NULL, NULL));
    BAD(flue_get_machine(NULL));
    BAD(flue_init(FLUE_STRUCT_DRAIN, NULL, sizeof drain));
    BAD(flue_init(-1, &drain, sizeof drain));
    GIVES(flue_get_param(-1, 0), 0);
    GIVES(flue_get_param(FLUE_STRUCT_DRAIN, -1), 0);

    const flue_param *start = flue_get_param(FLUE_STRUCT_DRAIN, 0);
    const flue_key key = {.value = {1}};
    BAD(flue_animate(NULL, &key, 1, 0, 0, 1, &drain, NULL));
    BAD(flue_animate(start, NULL, 1, 0, 0, 1, &drain, NULL));
    BAD(flue_animate(start, &key, 1, 0, 0, 1, NULL, NULL));
    const float bad[3] = {NAN, INFINITY, -INFINITY};
    for (int k = 0; k < 3; k++) {
        BAD(flue_animate(start, &key, 1, 0, bad[k], 1, &drain, NULL));
        BAD(flue_animate(start, &key, 1, 1, 0, bad[k], &drain, NULL));
        BAD(flue_animate(start, &(flue_key){.time = bad[k]}, 1, 0, 0, 1, &drain, NULL));
        BAD(flue_animate(start, &(flue_key){.value = {bad[k]}}, 1, 0, 0, 1, &drain, NULL));
    }
    assert_true(drain.start == 0);

    /* These cannot fail. */
    GIVES(flue_message(NULL) != NULL, true);
    GIVES(flue_version() != NULL, true);
    note_call("flue_destroy");
    flue_destroy(NULL);
}

TEST(no_export_is_left_out_above) {
    FILE *symbols = fopen(SYMBOLS_PATH, "r");
    assert_non_null(symbols);
    int count = 0;
    for (char line[64], name[80]; fgets(line, sizeof line, symbols); count++) {
        snprintf(name, sizeof name, " %.*s(", (int)strcspn(line, "\n"), line);
        if (!strstr(tried, name)) {
            fail_msg("no test gives bad arguments to %s", line);
        }
    }
    assert_int_equal(fclose(symbols), 0);
    assert_true(count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_refused_and_change_nothing),
        cmocka_unit_test(so_are_those_of_calls_without_a_simulation),
        cmocka_unit_test(no_export_is_left_out_above)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
