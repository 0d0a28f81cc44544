#include "tests/engine/random_scene.h"

static struct { int calls, fails_at, live; } heap;

static void *counted_allocate(void *context, size_t bytes, size_t alignment) {
    if (++heap.calls == heap.fails_at) {
        return NULL;
    }
    heap.live++;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    return memset(aligned_alloc(alignment, bytes), 0xff, bytes); /* nothing may rely on zeros */
}

static void counted_release(void *context, void *memory) {
    heap.live--;
    free(memory);
}

/* True if it met the failure. */
static bool survive_failure(uint64_t seed, int fails_at) {
    DEFAULT(host, host);
    host.threads = 1, host.allocate = counted_allocate, host.release = counted_release;
    heap.calls = 0, heap.fails_at = fails_at;
    flue_sim *sim = NULL, *copy = NULL;
    int failures = random_create(&seed, &host, &sim) == FLUE_ERROR_MEMORY;
    for (int call = 0; sim && call < 14; call++) {
        const uint64_t before = hash_of(sim);
        if (random_call(sim, &seed) == FLUE_ERROR_MEMORY) {
            assert_int_equal(hash_of(sim), before);
            assert_non_null(strstr(flue_message(sim), "memory"));
            failures++;
        }
    }
    if (sim) {
        const int calls = heap.calls;
        size_t size = 0;
        run_frames(sim, 1, 0.01);
        assert_int_equal(heap.calls, calls); /* a step allocates nothing */
        OK(flue_save(sim, NULL, 0, NULL, &size));
        void *data = malloc(size);
        OK(flue_save(sim, NULL, 0, data, &size));
        failures += flue_load(data, size, &host, &copy, NULL, NULL, NULL) == FLUE_ERROR_MEMORY;
        assert_true(!copy || hash_of(copy) == hash_of(sim));
        free(data);
    }
    flue_destroy(sim), flue_destroy(copy);
    assert_int_equal(heap.live, 0);
    assert_int_equal(failures, heap.calls >= fails_at);
    return failures;
}

TEST(each_allocation_may_fail_with_no_leak_and_no_change) {
    for (uint64_t seed = 3; seed < 6; seed++) {
        int n = 1;
        while (survive_failure(seed, n)) {
            n++;
        }
        assert_true(n > 30);
    }
}

#define REFUSED(call) assert_int_equal(call, FLUE_ERROR_ARGUMENT)

typedef union Any {
    flue_grid grid;
    flue_settings settings;
    flue_shape shape;
    flue_emitter emitter;
    flue_stroke stroke;
    flue_body body;
} Any;

static flue_status hand_over(flue_sim *sim, int32_t which, Any *any) {
    DEFAULT(emitter, emitter);
    DEFAULT(shape, shape);
    return which == FLUE_STRUCT_SETTINGS  ? flue_set_settings(sim, &any->settings)
           : which == FLUE_STRUCT_SHAPE   ? flue_add_emitter(sim, &any->shape, &emitter, NULL)
           : which == FLUE_STRUCT_EMITTER ? flue_add_emitter(sim, &shape, &any->emitter, NULL)
           : which == FLUE_STRUCT_STROKE  ? flue_paint(sim, &any->stroke)
                                          : flue_add_body(sim, &shape, &any->body, NULL);
}

TEST(no_member_of_any_struct_takes_nan_or_infinity) {
    const int32_t kinds[] = {FLUE_STRUCT_SETTINGS, FLUE_STRUCT_SHAPE, FLUE_STRUCT_EMITTER,
                             FLUE_STRUCT_STROKE, FLUE_STRUCT_BODY};
    const size_t sizes[] = {sizeof(flue_settings), sizeof(flue_shape), sizeof(flue_emitter),
                            sizeof(flue_stroke), sizeof(flue_body)};
    flue_sim *sim = create(grid_of(8, 8, 0), NULL, NULL);
    const uint64_t before = hash_of(sim);
    const flue_param *param = NULL;
    for (int k = 0; k < 5; k++) {
        Any any;
        for (int n = 0; (param = flue_get_param(kinds[k], n / 2)); n++) {
            OK(flue_init(kinds[k], &any, sizes[k]));
            memcpy((char *)&any + param->offset, &(float){n % 2 ? -NAN : -INFINITY},
                   4); /* negative as an integer too */
            REFUSED(hand_over(sim, kinds[k], &any));
            assert_non_null(strstr(flue_message(sim), param->name));
        }
        memset(&any, 0, sizeof any);
        REFUSED(hand_over(sim, kinds[k], &any));
    }
    assert_int_equal(hash_of(sim), before);
    flue_destroy(sim);
}

TEST(null_and_nan_arguments_are_refused_and_change_nothing) {
    flue_sim *real = create(grid_of(2, 2, 0), NULL, NULL), *none = NULL;
    const float good[4] = {0.5f, 0.5f, 0, 1}, bad[4] = {0, NAN, 0, 0};
    flue_shape shape = sphere_at(0, 0, 0, 1);
    DEFAULT(emitter, emitter);
    float out[1];
    OK(flue_add_emitter(real, &shape, &emitter, NULL));
    OK(flue_set_field(real, FLUE_FIELD_DENSITY, good, 4));
    const uint64_t before = hash_of(real);
    for (int k = 0; k < 2; k++) {
        flue_sim *sim = k ? real : NULL;
        const flue_status results[] = {flue_create(NULL, NULL, NULL, &none, NULL),
                                       flue_load(NULL, 9, NULL, &none, NULL, NULL, NULL),
                                       flue_get_machine(NULL),
                                       flue_step(sim, NAN, NULL),
                                       flue_step(sim, INFINITY, NULL),
                                       flue_step(sim, 0, NULL),
                                       flue_set_threads(sim, -1),
                                       flue_set_settings(sim, NULL),
                                       flue_get_settings(sim, NULL),
                                       flue_add_emitter(sim, NULL, &emitter, NULL),
                                       flue_add_obstacle(sim, &shape, NULL, NULL),
                                       flue_set_emitter(sim, 1, NULL),
                                       flue_remove(sim, 7),
                                       flue_get_shape(sim, 1, NULL),
                                       flue_move(sim, 1, NULL, NULL),
                                       flue_move(sim, 1, good, bad),
                                       flue_set_path(sim, 1, NULL, 2, 0),
                                       flue_set_path(sim, 1, &(flue_keyframe){NAN}, 1, 0),
                                       flue_paint(sim, NULL),
                                       flue_add_body(sim, NULL, NULL, NULL),
                                       flue_get_body(sim, 1, NULL),
                                       flue_set_body(sim, 1, NULL),
                                       flue_grab(sim, 1, 0, bad),
                                       flue_view_body(sim, 1, NULL),
                                       flue_get_grid(sim, NULL),
                                       flue_get_emitter(sim, 1, NULL),
                                       flue_set_shape(sim, 1, NULL),
                                       flue_body_energy(sim, 1, NULL),
                                       flue_save(sim, NULL, 0, NULL, NULL),
                                       flue_view_field(sim, 0, NULL),
                                       flue_set_field(sim, FLUE_FIELD_DENSITY, bad, 4),
                                       flue_set_field(sim, FLUE_FIELD_DENSITY, good, 3),
                                       flue_set_field(sim, FLUE_FIELD_FUEL, NULL, 4),
                                       flue_sample(sim, 0, bad, 1, out),
                                       flue_sample(sim, 99, good, 1, out),
                                       flue_total(sim, 0, NULL),
                                       flue_transmittance(sim, good, bad, 1, out),
                                       flue_transmittance(sim, good, good, INFINITY, out),
                                       flue_get_info(sim, NULL),
                                       flue_state_hash(sim, NULL)};
        for (size_t n = 0; n < sizeof results / sizeof *results; n++) {
            REFUSED(results[n]);
        }
    }
    assert_int_equal(hash_of(real), before);
    flue_destroy(real);
}

TEST(queries_read_a_linear_field_exactly) {
    flue_sim *sim = create(grid_of(8, 4, 4), NULL, NULL);
    float values[128], found = 0;
    double total = 0;
    for (int k = 0; k < 128; k++) {
        values[k] = ((float)(k % 8) + 0.5f) / 4; /* x */
    }
    OK(flue_set_field(sim, FLUE_FIELD_DENSITY, values, 128));
    OK(flue_sample(sim, FLUE_FIELD_DENSITY, (float[]){1.3f, 0.2f, 0.9f}, 1, &found));
    NEAR(found, 1.3, 1e-6);
    OK(flue_total(sim, FLUE_FIELD_DENSITY, &total));
    NEAR(total, 2, 1e-6);
    OK(flue_transmittance(sim, (float[]){0.7f, -5, 0.5f}, (float[]){0.7f, 9, 0.5f}, 3, &found));
    NEAR(found, exp(-2.1), 1e-6);
    flue_destroy(sim);
}

TEST(a_painted_wall_holds_smoke_until_it_is_erased) {
    DEFAULT(settings, settings);
    settings.density_diffusion = 0.05f;
    flue_sim *sim = create(grid_of(32, 32, 0), &settings, NULL);
    flue_stroke wall = {sizeof wall, FLUE_BRUSH_WALL, {0.1f, -0.2f}, {0.9f, 1.2f}, 1e-4f};
    float beyond = 0;
    OK(flue_paint(sim, &wall));
    OK(flue_paint(
        sim,
        &(flue_stroke){
            sizeof wall, FLUE_BRUSH_PAINT, {0.2f, 0.7f}, {0.2f, 0.7f}, 0.15f, 1, .velocity = {3}}));
    for (int pass = 0; pass < 2; pass++) {
        run_frames(sim, 20, 0.05);
        OK(flue_sample(sim, FLUE_FIELD_DENSITY, (float[]){0.7f, 0.4f, 0}, 1, &beyond));
        assert_true(pass ? beyond > 1e-3 : beyond == 0);
        wall.brush = FLUE_BRUSH_ERASE, wall.radius = 0.08f;
        OK(flue_paint(sim, &wall));
    }
    flue_destroy(sim);
}

TEST(a_capped_solver_says_what_it_left) {
    DEFAULT(settings, settings);
    settings.max_iterations = 1, settings.tolerance = 1e-6f, settings.density_buoyancy = 1;
    flue_sim *sim = create(grid_of(64, 64, 0), &settings, NULL);
    OK(flue_paint(sim,
                  &(flue_stroke){
                      sizeof(flue_stroke), FLUE_BRUSH_PAINT, {0.5f, 0.5f}, {0.5f, 0.5f}, 0.2f, 1}));
    const flue_stats stats = run_frames(sim, 1, 0.01);
    assert_true(stats.iterations == 1 && stats.warnings == FLUE_WARN_UNCONVERGED &&
                stats.stage_seconds[FLUE_STAGE_PROJECT] > 0);
    WITHIN_RANGE(stats.divergence, 1e-6, 0.2);
    flue_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail_with_no_leak_and_no_change),
        cmocka_unit_test(no_member_of_any_struct_takes_nan_or_infinity),
        cmocka_unit_test(null_and_nan_arguments_are_refused_and_change_nothing),
        cmocka_unit_test(queries_read_a_linear_field_exactly),
        cmocka_unit_test(a_painted_wall_holds_smoke_until_it_is_erased),
        cmocka_unit_test(a_capped_solver_says_what_it_left)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
